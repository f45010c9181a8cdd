"""What is on the board and not yet in the store.

The board gives each figure as news only once, so one whose write fails must be kept for the next.
"""

from collections.abc import Iterable

from sqlalchemy.exc import DataError

from market.sync import saved_board
from market.values import Quote, Security
from store.database import Database
from store.scopes import MARKET


class Unsaved:
    """Securities and quotes, each kept until a write of it has committed."""

    def __init__(self) -> None:
        self._securities: dict[str, Security] = {}
        self._quotes: dict[str, Quote] = {}

    def add_securities(self, securities: Iterable[Security]) -> None:
        self._securities |= {security.symbol: security for security in securities}

    def add_quotes(self, quotes: Iterable[Quote]) -> None:
        self._quotes |= {quote.symbol: quote for quote in quotes}

    async def save(self, database: Database) -> None:
        securities, quotes = dict(self._securities), dict(self._quotes)
        if not securities and not quotes:
            return
        try:
            async with database.write(MARKET) as tx:
                await saved_board.save_securities(tx, securities.values())
                await saved_board.save_quotes(tx, list(quotes.values()))
        except (DataError, OverflowError):  # these would fail every later write too
            self._forget(securities, quotes)
            raise
        self._forget(securities, quotes)

    def _forget(self, securities: dict[str, Security], quotes: dict[str, Quote]) -> None:
        """Keeps those that were added during the write."""
        self._securities = {k: v for k, v in self._securities.items() if v is not securities.get(k)}
        self._quotes = {k: v for k, v in self._quotes.items() if v is not quotes.get(k)}
