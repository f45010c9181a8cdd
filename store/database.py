"""Connections: many readers, and one writer at a time for each scope."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from contextvars import ContextVar
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self, TypeAlias

from sqlalchemy import URL, Executable, Row, event, select
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from config.problems import OperatorError
from store.address import locate
from store.backend import WRITERS, Backend, ScopedWrites, cause_of
from store.connections.loan import Loan
from store.connections.one_connection import only_connection
from store.connections.write_queue import WriteQueue
from store.faults import FaultReporter
from store.migrations import HEAD, migrate, revision_of
from store.scopes import Scope, lock, subject
from store.sqlite import Sqlite
from store.tables import installation

Transaction: TypeAlias = AsyncConnection

_POLL_SECONDS = 0.05
_loan: ContextVar[Loan | None] = ContextVar("loan", default=None)


class _Lender:
    """Keeps one connection out of its pool, since a checkout costs as much as a statement."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        self._spare: list[AsyncConnection] = []

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[AsyncConnection]:
        connection = self._spare.pop() if self._spare else await self._engine.connect()
        try:
            yield connection
            if not self._spare:
                self._spare.append(connection)
        finally:
            if connection not in self._spare:
                await asyncio.shield(connection.close())

    async def close(self) -> None:
        while self._spare:
            await self._spare.pop().close()
        await self._engine.dispose()


class Database:
    """The open database. All reads and write transactions go through it."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._readers, self._writer = _Lender(backend.readers), _Lender(backend.writer)
        self._queue, self._turnstile = asyncio.Lock(), asyncio.Lock()
        self._scoped = (backend, WriteQueue(WRITERS)) if isinstance(backend, ScopedWrites) else None
        self._hash_key = b""

    @classmethod
    @asynccontextmanager
    async def open(cls, where: str | Path) -> AsyncIterator[Self]:
        """Opens a URL or an SQLite file, creating or upgrading the tables if need be."""
        place = locate(where) if isinstance(where, str) else where
        database = cls(Sqlite(place) if isinstance(place, Path) else _postgres(place))
        try:
            await database._upgrade()
            reporter = FaultReporter(database.backend.name)
            for engine in (database.backend.readers, database.backend.writer):
                event.listen(engine.sync_engine, "handle_error", reporter.hear)
            yield database
        finally:
            await database._readers.close()
            await database._writer.close()

    async def prepare(self) -> None:
        """Call it on taking over from another process, which may have restored a backup.

        It upgrades the tables if need be, and waits for that process's last writes.
        """
        await self._upgrade()
        await self.outwait_open_writes()

    async def _upgrade(self) -> None:
        """Holds up other processes' writes only if the tables must be created or changed."""
        try:
            await self.backend.prepare()
            async with self.write(subject("opening")) as tx:
                is_current = await tx.run_sync(revision_of) == HEAD
            if not is_current:
                async with self.write() as tx:
                    await tx.run_sync(migrate)
            [(key,)] = await self.rows(select(installation.c.hash_key))
        except (OSError, DBAPIError) as error:
            name, cause = self.backend.name, cause_of(error)
            raise OperatorError(f"Cannot open the database {name}: {cause}") from error
        self._hash_key = bytes.fromhex(key)

    @asynccontextmanager
    async def lending(self, tx: Transaction) -> AsyncIterator[None]:
        """Within the block, this task's reads and writes use `tx`. Each write is a savepoint."""
        loan = Loan(self, tx)
        token = _loan.set(loan)
        try:
            yield
        finally:
            _loan.reset(token)
            await loan.end()

    def _open_loan(self) -> Loan | None:
        loan = _loan.get()
        return loan if loan and loan.is_open and loan.database is self else None

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        if loan := self._open_loan():
            async with loan.borrow("read") as tx:
                yield tx
            return
        with only_connection(self, "read"):
            async with self.backend.readers.connect() as connection:
                yield connection

    async def rows(self, query: Executable, **values: object) -> Sequence[Row[*tuple[Any, ...]]]:
        """Runs a query. Build a frequent one once and pass `values`, as building is slow."""
        if loan := self._open_loan():
            async with loan.borrow("read") as tx:
                return (await tx.execute(query, values)).all()
        with only_connection(self, "read"):
            async with self._readers.connection() as connection:
                return (await connection.execute(query, values)).all()

    @asynccontextmanager
    async def write(self, *scopes: Scope, urgent: bool = False) -> AsyncIterator[Transaction]:
        """A transaction. Other writers wait for it, so make no network call inside.

        On PostgreSQL only those wait that name one of its scopes, or none. If it names none, all
        do. An urgent one goes ahead of the queue for a connection.
        """
        if loan := self._open_loan():
            async with loan.borrow("write") as tx, tx.begin_nested():
                await lock(tx, *scopes)
                yield tx
            return
        with only_connection(self, "write"):
            if self._scoped:
                backend, queue = self._scoped
                async with (
                    queue.place(scopes, urgent=urgent),
                    self._writer.connection() as tx,
                    tx.begin(),
                ):
                    await backend.begin_scoped_write(tx, scopes)
                    yield tx
                return
            async with (
                nullcontext() if urgent else self._queue,
                self._turnstile,
                self._writer.connection() as tx,
                tx.begin(),
            ):
                await self.backend.begin_write(tx)
                yield tx

    async def outwait_open_writes(self) -> None:
        """Returns once the writes that are open now have ended. It holds up none meanwhile.

        Ids are given out before their writes commit. After this, no row can still appear with an
        id below one that had been read before it. With one writer, that is always so.
        """
        if self._scoped:
            backend, _ = self._scoped
            async with self.read() as connection:
                remaining = await backend.open_writes(connection)
            while remaining:
                await asyncio.sleep(_POLL_SECONDS)
                async with self.read() as connection:
                    remaining &= await backend.open_writes(connection)

    async def scrub(self) -> None:
        """Overwrites what is left of deleted rows, where the database allows that."""
        with only_connection(self, "scrub"):
            async with self._turnstile:
                await self.backend.scrub()

    def pseudonym(self, *parts: str) -> str:
        """A keyed hash, for what must outlive a user's deletion without naming them."""
        return blake2b(json.dumps(parts).encode(), key=self._hash_key, digest_size=16).hexdigest()


def _postgres(url: URL) -> Backend:
    try:
        from store.postgres.backend import Postgres
    except ImportError as error:
        raise OperatorError(
            "PostgreSQL needs the `postgres` extra. In the checkout: pip install '.[postgres]'"
        ) from error
    try:
        return Postgres(url)
    except ArgumentError as error:
        raise OperatorError(f"MITRA_DATABASE_URL cannot be used: {error}") from error
