"""aiosqlite, with one trip to its thread for a statement.

SQLAlchemy otherwise makes four (open a cursor, execute, fetch, close), and more to begin and to
reset, and each costs more than a small statement does. Here sqlite3's own `execute` does it all.
"""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from threading import Thread, current_thread
from typing import Any, Self

import aiosqlite

_FETCHED_AT_ONCE = 500


class EagerConnection(sqlite3.Connection):
    """An sqlite3 connection that begins, executes and fetches the first rows in one call."""

    writes = False
    """Whether each statement belongs in a write transaction."""
    first_rows: list[Any]
    """Of the latest statement."""

    def execute(self, statement: str, values: Any = (), /) -> sqlite3.Cursor:
        self._begin()
        cursor = super().execute(statement, values)
        self.first_rows = cursor.fetchmany(_FETCHED_AT_ONCE)
        return cursor

    def executemany(self, statement: str, rows: Iterable[Any], /) -> sqlite3.Cursor:
        self._begin()
        self.first_rows = []
        return super().executemany(statement, rows)

    def close(self) -> None:
        """SQLite puts off closing, and keeps its locks, while a cursor is left from a cancel."""
        with suppress(sqlite3.Error):  # as when it is closed twice
            self.rollback()
        super().close()

    def _begin(self) -> None:
        if self.writes and not self.in_transaction:
            # A plain BEGIN fails, instead of waiting, if another process writes after our read.
            super().execute("BEGIN IMMEDIATE")


class Connection(aiosqlite.Connection):
    """What SQLAlchemy is given in place of aiosqlite's connection. Make one with `open`."""

    eager: EagerConnection

    @classmethod
    async def open(cls, connect: Callable[[], EagerConnection]) -> Self:
        made: list[Self] = []
        threads: list[Thread] = []

        def connect_on_its_thread() -> sqlite3.Connection:
            threads.append(current_thread())
            made[0].eager = connect()
            return made[0].eager

        # A thread that a daemon makes is one too, so an unclosed connection cannot block the exit.
        maker = Thread(
            target=lambda: made.append(cls(connect_on_its_thread, _FETCHED_AT_ONCE)), daemon=True
        )
        maker.start()
        await asyncio.to_thread(maker.join)
        try:
            await made[0]
        except sqlite3.Error:
            # The stopping thread prints a traceback if the event loop closes before it is done.
            await asyncio.to_thread(threads[0].join)
            raise
        return made[0]

    def cursor(self) -> "_Cursor":  # type: ignore[override]
        return _Cursor(self)

    async def commit(self) -> None:
        if self.in_transaction:
            await super().commit()

    async def rollback(self) -> None:
        if self.in_transaction:
            await super().rollback()


class _Cursor:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._rows: list[Any] = []
        self._unread: aiosqlite.Cursor | None = None
        self.description: Any = None
        self.rowcount, self.arraysize = -1, 1
        self.lastrowid: int | None = None

    async def __aenter__(self) -> Self:
        return self

    async def execute(self, statement: str, values: Any = ()) -> None:
        self._take(await self._connection.execute(statement, values))

    async def executemany(self, statement: str, rows: Iterable[Any]) -> None:
        self._take(await self._connection.executemany(statement, rows))

    def _take(self, cursor: aiosqlite.Cursor) -> None:
        eager = self._connection.eager
        self._rows, eager.first_rows = eager.first_rows, []
        self._unread = cursor if len(self._rows) == _FETCHED_AT_ONCE else None
        self.description, self.rowcount = cursor.description, cursor.rowcount
        self.lastrowid = cursor.lastrowid

    async def fetchmany(self, size: int) -> list[Any]:
        if self._unread and (short := size - len(self._rows)) > 0:
            self._rows += await self._unread.fetchmany(short)
        rows, self._rows = self._rows[:size], self._rows[size:]
        return rows

    async def fetchall(self) -> list[Any]:
        if self._unread:
            self._rows += await self._unread.fetchall()
        rows, self._rows, self._unread = self._rows, [], None
        return rows

    async def close(self) -> None:
        if unread := self._unread:
            self._unread = None
            await unread.close()
