"""How a call ended, in a form for the model and a form for people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from market.board import Stamp
from messaging.replies import REFRESH, Button, Card, is_a_step, plain
from messaging.turn import Turn
from messaging.words import Words
from tools.results import Json, PublicRefusal, Refusal, Result, as_json, fit
from tools.runtime.limits import LimitReached


@dataclass(frozen=True)
class Outcome:
    """How a call ended: a payload for the model, and a card for people."""

    payload: Json
    """Always has a `status`."""
    card: Card | None = None
    stamps: Sequence[Stamp] = ()
    private: bool = False
    is_limit: bool = False
    labels: tuple[str, ...] = ()
    next_buttons: tuple[Button, ...] = ()
    size_factor: int = 1

    def payload_within(self, limit: int) -> Json:
        return fit(self.payload, limit * self.size_factor)

    @property
    def status(self) -> str:
        return str(self.payload["status"])

    @property
    def must_be_seen(self) -> bool:
        """The model may not mention a limit, and cannot send a file or a question's buttons."""
        if self.is_limit or self.card is None:
            return self.is_limit
        return bool(self.card.file) or not all(is_a_step(b.action) for b in self.card.buttons)

    @property
    def card_with_next_buttons(self) -> Card | None:
        """A card that has buttons keeps just those."""
        if self.card is None or self.status != "ok" or self.card.buttons:
            return self.card
        return self.with_buttons(self.onward_buttons if self.card.file else self.next_buttons).card

    @property
    def onward_buttons(self) -> tuple[Button, ...]:
        """Its next steps but Refresh, which may replace neither a file nor the model's answer."""
        return tuple(b for b in self.next_buttons if not b.action.startswith(f"{REFRESH}:"))

    def with_buttons(self, buttons: tuple[Button, ...]) -> "Outcome":
        return replace(self, card=self.card and self.card.model_copy(update={"buttons": buttons}))

    @classmethod
    def of(cls, result: Result, words: Words, *, private: bool) -> Self:
        return cls(
            {"status": "ok"} | as_json(result.model_dump()),
            result.card(words),
            result.stamps(),
            private,
            labels=result.labels(words),
            next_buttons=result.next_buttons(words),
            size_factor=result.size_factor,
        )

    @classmethod
    def refused(cls, refusal: Refusal, words: Words) -> Self:
        return cls(
            refusal.payload(),
            refusal.card(words),
            private=not isinstance(refusal, PublicRefusal),
            is_limit=isinstance(refusal, LimitReached),
        )

    def fit_for(self, turn: Turn, *, changed: bool) -> "Outcome":
        """In a shared chat, sends what is private to the user, and leaves only a pointer to it."""
        if not (self.private and turn.shared and self.card):
            return self
        turn.say_privately(self.card_with_next_buttons or self.card)
        done = changed and self.status == "ok"
        key = "privacy.done" if done else "privacy.see_direct_chat"
        payload = {"status": "ok" if done else "sent_privately", "message": Words()(key)}
        return Outcome(payload, plain(turn.words(key)))
