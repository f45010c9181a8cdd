"""What a tool gives back: a result, a plan for a change, an outside call, or a refusal."""

import datetime as dt
import json
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, TypeAlias

from pydantic import BaseModel, ConfigDict
from sqlalchemy.ext.asyncio import AsyncConnection

from config.clock import NEPAL
from market.board import Stamp
from messaging.replies import Button, Card, plain
from messaging.words import Phrase, Words
from store.database import Transaction

Json: TypeAlias = dict[str, Any]

_RESERVED_FIELDS = {
    "status": "the runner uses it to say how the call ended",
    "may_have_acted": "the runner uses it to say that an outside call got no answer",
}


class Result(BaseModel):
    """Its fields are what the model reads. Its card is what a person reads."""

    model_config = ConfigDict(frozen=True, defer_build=True)  # a command uses one of many

    sets_own_status: ClassVar[bool] = False
    """Whether its `status` field is meant to say how the call ended: "ok", or else "error"."""
    size_factor: ClassVar[int] = 1
    """How many times the limit on a result's length it may take, as a page that must be whole."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """Refuses a field that would fail, or be misread, only after a change had been made."""
        super().__pydantic_init_subclass__(**options)
        fields = {*cls.model_fields, *cls.model_computed_fields}
        hidden = {name for name, field in cls.model_fields.items() if field.exclude}
        meant = {"status"} if cls.sets_own_status else set()
        methods = ("card", "stamps", "labels", "next_buttons")
        reasons = dict.fromkeys(methods, "it would hide the method of that name")
        reasons |= {n: why for n, why in _RESERVED_FIELDS.items() if n not in hidden | meant}
        if name := min(fields & reasons.keys(), default=None):
            raise TypeError(
                f"{cls.__name__} cannot have a field called `{name}`: {reasons[name]}. "
                f"Give it a longer name, such as `order_{name}`."
            )

    @abstractmethod
    def card(self, words: Words) -> Card: ...

    def stamps(self) -> Sequence[Stamp]:
        """Of the market figures in it."""
        return ()

    def labels(self, words: Words) -> tuple[str, ...]:
        """What must stand under any answer that draws on it, whatever the model writes."""
        return ()

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        """What its reader is likely to want next, under the card that a command shows."""
        return ()


async def _no_precondition(_connection: AsyncConnection) -> None:
    return None


async def _always_current(_connection: AsyncConnection) -> bool:
    return True


@dataclass(frozen=True)
class Plan:
    """A change that has been worked out and not yet made."""

    arguments: Json
    """With nothing left to default or look up, so that they mean the same at the tap."""
    card: Card
    """Only the arguments and public figures, since it may be shown in a group."""
    apply: Callable[[Transaction], Awaitable[Result]]
    check: Callable[[AsyncConnection], Awaitable[None]] = _no_precondition
    """Raises a Refusal. It runs before the card is shown, and again in `apply`'s transaction."""
    public: bool = False
    """Whether a shared chat may see the result. Otherwise it goes to the user's direct chat."""
    is_current: Callable[[AsyncConnection], Awaitable[bool]] = _always_current
    """Whether what it was worked out from is unchanged. It is asked under the write lock, so it
    must be quick. If not, the lock is let go and the tool is run again."""
    needs_card: bool = False
    """Whether even a typed command must ask first, as when it would lose something recorded."""


@dataclass(frozen=True)
class OutsideCall:
    """A change to be made on another machine, where it cannot be rolled back. It needs a card."""

    arguments: Json
    card: Card
    send: Callable[[], Awaitable[Result]]
    """Called at most once for each approval, with no transaction open."""


@dataclass(frozen=True)
class Choices:
    """What the user can pick from to get past a refusal: each button's label, and its value."""

    options: dict[str, str]
    argument: str | None = None
    """The argument that takes the value; or else whichever was given as `asked`."""
    asked: str | None = None


class Refusal(Exception):
    """Why a call was not carried out. The code is a key in the catalogues' `errors` section."""

    def __init__(self, code: str, choices: Choices | None = None, /, **values: object) -> None:
        super().__init__(code)
        self.choices = choices
        self.code = code
        self.values = values

    def card(self, words: Words) -> Card:
        return plain(words(f"errors.{self.code}", **self.values))

    def payload(self) -> Json:
        message = Words()(f"errors.{self.code}", **self.values)
        return as_json({"status": "error", "error": self.code, "message": message} | self.values)


class PublicRefusal(Refusal):
    """One that depends on nothing stored about the user, so that a shared chat may see it."""


class PlainList(list[Any]):
    """A long list that holds only JSON values, so that `as_json` need not go through it."""


def as_json(value: Json) -> Json:
    ready = {name: item for name, item in value.items() if isinstance(item, PlainList)}
    converted: Json = json.loads(json.dumps(value | dict.fromkeys(ready), default=_plain))
    return converted | ready


def _plain(value: object) -> object:
    match value:
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case dt.datetime():
            return value.astimezone(NEPAL).isoformat(timespec="seconds")
        case dt.date():
            return value.isoformat()
        case Phrase():
            return Words().show(value)
    raise TypeError(f"{type(value).__name__} cannot be part of a result")


def dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def fit(payload: Json, limit: int) -> Json:
    """Drops rows from the longest lists, then shortens the longest texts, and says so."""
    fitted = dict(payload)
    while (excess := len(dumps(fitted)) - limit) > 0:
        name = max(fitted, key=lambda name: len(dumps(fitted[name])))
        value = fitted[name]
        if isinstance(value, list) and value:
            keep = len(value)
            while keep and excess > 0:
                keep -= 1
                excess -= len(dumps(value[keep])) + 1
            fitted[name] = value[:keep]
            fitted[f"{name}_omitted"] = len(payload[name]) - keep
        elif len(text := value if isinstance(value, str) else dumps(value)) > 80:
            fitted[name] = text[: max(60, len(text) - excess - 1)] + "…"
        else:
            break
    return fitted
