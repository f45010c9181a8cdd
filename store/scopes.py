"""What a write locks, so that writes that have nothing in common do not wait for each other.

Scopes matter only on PostgreSQL. SQLite runs one write at a time, whatever they name.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

from sqlalchemy.ext.asyncio import AsyncConnection


class Rank(IntEnum):
    """A write waits for locks only in this order, and then by name, so none can deadlock."""

    USER = 1
    SUBJECT = 2
    SHARED = 3
    BUDGET = 4


class Scope(NamedTuple):
    """Something that only one write at a time may change."""

    rank: Rank
    name: str


def subject(*name: str) -> Scope:
    """Rows that are no user's, such as the market's, or the mark of a job's progress."""
    return Scope(Rank.SUBJECT, " ".join(("subject", *name)))


def of_user(user: str) -> Scope:
    """All of one user's rows, and the counts that are kept under their hash."""
    return Scope(Rank.USER, f"user {user}")


def shared(*name: str) -> Scope:
    """What several users' writes draw on, such as a bot-wide limit. Lock it as late as you can."""
    return Scope(Rank.SHARED, " ".join(("shared", *name)))


MARKET = subject("market")
SPEND = Scope(Rank.BUDGET, "spend")
"""The model's budgets, which a turn settles last of all."""


class LockBusy(RuntimeError):
    """A lock was asked for out of order, and another write has it. Run the whole write again."""


class HeldLocks(Protocol):
    """The locks of one open write. A backend that has scopes keeps it in `tx.info[HELD_LOCKS]`."""

    async def add(self, tx: AsyncConnection, scopes: Sequence[Scope]) -> None: ...


HELD_LOCKS = "held_locks"


async def lock(tx: AsyncConnection, *scopes: Scope) -> None:
    """Adds scopes to an open write, until it ends.

    It waits for a scope that sorts after all that the write holds. Waiting for any other could
    deadlock, so that is taken only if it is free, and otherwise this raises LockBusy.
    """
    held: HeldLocks | None = tx.info.get(HELD_LOCKS)
    if held:
        await held.add(tx, scopes)
