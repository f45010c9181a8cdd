"""The ledger as it stood when a change was planned, and the test that it still stands so."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Self, TypeVar

from sqlalchemy.ext.asyncio import AsyncConnection

from portfolio import ledger
from portfolio.books import Reference
from portfolio.rows import Row
from tools.accounts import compute
from tools.context import Personal
from tools.results import Refusal

_T = TypeVar("_T")


@dataclass(frozen=True)
class Basis:
    """What a change is worked out from. It may be written only while this is current."""

    user: str
    state: ledger.State
    rows: list[Row]
    symbols: set[str] | None
    reference: Reference

    @classmethod
    async def read(
        cls, context: Personal, account: str, symbols: Collection[str] | None = None
    ) -> Self:
        """For those securities and any merged with them, or else for the whole account."""
        user, linked = context.user, None
        async with context.database.read() as connection:
            state = await ledger.state(connection, user)
            if symbols is None:
                rows = await ledger.rows_of(connection, user, account)
            else:
                linked, rows = await ledger.rows_about(connection, user, account, symbols)
        reference = await Reference.read(context.database, context.exchange.last_known)
        return cls(user, state, rows, linked, reference)

    async def is_current(self, connection: AsyncConnection) -> bool:
        return await ledger.version(connection, self.user) == self.state.version

    async def preview(
        self, function: Callable[..., _T], *arguments: object, more_rows: int = 0
    ) -> _T:
        """Runs one of the functions in `portfolio.previews`."""
        size = len(self.rows) + more_rows
        return await compute(size, function, self.rows, self.reference, *arguments)

    def check_room(self, growth: int) -> None:
        if growth > 0 and self.state.rows + growth > ledger.MOST_ROWS:
            raise Refusal("ledger_full", cap=ledger.MOST_ROWS, rows=self.state.rows, more=growth)
