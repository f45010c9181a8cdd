"""The earlier SQLite driver, which `store.connections.sqlite_connection` has replaced."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable
from typing import Any

import aiosqlite

from store.connections import sqlite_connection
from store.connections.sqlite_connection import _FETCHED_AT_ONCE


class Connection(sqlite_connection.Connection):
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

    async def on_thread(self, work: Callable[[sqlite3.Connection], Any]) -> Any:
        return await self._execute(work, self._conn)  # type: ignore[no-untyped-call]


class _Cursor(sqlite_connection._Cursor):
    """Begins and fetches for itself, since a plain sqlite3 connection does neither."""

    _connection: Connection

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
            has_more = len(self._rows) == _FETCHED_AT_ONCE
            self._unread = aiosqlite.Cursor(self._connection, cursor) if has_more else None
            self.description, self.rowcount = cursor.description, cursor.rowcount
            self.lastrowid = cursor.lastrowid

        await self._connection.on_thread(run)
