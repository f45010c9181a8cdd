"""What a holding earned at each book close, and how much of that the ledger lacks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

from market.book_close import Declared
from market.calendar import Calendar
from market.companies.announcements import Dividend
from market.rules import in_force
from market.values import two_places
from portfolio.entries import LONG_AGO, OPENING, REINVESTED, Entry
from portfolio.reconciliation.timeline import Timeline, total
from portfolio.valuing.bonuses import in_the_list, listing_day

_ZERO = Decimal(0)
_DATED_EARLY = timedelta(days=30)
"""People date a dividend from its announcement, which comes before the book close."""
_PAID_WITHIN = timedelta(days=365)


@dataclass(frozen=True)
class Entitlement:
    """The cash and bonus shares that one book close gave a holding, and that are not recorded."""

    symbol: str
    book_close: date
    held: Decimal
    cash: Decimal
    """Before tax."""
    bonus_units: int
    bonus_day: date
    """Its listing, or else the book close; but after any list of holdings that lacks it."""
    bonus_has_come: bool
    tax: Decimal
    """On that cash, and on those bonus shares at par."""

    def entries(self, account: str) -> list[Entry]:
        """What recording it adds to the ledger. Bonus shares wait until they are listed."""
        found = []
        if self.cash:
            found += [
                Entry(self.symbol, "dividend", self.book_close, price=self.cash, account=account)
            ]
        if self.bonus_units and self.bonus_has_come:
            units = Decimal(self.bonus_units)
            found += [Entry(self.symbol, "bonus", self.bonus_day, units, account=account)]
        return found


@dataclass
class Earnings:
    """What the declared dividends of one security mean for one holding."""

    expected: list[Entitlement] = field(default_factory=list)
    unsure: list[date] = field(default_factory=list)
    """Book closes at which some units may or may not have been held. Those units earn nothing."""


@dataclass
class _BookClose:
    day: date
    declared: Declared
    dividend: Dividend
    held: Decimal
    is_unsure: bool
    recorded: dict[str, Entry] = field(default_factory=dict)
    """The entries that stand for it, by their kind."""

    def due(self, kind: str) -> Decimal:
        gives = self.declared.cash if kind == "dividend" else self.declared.bonus_units
        return gives(self.held)


def earnings_of(
    timeline: Timeline,
    dividends: Iterable[Dividend],
    par: Decimal,
    calendar: Calendar,
    today: date,
    told_on: date = LONG_AGO,
) -> Earnings:
    """`told_on` is the day on which the user last stated how many units they hold."""
    vague = list(_vague_units(timeline, told_on))
    closes = []
    for day, declared, dividend in book_closes(dividends, par, today):
        doubted = [units for first, last, units in vague if first < day <= last]
        held = _qualifying(timeline, day, calendar) - sum(doubted)
        closes.append(_BookClose(day, declared, dividend, max(held, _ZERO), bool(doubted)))
    _match_recorded(timeline.entries, closes)

    earnings, stated_on = Earnings(), max(timeline.stated_on, told_on)
    for close in closes:
        if close.is_unsure and "dividend" not in close.recorded:
            earnings.unsure.append(close.day)
        # Units that were sold but never bought are most likely those same bonus shares.
        unrecorded = sum(earlier.bonus_units for earlier in earnings.expected)
        held = close.held + max(unrecorded - timeline.shortfall, _ZERO)
        if (own := close.recorded.get("bonus")) and own.day < close.day:
            held = max(held - own.quantity, _ZERO)
        cash = _ZERO if "dividend" in close.recorded else two_places(close.declared.cash(held))
        listed, share = listing_day(close.dividend, close.day), close.declared.bonus_percent / 100
        is_counted = (
            "bonus" in close.recorded
            or listed <= min(today, stated_on)
            or in_the_list(timeline, close.day, held, share) != "no"
        )
        units = 0 if is_counted else int(held * share)
        if cash or units:
            percent = in_force(calendar.rules.dividend_tax, close.day).percent
            earnings.expected.append(
                Entitlement(
                    symbol=timeline.symbol,
                    book_close=close.day,
                    held=held,
                    cash=cash,
                    bonus_units=units,
                    bonus_day=max(
                        close.day,
                        close.dividend.bonus_listed_on or LONG_AGO,
                        stated_on + timedelta(days=1),
                    ),
                    bonus_has_come=listed <= today,
                    tax=two_places((cash + units * par) * percent / 100),
                )
            )
    return earnings


def book_closes(
    dividends: Iterable[Dividend], par: Decimal, until: date = date.max
) -> Iterator[tuple[date, Declared, Dividend]]:
    """Each book close, oldest first. One may pay the dividends of two fiscal years."""
    by_day: defaultdict[date, list[Dividend]] = defaultdict(list)
    for dividend in dividends:
        if dividend.book_close and dividend.book_close <= until and dividend.total_percent:
            by_day[dividend.book_close].append(dividend)
    for day, same in sorted(by_day.items()):
        cash = sum((dividend.cash_percent or _ZERO for dividend in same), _ZERO)
        bonus = sum((dividend.bonus_percent or _ZERO for dividend in same), _ZERO)
        yield day, Declared(par, cash, bonus), max(same, key=lambda d: d.bonus_percent or _ZERO)


def _qualifying(timeline: Timeline, book_close: date, calendar: Calendar) -> Decimal:
    """Trades count up to the last trading day before it. The history dates them at settlement."""
    settled = calendar.settlement_day(calendar.previous_trading_day(book_close))
    return total(
        entry
        for entry in timeline.entries
        if entry.day < book_close
        or (entry.is_trade and entry.source == "history" and entry.day <= settled)
    )


def _vague_units(timeline: Timeline, told_on: date) -> Iterator[tuple[date, date, Decimal]]:
    """Units that came or went at some time between two days, and how many are counted then."""
    last_moved = LONG_AGO
    for entry in timeline.entries:
        if entry.kind == "added":
            yield entry.day, _known_by(entry, timeline, told_on), entry.quantity
        elif entry.kind == "removed":
            yield last_moved, entry.day, entry.quantity
        elif entry.movement > 0 and entry.credited == LONG_AGO:
            yield LONG_AGO, entry.day, _ZERO
        if entry.movement:
            last_moved = entry.day


def _known_by(added: Entry, timeline: Timeline, told_on: date) -> date:
    """The first day on which a record shows that these units were there."""
    if added.price or added.reference == OPENING:
        return told_on
    if added.quantity == timeline.unexplained:
        return timeline.unexplained_since
    if added.day > LONG_AGO:
        return added.day
    shown = (e.day for e in timeline.entries if e.day > LONG_AGO and (e.credited or e.movement < 0))
    return min(shown, default=max(timeline.stated_on, told_on))


def _match_recorded(entries: Sequence[Entry], closes: Sequence[_BookClose]) -> None:
    """Gives each recorded dividend or bonus to one book close, the surest matches first."""
    left = [
        (kind, entry)
        for entry in entries
        if (kind := "dividend" if entry.reference == REINVESTED else entry.kind)
        in ("dividend", "bonus")
    ]
    for fits in (_has_its_date, _has_its_amount, _follows_it, _just_precedes_it):
        unmatched = []
        for kind, entry in left:
            open_ones = (c for c in reversed(closes) if kind not in c.recorded and _pays(c, kind))
            if close := next((c for c in open_ones if fits(entry, c)), None):
                close.recorded[kind] = entry
            else:
                unmatched.append((kind, entry))
        left = unmatched


def _pays(close: _BookClose, kind: str) -> bool:
    return bool(close.declared.cash_percent if kind == "dividend" else close.declared.bonus_percent)


def _has_its_date(entry: Entry, close: _BookClose) -> bool:
    listed = close.dividend.bonus_listed_on if entry.kind == "bonus" else None
    return entry.day in (close.day, listed)


def _has_its_amount(entry: Entry, close: _BookClose) -> bool:
    """Whether the entry has the amount that this book close gave, and a date that fits.

    One that was typed with no date may belong to any earlier book close.
    """
    amount = (entry.price if entry.kind == "dividend" else entry.quantity) or _ZERO
    in_time = entry.undated or entry.day <= close.day + _PAID_WITHIN
    due = close.due(entry.kind)
    return in_time and close.day <= entry.day and due > 0 and abs(amount - due) <= 1


def _follows_it(entry: Entry, close: _BookClose) -> bool:
    return close.day <= entry.day <= close.day + _PAID_WITHIN and bool(
        close.held or close.is_unsure
    )


def _just_precedes_it(entry: Entry, close: _BookClose) -> bool:
    return close.day - _DATED_EARLY <= entry.day < close.day
