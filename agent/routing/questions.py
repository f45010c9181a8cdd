"""What a command asks for when its line is incomplete, and whether a message answers it.

An open question is a note in the conversation. So the model is told of it too, and it is closed by
the next result, the next model answer or /new.
"""

from datetime import datetime, timedelta
from typing import Self

from agent.llm import notes
from agent.parsing.command_values import read_number
from agent.parsing.trade_arguments import read_terms
from market.symbols.indices import index_named
from market.symbols.names import Ambiguous, Names
from market.values import Security
from messaging.events import Value
from messaging.turn import Turn
from tools.results import Json

_NOTED_AS = "command_asked_for_more"
_OPEN_FOR = timedelta(minutes=5)


class OpenQuestion(Value):
    """A command line with one gap, between `before` and `after`, and what may fill it."""

    command: str
    before: str = ""
    after: str = ""
    figure: str | None = None
    """What a lone number is taken as, such as `price`."""
    takes_a_name: bool = False
    keywords: tuple[str, ...] = ()
    """Words that answer it, alone or with numbers, as in "bonus 10"."""
    asked_at: datetime

    def as_note(self) -> Json:
        question = self.model_dump(mode="json", exclude_defaults=True)
        return {_NOTED_AS: question, "result": {"status": "incomplete"}}

    @classmethod
    def in_note(cls, note: Json, now: datetime) -> Self | None:
        """None if the note is about something else, or the question is too old to answer."""
        question = cls.model_validate(note[_NOTED_AS]) if _NOTED_AS in note else None
        return question if question and now - question.asked_at <= _OPEN_FOR else None

    def is_answered_by(self, text: str, names: Names) -> bool:
        if self.takes_a_name and (
            index_named(text) or isinstance(names.find(text), Security | Ambiguous)
        ):
            return True
        words = text.casefold().replace("%", " ").split()
        others = [word for word in words if word not in self.keywords]
        if others != words:
            return not others or self._are_numbers(others)
        if self.figure is None:
            return False
        # "10 kitta" is no price, and only a profit may be in percent.
        bare = text.removesuffix("%") if self.figure == "profit" else text
        terms = read_terms(bare, (self.figure,), {})
        return terms is not None and not terms.names

    @staticmethod
    def _are_numbers(words: list[str]) -> bool:
        return all(read_number(word) or read_number(f"1{word}") for word in words)  # or "lakh"

    def argument_with(self, answer: str) -> str:
        return f"{self.before} {answer} {self.after}".strip()


def keep_open(turn: Turn, question: OpenQuestion) -> None:
    note = question.as_note()
    turn.work.defer(lambda tx: notes.add(tx, turn.conversation, note, question.asked_at))
