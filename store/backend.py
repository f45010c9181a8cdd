"""What differs between SQLite and PostgreSQL, so that no feature needs to know which it has."""

import json
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Any, Protocol, runtime_checkable

from sqlalchemy import URL, Table, TableClause
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from store.cluster import Cluster
from store.run_lock import RunLock
from store.scopes import Scope

READERS = 4
WRITERS = 8
"""For a backend that has scopes. Any other has one."""
BUSY_SECONDS = 30
"""How long a write waits for another process's write."""


class Backend(Protocol):
    """The operations that SQLite and PostgreSQL each implement in their own way."""

    name: str
    """For messages. It never holds a password."""
    readers: AsyncEngine
    writer: AsyncEngine

    async def prepare(self) -> None:
        """Does whatever must come before the first transaction."""

    async def begin_write(self, tx: AsyncConnection) -> None:
        """Waits until no process is writing, and keeps the others waiting until `tx` ends."""

    async def begin_snapshot(self, connection: AsyncConnection) -> None:
        """From now on the connection sees no more changes. It holds up no writer."""

    def run_lock(self, *, stand_by: bool) -> AbstractAsyncContextManager[RunLock]:
        """Takes the run lock. Raises InUse if it is held, unless this can wait as a standby."""

    def cluster(self, lease_seconds: float) -> Cluster | None:
        """A new membership, not yet joined. None if only one process can work on the database."""

    async def scrub(self) -> None: ...

    async def load(
        self, tx: AsyncConnection, table: TableClause, rows: Sequence[Sequence[Any]]
    ) -> None:
        """Inserts whole rows, in the quickest way."""

    async def last_id(self, connection: AsyncConnection, table: Table) -> int:
        """The highest id that was ever given out, even if its row is gone."""

    async def skip_ids(self, tx: AsyncConnection, table: Table, last: int) -> None:
        """New rows will get ids above `last`."""


@runtime_checkable
class ScopedWrites(Protocol):
    """A backend on which writes to different scopes run at once."""

    async def begin_scoped_write(self, tx: AsyncConnection, scopes: Sequence[Scope]) -> None:
        """As `begin_write`, but only against the writes that name one of these scopes, or none."""

    async def open_writes(self, connection: AsyncConnection) -> set[str]:
        """A name for each write that is under way, in any process."""


def engine(url: URL, **options: Any) -> AsyncEngine:
    return create_async_engine(
        url,
        max_overflow=0,
        hide_parameters=True,  # an error in the log must not quote users' data
        json_serializer=partial(json.dumps, ensure_ascii=False),
        **options,
    )


def cause_of(error: BaseException) -> str:
    """The driver's own words, without the statement, the hints or a quoted row."""
    cause = getattr(error, "orig", None) or error
    return " ".join(str(cause).partition("\n")[0].split()) or type(cause).__name__
