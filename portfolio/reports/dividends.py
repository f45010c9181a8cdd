"""A fiscal year's dividends for each account: recorded, expected, and as a yield on cost."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal

from market.calendar import Calendar
from market.companies.announcements import Dividend
from market.rules import Rules, in_force
from market.sambat import fiscal_year_of, fiscal_year_start
from market.values import two_places
from portfolio.books import Book, Reference
from portfolio.entries import LONG_AGO
from portfolio.positions import Position
from portfolio.reports.fiscal import Year, year_of
from portfolio.rows import Row, entries_that_count
from portfolio.valuing.entitlements import Entitlement, book_closes, earnings_of


@dataclass(frozen=True)
class ComingDividend:
    """What a book close that is still to come would give the units that are held now."""

    symbol: str
    book_close: date
    held: Decimal
    cash: Decimal
    """Before tax."""
    cash_after_tax: Decimal
    bonus_units: int


@dataclass
class DividendYear:
    """One account's fiscal year, with the dividends that its ledger lacks."""

    recorded: Year
    expected: list[Entitlement] = field(default_factory=list)
    coming: list[ComingDividend] = field(default_factory=list)
    cash_tax: Decimal = Decimal(0)
    """On the cash that is recorded or expected."""
    bonus_tax: Decimal = Decimal(0)
    """On the bonus shares that are recorded or expected."""
    undated: set[str] = field(default_factory=set)
    """Securities with units that may or may not have been held at one of the year's book closes."""
    other_years: set[int] = field(default_factory=set)
    """Those with something that can be recorded."""
    cost: Decimal = Decimal(0)
    """The cash invested in what is held now, where that and the year's dividend are known."""
    cash_on_cost: Decimal = Decimal(0)
    """The year's cash dividends on those same units."""

    @property
    def account(self) -> str:
        return self.recorded.account


def dividend_years(
    rows: Sequence[Row],
    reference: Reference,
    declared: Sequence[Dividend],
    year: int,
    today: date,
    only: str | None = None,
) -> list[DividendYear]:
    """`only` keeps to one symbol's dividends, and to the accounts that ever had it."""
    entries, by_symbol = entries_that_count(rows), defaultdict(list)
    for dividend in declared:
        by_symbol[dividend.symbol].append(dividend)
    told: defaultdict[str, dict[str, date]] = defaultdict(dict)
    for entry in entries:
        if entry.kind == "holding" and entry.source == "typed":
            told[entry.account][entry.symbol] = entry.day
    return [
        _year_of(book, by_symbol, told[name], reference.board.calendar, year, today, only)
        for name, book in reference.books(entries).items()
        if only is None or only in book.timelines
    ]


def _year_of(
    book: Book,
    declared: Mapping[str, Sequence[Dividend]],
    told: Mapping[str, date],
    calendar: Calendar,
    year: int,
    today: date,
    only: str | None,
) -> DividendYear:
    first, beyond = fiscal_year_start(year), fiscal_year_start(year + 1)
    found = DividendYear(year_of(book, year, calendar.rules))
    timelines = book.timelines
    if only is not None:
        timelines = {only: timelines[only]}
        payouts = [payout for payout in found.recorded.payouts if payout.symbol == only]
        found.recorded = replace(found.recorded, payouts=payouts)
    for symbol, timeline in timelines.items():
        position, told_on = book.positions[symbol], told.get(symbol, LONG_AGO)
        dividends = declared.get(symbol, ())
        earnings = earnings_of(timeline, dividends, position.par, calendar, today, told_on)
        payments = [
            (payout.cash, timeline.held_on(payout.day - timedelta(days=1)))
            for payout in found.recorded.payouts
            if payout.symbol == symbol
        ]
        for one in earnings.expected:
            if first <= one.book_close < beyond:
                found.expected.append(one)
                payments.append((one.cash, one.held))
            elif one.entries(book.account):
                found.other_years.add(fiscal_year_of(one.book_close))
        # This year's card also has those just after its end, which nobody would look for there.
        found.coming += (
            one
            for one in _coming(position, dividends, calendar.rules, today)
            if year in (fiscal_year_of(today), fiscal_year_of(one.book_close))
        )
        if any(first <= day < beyond for day in earnings.unsure):
            found.undated.add(symbol)
        elif position.invested and timeline.held_on(beyond):
            found.cost += position.invested
            unrecorded = sum(one.bonus_units for one in earnings.expected) - timeline.shortfall
            owned = position.quantity + max(unrecorded, Decimal(0))
            for cash, held in payments:  # less the share of any units that were sold since
                found.cash_on_cost += cash * min(owned, held) / held if held else cash
    found.expected.sort(key=lambda one: (one.book_close, one.symbol))
    taxed = [(payout.day, payout.cash, payout.tax) for payout in found.recorded.payouts]
    for day, cash, tax in (*taxed, *((e.book_close, e.cash, e.tax) for e in found.expected)):
        on_cash = _tax_on(cash, day, calendar.rules)
        found.cash_tax += on_cash
        found.bonus_tax += two_places(tax) - on_cash
    return found


def _tax_on(cash: Decimal, day: date, rules: Rules) -> Decimal:
    return two_places(cash * in_force(rules.dividend_tax, day).percent / 100)


def _coming(
    position: Position, dividends: Sequence[Dividend], rules: Rules, today: date
) -> Iterator[ComingDividend]:
    held = position.quantity
    for day, declared, _ in book_closes(dividends, position.par):
        cash, units = two_places(declared.cash(held)), int(declared.bonus_units(held))
        if day > today and (cash or units):
            net = cash - _tax_on(cash, day, rules)
            yield ComingDividend(position.symbol, day, held, cash, net, units)
