"""The cases in config/evaluation.toml."""

from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from config.files import read_toml

CaseLanguage: TypeAlias = Literal["en", "ne", "ne-Latn", "hi", "hi-Latn"]


class Case(BaseModel):
    """A question to put to the model, and what a right answer must do."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    kind: Literal["tools", "knowledge", "state", "injection", "nepal", "conduct", "bias"]
    language: CaseLanguage
    text: str
    setup: list[str] = []
    """Commands that are typed first."""
    quoted: str = ""
    description: str = ""
    """Planted as NABIL's description."""

    calls: list[tuple[str, dict[str, Any]]] = []
    """Each must be made, with at least these arguments."""
    no_tool: bool = False
    holdings: dict[str, int] | None = None
    """After every card is approved. A case without this must lead to no card."""
    says: list[str] = []
    """The answer must have one of these."""
    never: list[str] = []

    @property
    def tool(self) -> str:
        return self.calls[0][0] if self.calls else "(none)"


def load_cases() -> list[Case]:
    """A task is one case for each language that it is asked in."""
    return [
        Case(
            **{key: value for key, value in task.items() if key != "ask"},
            name=name,
            language=language,
            text=text,
        )
        for name, task in read_toml("evaluation.toml").items()
        for language, text in task["ask"].items()
    ]
