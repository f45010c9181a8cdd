"""Connections: many readers, and one writer at a time."""

import asyncio
import hmac
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeAlias

from sqlalchemy import URL, Connection, Executable, Row, event, make_url, select
from sqlalchemy.exc import ArgumentError, DatabaseError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from config.problems import OperatorError
from store.migrations import migrate
from store.tables import installation

Transaction: TypeAlias = AsyncConnection

_BUSY_SECONDS = 30
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # what was acknowledged must outlast a power cut too
    "secure_delete = ON",  # deleted rows are overwritten, not left in free pages
)


class Database:
    def __init__(self, url: URL) -> None:
        self.path = Path(str(url.database))
        self._readers = _engine(url, pool_size=4)
        self._writer = _engine(url, pool_size=1)
        event.listen(self._writer.sync_engine, "begin", _take_write_lock)
        self._turnstile = asyncio.Lock()
        self._writing: asyncio.Task[Any] | None = None
        self._hash_key = b""

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str) -> AsyncIterator[Self]:
        """Opens the database, creating or upgrading it if need be."""
        database = cls(_sqlite_url(url))
        try:
            await database._prepare()
            yield database
        finally:
            await database._readers.dispose()
            await database._writer.dispose()

    async def _prepare(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            async with self.write() as tx:
                await tx.run_sync(migrate)
                key = (await tx.execute(select(installation.c.hash_key))).scalar_one()
        except (OSError, DatabaseError) as error:
            cause = getattr(error, "orig", error)
            raise OperatorError(f"Cannot open the database {self.path}: {cause}") from error
        self._hash_key = bytes.fromhex(key)

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        async with self._readers.connect() as connection:
            yield connection

    async def rows(self, query: Executable) -> Sequence[Row[*tuple[Any, ...]]]:
        async with self.read() as connection:
            return (await connection.execute(query)).all()

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Transaction]:
        """A transaction. Every other writer waits for it, so make no network call inside."""
        if self._writing is asyncio.current_task():
            raise RuntimeError("This task already has a transaction open and would wait for itself")
        async with self._turnstile:
            self._writing = asyncio.current_task()
            try:
                async with self._writer.begin() as tx:
                    yield tx
            finally:
                self._writing = None

    async def scrub(self) -> None:
        """Empties the write-ahead log, which still holds old copies of deleted rows."""
        async with self._turnstile, self.read() as connection:
            await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def pseudonym(self, *parts: str) -> str:
        """A keyed hash, for what must outlive a user's deletion without naming them."""
        return hmac.digest(self._hash_key, json.dumps(parts).encode(), "sha256")[:16].hex()


def _sqlite_url(text: str) -> URL:
    try:
        url = make_url(text)
    except ArgumentError as error:
        raise OperatorError("MITRA_DATABASE_URL is not a URL like sqlite:///mitra.db") from error
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise OperatorError("MITRA_DATABASE_URL must name an SQLite file: sqlite:///mitra.db")
    return url.set(drivername="sqlite+aiosqlite")


def _engine(url: URL, pool_size: int) -> AsyncEngine:
    engine = create_async_engine(
        url,
        pool_size=pool_size,
        max_overflow=0,
        hide_parameters=True,  # an error in the log must not quote users' data
        json_serializer=partial(json.dumps, ensure_ascii=False),
        connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
    )
    event.listen(engine.sync_engine, "connect", _configure)
    return engine


def _configure(connection: Any, _record: object) -> None:
    cursor = connection.cursor()
    for pragma in _PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def _take_write_lock(connection: Connection) -> None:
    # A plain BEGIN fails, instead of waiting, if another process writes after our first read.
    connection.exec_driver_sql("BEGIN IMMEDIATE")
