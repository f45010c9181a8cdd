"""An open transaction, lent to code that would otherwise ask for a connection of its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy.ext.asyncio import AsyncConnection

from store.connections.one_connection import only_connection


class Loan:
    """Lets one borrower at a time use the transaction, so that their savepoints cannot cross."""

    def __init__(self, database: object, tx: AsyncConnection) -> None:
        self.database = database
        self.is_open = True
        self._tx = tx
        self._in_use = asyncio.Lock()

    @asynccontextmanager
    async def borrow(self, purpose: str) -> AsyncIterator[AsyncConnection]:
        with only_connection(self, purpose):
            async with self._in_use:
                yield self._tx

    async def end(self) -> None:
        """Waits for those who have already asked for it."""
        self.is_open = False
        async with self._in_use:
            pass
