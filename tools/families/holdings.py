"""What the user holds, and what it is worth."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal

from pydantic import BaseModel, Field

from market.board import Stamp
from market.figures import two_places
from messaging.replies import Card
from messaging.words import Words
from portfolio import ledger
from tools.arguments import Account
from tools.context import Personal
from tools.dated import footer
from tools.definition import Risk, tool
from tools.results import Refusal, Result


class Holding(BaseModel):
    symbol: str
    quantity: Decimal
    price: Decimal | None = None
    market_value: Decimal | None = None
    date: dt.date | None = None
    stamp: Stamp | None = Field(None, exclude=True)


class Portfolio(Result):
    account: str | None
    market_value: Decimal | None
    unpriced: list[str]
    """Held, but left out of the total because no price is known."""
    holdings: list[Holding]

    def stamps(self) -> Sequence[Stamp]:
        return [holding.stamp for holding in self.holdings if holding.stamp]

    def card(self, words: Words) -> Card:
        if not self.holdings:
            return Card(lines=(words("portfolio.empty"),))
        lines = [words("portfolio.total", amount=words.rupees(self.market_value))]
        if self.unpriced:
            lines.append(words("portfolio.unpriced", symbols=self.unpriced))
        lines.append("")
        for holding in self.holdings:
            worth = f"{words.show(holding.price)} = {words.rupees(holding.market_value)}"
            units = f"{holding.symbol}: {words.units(holding.quantity)}"
            lines.append(f"{units} × {worth}" if holding.price else units)
        title = " · ".join(filter(None, (words("portfolio.title"), self.account)))
        return Card(title=title, lines=tuple(lines), footer=footer(words, self.stamps()))


@tool(Risk.MEDIUM)
async def get_portfolio(context: Personal, account: Account | None = None) -> Portfolio:
    """The user's own recorded holdings, with each one's quantity and market value, and the total.

    Use it for "my portfolio", "my shares" or how many units they hold. Do not use it for a price
    alone, and it cannot read anyone else's. It needs nothing; without an account it adds up all.
    """
    async with context.database.read() as connection:
        entries = await ledger.read(connection, context.user)
    if account is not None:
        account, accounts = ledger.account_name(account), sorted({e.account for e in entries})
        if accounts and account not in accounts:
            raise Refusal("unknown_account", account=account, accounts=accounts)
        entries = [entry for entry in entries if entry.account == account]
    board = await context.exchange.board()
    holdings = []
    for symbol, quantity in ledger.quantities(entries).items():
        holding = Holding(symbol=symbol, quantity=quantity)
        if quote := board.quotes.get(symbol):
            holding.price, holding.date = quote.bar.close, quote.bar.day
            holding.market_value = two_places(quantity * quote.bar.close)
            holding.stamp = board.stamp(quote, context.now)
        holdings.append(holding)
    values = [holding.market_value for holding in holdings if holding.market_value is not None]
    return Portfolio(
        account=account,
        market_value=sum(values, Decimal(0)) if values or not holdings else None,
        unpriced=[holding.symbol for holding in holdings if holding.price is None],
        holdings=sorted(holdings, key=lambda holding: -(holding.market_value or 0)),
    )
