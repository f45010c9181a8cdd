"""A user's books at the latest prices, without their entries: small, however long the ledger."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from market.companies.announcements import Dividend
from market.rules import Rules
from market.sambat import fiscal_year_of
from market.values import Bar
from portfolio.books import Book, Reference, books_in, gathered
from portfolio.entries import LedgerWarning
from portfolio.positions import Sale
from portfolio.reports.fiscal import year_name
from portfolio.rows import Row
from portfolio.valuing.holdings import sum_of_known
from portfolio.valuing.valuation import Valued, value


@dataclass(frozen=True)
class Prices:
    """The market data that holdings are valued with."""

    bars: Mapping[str, Bar]
    dividends: Sequence[Dividend]
    rules: Rules
    today: date


@dataclass(frozen=True)
class Appraisal:
    """A user's valued holdings and totals. Sales whose gain is unknown are left out."""

    valued: dict[str, list[Valued]]
    """By account. The positions come without their lots and sales."""
    ages: set[int | None]
    """In days, of the lots that a sale would be taxed on."""
    warnings: list[LedgerWarning]
    realised_gain: Decimal | None
    taxable_gain: Decimal | None
    taxable_gain_by_fiscal_year: dict[str, Decimal | None]
    tax: Decimal | None
    unknown_sales: int
    dividends: Decimal
    interest: Decimal = Decimal(0)

    @property
    def parts(self) -> list[Valued]:
        return [part for of_account in self.valued.values() for part in of_account]


def appraise_rows(rows: Sequence[Row], reference: Reference, prices: Prices) -> Appraisal:
    return appraise(books_in(rows, reference), prices)


def appraise(books: Sequence[Book], prices: Prices) -> Appraisal:
    valued = {book.account: list(_valued(book, prices)) for book in books}
    lots = (
        lot for parts in valued.values() for p in parts if p.sale_nets for lot in p.position.lots
    )
    sales = [sale for book in books for p in book.positions.values() for sale in p.sales]
    timelines = (timeline for book in books for timeline in book.timelines.values())
    paid = [e for timeline in timelines for e in timeline.entries if e.kind == "dividend"]
    return Appraisal(
        valued={account: [*map(_abridged, parts)] for account, parts in valued.items()},
        ages={(prices.today - lot.since).days if lot.since else None for lot in lots},
        warnings=gathered(
            list(dict.fromkeys(warning for book in books for warning in book.warnings))
        ),
        realised_gain=sum_of_known(sale.real_gain for sale in sales),
        taxable_gain=sum_of_known(sale.taxable_gain for sale in sales),
        taxable_gain_by_fiscal_year=_by_fiscal_year(sales),
        tax=sum_of_known(sale.tax for sale in sales),
        unknown_sales=sum(sale.real_gain is None for sale in sales),
        dividends=sum((e.price for e in paid if e.price and not e.is_interest), Decimal(0)),
        interest=sum((e.price for e in paid if e.price and e.is_interest), Decimal(0)),
    )


def _valued(book: Book, prices: Prices) -> Iterator[Valued]:
    dividends = defaultdict(list)
    for dividend in prices.dividends:
        dividends[dividend.symbol].append(dividend)
    for symbol, position in book.positions.items():
        timeline, bar = book.timelines[symbol], prices.bars.get(symbol)
        valued = value(position, timeline, bar, dividends[symbol], prices.rules, prices.today)
        if position.quantity or valued.bonuses.pending:
            yield valued


def _abridged(part: Valued) -> Valued:
    return replace(part, position=replace(part.position, lots=deque(), sales=[]))


def _by_fiscal_year(sales: Sequence[Sale]) -> dict[str, Decimal | None]:
    gains = defaultdict(list)
    for sale in sorted(sales, key=lambda sale: sale.day):
        with suppress(ValueError):  # a date mistyped past the end of the Nepali calendar
            gains[year_name(fiscal_year_of(sale.day))].append(sale.taxable_gain)
    return {year: sum_of_known(amounts) for year, amounts in gains.items()}
