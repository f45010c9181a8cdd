"""The database as a low-risk tool sees it: the public tables, and nothing about any user."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from sqlalchemy import Executable, Row, event
from sqlalchemy.ext.asyncio import AsyncConnection

from store.database import Database, Transaction
from store.scopes import Scope
from store.tables import PUBLIC, metadata

_WORD = re.compile(r"\w+")


class NotPublic(RuntimeError):
    """A mistake in the code: it named a table of users' data where only public data is allowed."""


class PublicDatabase(Database):
    """Wraps a database, and refuses any statement that names a table that is not public.

    It checks the SQL that is about to be sent, so joins, subqueries and raw text are all covered.
    It has no `backend`. It stops mistakes, and is no sandbox for code that is not trusted.
    """

    def __init__(self, whole: Database) -> None:
        self._whole = whole

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        async with self._whole.read() as connection:
            with _public_only(connection):
                yield connection

    async def rows(self, query: Executable, **values: object) -> Sequence[Row[*tuple[Any, ...]]]:
        async with self.read() as connection:
            return (await connection.execute(query, values)).all()

    @asynccontextmanager
    async def write(self, *scopes: Scope, urgent: bool = False) -> AsyncIterator[Transaction]:
        async with self._whole.write(*scopes, urgent=urgent) as tx:
            with _public_only(tx):
                yield tx

    def pseudonym(self, *parts: str) -> str:
        return self._whole.pseudonym(*parts)


@contextmanager
def _public_only(connection: AsyncConnection) -> Iterator[None]:
    """Only within the block, since the connection may be the turn's own, on loan."""
    listener = (connection.sync_connection, "before_cursor_execute", _check)
    event.listen(*listener)
    try:
        yield
    finally:
        event.remove(*listener)


def _check(_connection: object, _cursor: object, sql: str, *_rest: object) -> None:
    for word in _WORD.findall(sql.lower()):
        table = metadata.tables.get(word)
        if table is not None and table.info != PUBLIC:
            raise NotPublic(
                f"A low-risk tool may use only public tables, and `{word}` is not one. "
                "A tool that reads the user's data takes `Personal` and is `Risk.MEDIUM`."
            )
