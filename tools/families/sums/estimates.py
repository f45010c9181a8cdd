"""A trade's sum when a figure was left out: the latest price stands in, or the user's own cost."""

from collections.abc import Sequence
from decimal import Decimal

from pydantic import Field

from market.board import Stamp
from market.costs import Fill
from market.values import Security, two_places
from messaging.replies import Card
from messaging.words import Words
from portfolio.books import Book
from tools.accounts import books_of, doubt_lines, find_holdable
from tools.arguments import Account, Amount, HeldDays, Price, Quantity, Side, Symbol, find_security
from tools.context import Personal, Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.sums.calculators import TradeSum, calculate_trade, tax_warnings
from tools.families.sums.pricing import current_quote
from tools.results import Choices, PublicRefusal, Refusal, Result


class Estimate(Result):
    """A trade's bill, and what it was worked out from."""

    trade: TradeSum
    basis: list[str]
    """Where the figures that were not typed come from."""
    dated: list[Stamp] = Field(exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def card(self, words: Words) -> Card:
        card = self.trade.card(words)
        lines, below = (*self.basis, *card.lines), (*card.footer, *footer(words, self.dated))
        return card.model_copy(update={"lines": lines, "footer": below})


async def _estimate(
    context: Public, security: Security, price: Decimal | None, **given: object
) -> Estimate:
    basis, dated, board = [], [], context.exchange.last_known
    listed = security.symbol if security.symbol in board.securities else None
    if price is None:
        quote = await current_quote(context, security) if listed else None
        if quote is None:
            raise PublicRefusal("no_price", symbol=security.symbol)
        price, dated = quote.bar.close, [board.stamp(quote, context.now)]
        basis = [context.words("bill.at_the_latest", symbol=security.symbol)]
    trade = await calculate_trade.function(context, price=price, symbol=listed, **given)
    assert isinstance(trade, TradeSum)
    return Estimate(trade=trade, basis=basis, dated=dated)


@tool(Risk.LOW, offered=False, noted=True)
async def estimate_trade(
    context: Public,
    side: Side,
    symbol: Symbol,
    quantity: Quantity | None = None,
    budget: Amount | None = None,
    average_cost: Price | None = None,
    held_days: HeldDays | None = None,
) -> Estimate:
    """An itemised purchase or sale at the latest price."""
    given = {"quantity": quantity, "budget": budget, "side": side}
    held = {"average_cost": average_cost, "held_days": held_days}
    return await _estimate(context, await find_security(context, symbol), None, **given, **held)


@tool(Risk.MEDIUM, offered=False, noted=True)
async def estimate_own_sale(
    context: Personal,
    symbol: Symbol,
    quantity: Quantity | None = None,
    price: Price | None = None,
    account: Account | None = None,
) -> Estimate:
    """What selling the user's oldest units would bring. With no quantity, all of them."""
    security, words = await find_holdable(context, symbol), context.words
    symbol, books = security.symbol, await books_of(context, account)
    if book := _selling_from(books, symbol, quantity):
        units = quantity or int(book.held(symbol))
        position = book.positions[symbol]
        sold = {"side": "sell", "quantity": units, "instrument": position.instrument}
        return _taxed(context, await _estimate(context, security, price, **sold), book, symbol)
    if quantity is None:
        raise Refusal("none_held", symbol=symbol)
    estimate = await _estimate(context, security, price, side="sell", quantity=quantity)
    if most := max((book.held(symbol) for book in books), default=None):
        estimate.trade.warnings.append(words("bill.held_fewer", held=words.units(most)))
    return estimate


def _selling_from(books: Sequence[Book], symbol: str, quantity: int | None) -> Book | None:
    enough = {book.account: book for book in books if book.held(symbol) >= (quantity or 1)}
    if len(enough) > 1:
        choices = Choices({name: name for name in enough}, argument="account")
        raise Refusal("which_holding", choices, symbol=symbol, accounts=list(enough))
    return next(iter(enough.values()), None)


def _taxed(context: Personal, before_tax: Estimate, book: Book, symbol: str) -> Estimate:
    words, rules, today = context.words, context.exchange.rules, context.today
    position, trade = book.positions[symbol], before_tax.trade
    assert trade.quantity
    assert trade.price
    fill = Fill("sell", Decimal(trade.quantity), trade.price, today, position.instrument)
    sale = position.sale(fill, rules)
    if sale.taxable_gain is None or sale.tax is None or sale.real_gain is None:
        return before_tax
    ages = {
        (today - lot.since).days if lot.since else None for lot in position.oldest(fill.quantity)
    }
    unsure = {w for age in ages if sale.tax for w in tax_warnings(words, rules, today, age)}
    doubts = doubt_lines(words, [doubt for doubt in book.warnings if doubt.symbol == symbol])
    figures = {
        "taxable_gain": sale.taxable_gain,
        "tax_percent": position.tax_percent(fill, rules),
        "tax": sale.tax,
        "net_amount": trade.net_amount - sale.tax,
        "profit_after_tax": sale.real_gain,
    }
    taxed = {name: two_places(figure) for name, figure in figures.items()}
    own = words("bill.of_your_own", symbol=symbol, account=book.account, wacc=position.wacc)
    return Estimate(
        trade=trade.model_copy(update=taxed | {"warnings": [*doubts, *sorted(unsure)]}),
        basis=[*before_tax.basis, own],
        dated=before_tax.dated,
    )
