"""SQLite: one file, on one machine."""

import sqlite3
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Table, TableClause, insert, text
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from config.problems import OperatorError
from store.backend import BUSY_SECONDS, READERS, engine
from store.connections.sqlite_connection import Connection, EagerConnection
from store.run_lock import InUse, RunLock

_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # what was acknowledged must outlast a power cut too
    "secure_delete = ON",  # deleted rows are overwritten, not left in free pages
)
# A large import then needs no scratch file, and writes each page once, while others wait for it.
_WRITERS_PRAGMAS = ("temp_store = MEMORY", "cache_size = -8000")


class Sqlite:
    """The `Backend` for SQLite."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.name = str(path)
        self.readers = _engine(path, writes=False)
        self.writer = _engine(path, writes=True)

    async def prepare(self) -> None:
        create_private(self._path)

    async def begin_write(self, tx: AsyncConnection) -> None:
        """Does nothing, since the connection takes the lock with its first statement."""

    async def begin_snapshot(self, connection: AsyncConnection) -> None:
        await connection.exec_driver_sql("BEGIN")

    @asynccontextmanager
    async def run_lock(self, *, stand_by: bool) -> AsyncIterator[RunLock]:
        with locked(self._path):
            lock = RunLock()
            lock.take()
            yield lock

    def cluster(self, lease_seconds: float) -> None:
        """A file has no way to wake another process."""

    async def scrub(self) -> None:
        """Empties the write-ahead log, which still holds old copies of deleted rows."""
        async with self.readers.connect() as connection:
            await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    async def load(
        self, tx: AsyncConnection, table: TableClause, rows: Sequence[Sequence[Any]]
    ) -> None:
        names = table.c.keys()
        await tx.execute(insert(table), [dict(zip(names, row, strict=True)) for row in rows])

    async def last_id(self, connection: AsyncConnection, table: Table) -> int:
        query = text("SELECT seq FROM sqlite_sequence WHERE name = :name")
        return await connection.scalar(query, {"name": table.name}) or 0

    async def skip_ids(self, tx: AsyncConnection, table: Table, last: int) -> None:
        if table.kwargs.get("sqlite_autoincrement"):
            values = {"name": table.name, "last": last}
            await tx.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
            await tx.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)


def create_private(path: Path) -> None:
    """Creates the file for its owner alone. SQLite would let everyone read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The run lock of a database, even a damaged one. The system frees it if the process dies."""
    from filelock import FileLock, Timeout  # few commands take the lock

    lock = FileLock(f"{path.resolve()}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise InUse(str(path)) from error
    except OSError as error:
        raise OperatorError(f"Cannot lock the database {path}: {error}") from error
    try:
        yield
    finally:
        lock.release()


def _engine(path: Path, *, writes: bool) -> AsyncEngine:
    def connect() -> EagerConnection:
        connection = EagerConnection(path, BUSY_SECONDS, isolation_level=None)
        try:
            for pragma in (*_PRAGMAS, *_WRITERS_PRAGMAS) if writes else _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        connection.writes = writes
        return connection

    return engine(
        URL.create("sqlite+aiosqlite", database=str(path)),
        pool_size=1 if writes else READERS,
        async_creator=lambda: Connection.open(connect),
    )
