"""The earlier SQLite driver, which `store.connections.sqlite_connection` has replaced."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable
from typing import Any, Self

import aiosqlite

_FETCHED_AT_ONCE = 500


class Connection(aiosqlite.Connection):
    """The first release's aiosqlite connection, kept for programs that import it."""

    def __init__(self, connect: Callable[[], sqlite3.Connection], *, writes: bool) -> None:
        super().__init__(connect, _FETCHED_AT_ONCE)
        self.writes = writes
        self._thread.daemon = True

    async def _connect(self) -> aiosqlite.Connection:
        try:
            return await super()._connect()
        except sqlite3.Error:
            # The stopping thread prints a traceback if the event loop closes before it is done.
            await asyncio.to_thread(self._thread.join)
            raise

    def cursor(self) -> "_Cursor":  # type: ignore[override]
        return _Cursor(self)

    async def commit(self) -> None:
        if self.in_transaction:
            await super().commit()

    async def rollback(self) -> None:
        if self.in_transaction:
            await super().rollback()

    async def on_thread(self, work: Callable[[sqlite3.Connection], Any]) -> Any:
        return await self._execute(work, self._conn)  # type: ignore[no-untyped-call]


class _Cursor:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._rows: list[Any] = []
        self._unread: sqlite3.Cursor | None = None
        self.description: Any = None
        self.rowcount, self.arraysize = -1, 1
        self.lastrowid: int | None = None

    async def __aenter__(self) -> Self:
        return self

    async def execute(self, statement: str, values: Any = ()) -> None:
        await self._run(lambda connection: connection.execute(statement, values))

    async def executemany(self, statement: str, rows: Iterable[Any]) -> None:
        await self._run(lambda connection: connection.executemany(statement, rows))

    async def _run(self, execute: Callable[[sqlite3.Connection], sqlite3.Cursor]) -> None:
        def run(connection: sqlite3.Connection) -> None:
            if self._connection.writes and not connection.in_transaction:
                # A plain BEGIN fails, instead of waiting, if another process writes after our read.
                connection.execute("BEGIN IMMEDIATE")
            cursor = execute(connection)
            self._rows = cursor.fetchmany(_FETCHED_AT_ONCE)
            self._unread = cursor if len(self._rows) == _FETCHED_AT_ONCE else None
            self.description, self.rowcount = cursor.description, cursor.rowcount
            self.lastrowid = cursor.lastrowid

        await self._connection.on_thread(run)

    async def fetchmany(self, size: int) -> list[Any]:
        if (unread := self._unread) and (short := size - len(self._rows)) > 0:
            self._rows += await self._connection.on_thread(lambda _: unread.fetchmany(short))
        rows, self._rows = self._rows[:size], self._rows[size:]
        return rows

    async def fetchall(self) -> list[Any]:
        if unread := self._unread:
            self._rows += await self._connection.on_thread(lambda _: unread.fetchall())
        rows, self._rows, self._unread = self._rows, [], None
        return rows

    async def close(self) -> None:
        if unread := self._unread:
            self._unread = None
            await self._connection.on_thread(lambda _: unread.close())
