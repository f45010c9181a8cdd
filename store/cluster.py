"""The processes that share one database's work, as one of them sees the others.

A backend that only one process can work on has no cluster.
"""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn, Protocol, TypeAlias

from sqlalchemy.ext.asyncio import AsyncConnection

NOW = "extract(epoch FROM clock_timestamp())::float8"
"""The database's clock, in SQL."""
HEARTBEAT = "heartbeat"
"""A topic that each member hears after it renews its lease, which is the time to poll."""

Handler: TypeAlias = Callable[[Any], object]


class LeaseLost(Exception):
    """Others may have taken over this process's work, so it must drop all of it."""


class Cluster(Protocol):
    """One membership, from joining until the lease is given up or lost. It is never regained.

    While it lasts it misses no signal, since a broken connection ends it.
    """

    member: int
    """This process's id, which its claims carry."""
    others: Sequence[int]
    leader: int | None

    async def join(self, *, leads: bool) -> None:
        """Raises LeaseLost if the database cannot be reached."""

    async def leave(self) -> None:
        """Frees its claims. It may be called whether or not it has joined."""

    @property
    def holds_lease(self) -> bool:
        """By this machine's clock. A commit must ask the database instead."""

    async def raise_when_lost(self) -> NoReturn: ...

    async def run(self, statement: str, **values: object) -> list[tuple[Any, ...]]:
        """Runs one statement that commits by itself and waits for no write. Raises LeaseLost."""

    def subscribe(self, topic: str, handler: Handler) -> None:
        """Do it before joining, since a signal that finds no handler is dropped."""

    def publish(self, topic: str, value: object = None, *, to: int | None = None) -> None:
        """Sends JSON of any size to one member, or to all the others, in order. It never waits."""

    async def publish_on_commit(self, tx: AsyncConnection, topic: str, value: object) -> None:
        """Sends it to all the others if `tx` commits, even if this process dies just then."""
