"""Recording a trade that the user made."""

import datetime as dt
from decimal import Decimal
from typing import Annotated

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from market import series
from market.rules import in_force
from messaging.replies import Card
from messaging.words import Words
from portfolio import ledger
from portfolio.ledger import Entry
from store.database import Transaction
from tools.arguments import Account, Day, Price, Quantity, Side, Symbol, find_security, label
from tools.context import Personal
from tools.definition import Risk, tool
from tools.results import Plan, Refusal, Result

_COMPARABLE = dt.timedelta(days=30)
"""Against a price that is older than this, only a wild difference is odd."""


class TradeRecorded(Result):
    side: Side
    symbol: str
    quantity: int
    price: Decimal
    date: dt.date
    account: str
    now_held: Decimal
    warnings: list[str]

    def card(self, words: Words) -> Card:
        recorded = words(
            f"trade.recorded_{self.side}",
            quantity=self.quantity,
            symbol=self.symbol,
            price=self.price,
            day=self.date,
        )
        held = words("trade.now_held", quantity=words.units(self.now_held), account=self.account)
        return Card(lines=(recorded, held, *self.warnings))


@tool(Risk.HIGH)
async def record_trade(
    context: Personal,
    side: Side,
    symbol: Symbol,
    quantity: Quantity,
    price: Price,
    date: Annotated[
        Day | None, Field(description="The trade's Gregorian date, if not today")
    ] = None,
    account: Account | None = None,
) -> Plan:
    """Records in the user's portfolio a purchase or sale that they have already made.

    Use it when they say that they bought or sold. Do not use it for a plan, a question or a request
    to trade: it places no order. It needs the side, symbol, quantity and price; ask for any that
    the user did not give, and never fill in a price yourself. The user must approve it on a card.
    """
    security = await find_security(context, symbol)
    day, account = date or context.today, ledger.account_name(account)
    entry = Entry(account, security.symbol, side, day, Decimal(quantity), price)
    trade = {"side": side, "symbol": security.symbol, "quantity": quantity, "price": price}
    arguments = trade | {"date": day, "account": account}
    warnings = await _oddities(context, entry)

    async def check(connection: AsyncConnection) -> None:
        if side == "sell":
            entries = await ledger.read(connection, context.user)
            held = ledger.sellable(entries, account, entry.symbol, day)
            if held < quantity:
                raise Refusal("oversold", held=int(held), day=day, account=account, **trade)

    async def apply(tx: Transaction) -> TradeRecorded:
        await ledger.add(tx, context.user, entry, context.now)
        entries = [e for e in await ledger.read(tx, context.user) if e.account == account]
        now_held = ledger.quantities(entries).get(entry.symbol, Decimal(0))
        return TradeRecorded.model_validate(
            arguments | {"now_held": now_held, "warnings": warnings}
        )

    words = context.words
    lines = (
        label(security),
        words("trade.units_at", quantity=quantity, price=price, amount=price * quantity),
        words("trade.date", day=day),
        words("trade.account", account=account),
        *warnings,
    )
    return Plan(arguments, Card(title=words(f"trade.ask_{side}"), lines=lines), apply, check)


async def _oddities(context: Personal, entry: Entry) -> list[str]:
    """They are warnings only: the user has the contract note, and our data may be wrong."""
    words, board = context.words, context.exchange.last_known
    warnings = []
    if entry.day > context.today:
        warnings.append(words("trade.odd_future"))
    elif not board.calendar.is_trading_day(entry.day):
        warnings.append(words("trade.odd_closed_day"))

    bar = await series.last_bar(context.database, board, entry.symbol, entry.day)
    if bar is None:
        return warnings
    if bar.day == entry.day and bar.low and bar.high:
        if not bar.low <= entry.price <= bar.high:
            warnings.append(words("trade.odd_outside_range", low=bar.low, high=bar.high))
        return warnings
    limit = in_force(board.calendar.rules.daily_limit, entry.day).percent / 100
    if entry.day - bar.day > _COMPARABLE:
        limit = Decimal("0.5")
    if abs(entry.price - bar.close) > bar.close * limit:
        warnings.append(words("trade.odd_far_from_close", close=bar.close, day=bar.day))
    return warnings
