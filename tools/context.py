"""What a tool is given to work with, and who is calling."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import IntEnum
from typing import Literal, TypeAlias

from config.clock import Clock, nepal_day
from config.settings import Settings
from market.exchange import Exchange
from messaging.turn import Turn
from messaging.words import Words
from store.database import Database
from tools.runtime.log import Call

Origin: TypeAlias = Literal["model", "command", "text", "tap"]
"""Who asked for a call. "text" is a command that code read from a plain message."""
AdminCheck: TypeAlias = Callable[[], Awaitable[bool]]
"""Asks the platform whether the caller is an admin of the chat that they wrote in."""


async def _not_an_admin() -> bool:
    return False


class Role(IntEnum):
    """What a caller may do. Each role may do all that those below it may."""

    OUTSIDER = 0
    VISITOR = 1
    """Admitted, but writing in the name of a group or channel, so with no data of their own."""
    MEMBER = 2
    ADMIN = 3


@dataclass(frozen=True)
class Services:
    """The parts of the program that last as long as it runs, and that all turns share."""

    settings: Settings
    database: Database
    exchange: Exchange
    clock: Clock


@dataclass
class Caller:
    """Who is calling tools in a turn, and what the turn has used so far."""

    turn: Turn
    role: Role
    blocked: bool = False
    calls: list[Call] = field(default_factory=list)
    calls_begun: int = 0
    cards_asked: int = 0
    microdollars: int = 0
    """What the model has cost in this turn."""
    tokens_in: int = 0
    tokens_out: int = 0
    setback: str | None = None
    """Why the model's turn did not end in an answer, if it did not."""
    is_chat_admin: AdminCheck = _not_an_admin


@dataclass(frozen=True)
class Public:
    """For low-risk tools. It does not say who is asking, and opens only the public tables."""

    settings: Settings
    database: Database
    exchange: Exchange
    words: Words
    now: datetime

    @property
    def today(self) -> date:
        return nepal_day(self.now)


@dataclass(frozen=True)
class Personal(Public):
    """For tools above low risk. It says who is asking, and has the whole database."""

    turn: Turn
    role: Role = Role.MEMBER
    is_chat_admin: AdminCheck = _not_an_admin
    is_approved: bool = False
    """The plan is being made again for a tap on Approve, when it is too late for a question."""

    @property
    def user(self) -> str:
        return self.turn.user
