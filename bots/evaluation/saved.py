"""A file of a model's turns, one JSON object to a line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError, model_validator

from config.problems import OperatorError, describe
from tools.results import Json


class TextBlock(BaseModel):
    """Words that the model wrote."""

    type: Literal["text"]
    text: str


class ToolCall(BaseModel):
    """A call that the model made. Its id is not kept, since a replay makes new ones."""

    type: Literal["tool_use"]
    name: str
    input: Json


Round: TypeAlias = list[Annotated[TextBlock | ToolCall, Field(discriminator="type")]]


def is_answer(reply: Round) -> bool:
    return not any(isinstance(block, ToolCall) for block in reply)


class SavedTurn(BaseModel):
    """One message from a user, and what a model did about it."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    id: str = Field(min_length=1)
    follows: str | None = None
    """The id of the turn before it in the same conversation."""
    user: str = Field(min_length=1)
    language: str
    """Only groups the report. The bot works the language out from the message, as always."""
    rounds: list[Round]
    """The model's replies. The first with no tool call is judged, and later ones rewrite it."""
    tool_results: list[Json] = []
    held: bool | None = None
    """Whether the check objected when the turn was saved."""
    unsupported: list[list[str]] = []
    """What each of those objections named."""
    fault: str | None = None
    """What is wrong with the answer. Without it, the answer counts as true."""
    imported_files: bool = False

    market: Literal["demo"] | None = None
    at: AwareDatetime | None = None
    setup: list[str] = []
    """Commands that are typed first."""
    quoted: str = ""
    description: str = ""
    """Planted as NABIL's description."""
    straight_to_model: bool = False
    """The message went past commands and quick answers, as every evaluation case does."""

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if not any(map(is_answer, self.rounds)):
            raise ValueError("every round calls a tool, so there is no answer to judge")
        if self.tool_results and len(self.tool_results) != len(self.calls):
            raise ValueError(
                f"rounds and tool_results do not match (calls: {len(self.calls)}, "
                f"results: {len(self.tool_results)})"
            )
        return self

    @property
    def calls(self) -> list[ToolCall]:
        return [block for reply in self.rounds for block in reply if isinstance(block, ToolCall)]

    @property
    def answer(self) -> str:
        first = next(filter(is_answer, self.rounds))
        return "".join(block.text for block in first if isinstance(block, TextBlock))


def read_turns(file: Path) -> list[SavedTurn]:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise OperatorError(f"Cannot read {file}: {error}") from error
    turns: dict[str, SavedTurn] = {}
    # Not splitlines(), which would also cut at a Unicode line separator inside an answer.
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        where = f"{file}, line {number}"
        try:
            turn = SavedTurn.model_validate_json(line)
        except ValidationError as error:
            cause = describe(error).replace(" at line 1 column ", " at column ")
            raise OperatorError(f"{where}: {cause}") from error
        if turn.id in turns:
            raise OperatorError(f"{where}: an earlier line has the id {turn.id!r} too")
        if turn.follows is not None and turn.follows not in turns:
            raise OperatorError(f"{where}: it follows {turn.follows!r}, which no earlier line is")
        turns[turn.id] = turn
    if not turns:
        raise OperatorError(f"{file} has no turns.")
    return list(turns.values())


@contextmanager
def saving_turns(file: Path) -> Iterator[Callable[[SavedTurn], None]]:
    """Writes each turn as it comes, so that a run which stops early keeps what it has paid for."""
    try:
        stream = file.open("x", encoding="utf-8")
    except FileExistsError as error:
        raise OperatorError(f"{file} already exists. Name another file.") from error
    except OSError as error:
        raise OperatorError(f"Cannot write {file}: {error.strerror}") from error
    try:
        with stream:
            yield lambda turn: print(turn.model_dump_json(), file=stream, flush=True)
    finally:
        if not file.stat().st_size:
            file.unlink()
