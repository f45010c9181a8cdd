"""What the tools need to know of open-ended funds, which are not on NEPSE's list."""

from collections.abc import Collection

from market.funds.navs import OPEN_ENDED
from market.funds.symbols import open_ended_named
from market.values import Security
from tools.context import Public


async def find_open_ended(context: Public, text: str) -> Security | None:
    """By an old or new symbol, or by name, with its NAV fetched. A listed security comes first."""
    board = await context.exchange.board()
    symbol = open_ended_named(text, board.open_ended)
    if symbol is None or text.upper() in board.securities:
        return None
    if " " in text and isinstance(board.names.find(text), Security):
        return None
    await context.exchange.fetch_announcements(OPEN_ENDED)
    return Security(symbol, board.open_ended[symbol], instrument="mutual_fund")


async def fetch_open_ended(context: Public, symbols: Collection[str]) -> None:
    """Brings the NAVs up to date, if any of the symbols is such a fund's."""
    if not context.exchange.last_known.open_ended.keys().isdisjoint(symbols):
        await context.exchange.fetch_announcements(OPEN_ENDED)


def valued_at_nav_lines(context: Public, symbols: Collection[str]) -> list[str]:
    """For a portfolio that counts these symbols. It names each NAV's day."""
    board = context.exchange.last_known
    return [
        context.words("funds.valued_at_nav", symbol=symbol, nav=quote.bar.close, day=quote.bar.day)
        for symbol in symbols
        if symbol in board.open_ended and (quote := board.quotes.get(symbol))
    ]
