"""The dates on which an investor must act, worked out from their books and the announcements."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Literal, TypeAlias

from market.book_close import Declared
from market.calendar import Calendar
from market.companies.announcements import Dividend, Offering
from market.costs import Fill, bill
from market.rules import Rules, in_force
from market.sambat import fiscal_year_of, fiscal_year_start
from market.values import two_places
from portfolio.books import Book
from portfolio.entries import Entry

Kind: TypeAlias = Literal[
    "edis", "to_pay", "to_receive", "book_close", "rights", "rights_unknown", "ipo", "demat",
    "long_term",
]  # fmt: skip

_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
_LONGEST_SETTLEMENT = 5 * _WEEK
_RATIO = re.compile(
    r"(?<![\d:.])(\d{1,3}) ?: ?(\d{1,3}(?:\.\d{1,6})?)(?![\d:]|\.\d| ?[ap]\.?m\b)", re.IGNORECASE
)
_PERCENT = re.compile(r"(?<![\d.])(\d{1,3}(?:\.\d{1,4})?) ?(?:%|percent) rights?\b", re.IGNORECASE)
_NAMES_A_RATIO = re.compile(r"\b(?:ratio|rights?)\b", re.IGNORECASE)
_NEXT_TO = 20


@dataclass(frozen=True)
class Deadline:
    """Something that an investor must do by a date, and when to remind them."""

    kind: Kind
    about: str
    """Tells it from the others of its kind."""
    due: date
    """After this day, nothing more is said of it."""
    stages: tuple[date, ...]
    """The days on which it is brought up. With none, it is brought up until it is marked done."""
    details: dict[str, object]
    wording: str | None = None
    """Its key in the catalogues' `deadlines`, if that is not its kind."""

    @property
    def key(self) -> str:
        return hashlib.sha256(f"{self.kind} {self.about} {self.due}".encode()).hexdigest()[:12]

    def key_at(self, stage: date) -> str:
        """Names the reminder of one stage, or of one round if there are no stages."""
        return f"{self.key} {stage}"

    @property
    def can_be_done(self) -> bool:
        return self.kind in ("edis", "demat")


@dataclass(frozen=True)
class Rights:
    """A rights issue, with the new units offered for each unit held."""

    offering: Offering
    symbol: str
    for_each_unit: Fraction | None


def rights_ratio(notice: str, units: int | None, listed_shares: int | None) -> Fraction | None:
    """From the notice, where 10:3 means three for every ten; or else from the size of the issue."""
    for stated in _RATIO.finditer(notice):
        around = notice[max(stated.start() - _NEXT_TO, 0) : stated.end() + _NEXT_TO]
        if int(stated[1]) and _NAMES_A_RATIO.search(around):
            return Fraction(stated[2]) / int(stated[1])
    if percent := _PERCENT.search(notice):
        return Fraction(percent[1]) / 100
    return round(Fraction(units, listed_shares), 4) if units and listed_shares else None


def latest_stage(stages: Sequence[date], today: date) -> date | None:
    """The latest stage that is due. Earlier ones are skipped, so an outage sends no burst."""
    return max((day for day in stages if day <= today), default=None)


def unsettled_days(calendar: Calendar, today: date) -> dict[date, date]:
    """The days up to today whose trades settle today or later, each with its settlement day."""
    days = (today - n * _DAY for n in range(_LONGEST_SETTLEMENT.days + 1))
    return {day: settles for day in days if (settles := calendar.settlement_day(day)) >= today}


def days_turning_long_term(calendar: Calendar, today: date) -> dict[date, date]:
    """The days whose lots turn long-term within a week, each with its last short-term day."""
    short = timedelta(days=in_force(calendar.rules.gains_tax, today).short_days)
    return {last - short: last for last in (today + n * _DAY for n in range(_WEEK.days))}


def book_close_stages(dividend: Dividend, calendar: Calendar) -> tuple[date, ...]:
    """The reminder days, up to the last day to qualify. Empty if no book close is set."""
    if dividend.book_close is None:
        return ()
    last_day = calendar.previous_trading_day(dividend.book_close)
    return last_day - _WEEK, last_day


def rights_stages(rights: Rights) -> tuple[date, ...]:
    """The reminder days, up to the closing day. Empty until that is known."""
    offering, closes = rights.offering, rights.offering.closes_on
    if closes is None:
        return ()
    return offering.opens_on or offering.announced_on, closes - 3 * _DAY, closes


def of_trades(book: Book, calendar: Calendar, today: date) -> Iterator[Deadline]:
    """Deadlines for the trades whose units the transaction history does not show as moved."""
    days: defaultdict[tuple[str, date], list[Entry]] = defaultdict(list)
    for symbol, timeline in book.timelines.items():
        if book.positions[symbol].open_ended:
            continue  # no broker is paid, and nothing is transferred to one
        for entry in timeline.entries:
            if entry.is_trade and entry.source in ("typed", "trades") and not entry.credited:
                days[entry.kind, entry.day].append(entry)
    for (side, day), trades in days.items():
        if not today - _LONGEST_SETTLEMENT <= day <= today:
            continue
        settles, units = calendar.settlement_day(day), sum(trade.quantity for trade in trades)
        symbols = sorted({trade.symbol for trade in trades})
        details = {"account": book.account, "symbols": symbols, "day": day, "settles": settles}
        if side == "sell":
            # A further sale on the same day is a new deadline, which an earlier Done must not hide.
            about, by = f"{book.account} {symbols} {units:.0f}", calendar.next_trading_day(day)
            late = "edis_late" if today > by else None
            yield Deadline("edis", about, settles, (), details | {"by": by}, late)
        kind: Kind = "to_receive" if side == "sell" else "to_pay"
        amount = _settled(book, trades, calendar.rules)
        wording = None if amount is None else f"{kind}_amount"
        about = f"{book.account} {day}"
        yield Deadline(kind, about, settles, (settles,), details | {"amount": amount}, wording)


def _settled(book: Book, trades: Sequence[Entry], rules: Rules) -> Decimal | None:
    """What one day's purchases cost, or its sales bring before tax. None if a price is unknown."""
    units: defaultdict[str, Decimal] = defaultdict(Decimal)
    for trade in trades:
        units[trade.symbol] += trade.quantity
    total = Decimal(0)
    for trade in trades:
        if trade.price is None:
            return None
        side: Literal["buy", "sell"] = "sell" if trade.kind == "sell" else "buy"
        instrument = book.positions[trade.symbol].instrument
        fill = Fill(side, trade.quantity, trade.price, trade.day, instrument, units[trade.symbol])
        total += bill(fill, rules).settled
    return two_places(total)


def of_lots(book: Book, calendar: Calendar, today: date) -> Iterator[Deadline]:
    tax = in_force(calendar.rules.gains_tax, today)
    if tax.long_percent >= tax.short_percent:
        return
    for symbol, position in book.positions.items():
        turning: defaultdict[date, Decimal] = defaultdict(Decimal)
        for lot in position.lots:
            if lot.since:
                turning[lot.since + timedelta(days=tax.short_days + 1)] += lot.quantity
        for day, units in turning.items():
            details = {"account": book.account, "symbol": symbol, "units": int(units), "day": day}
            rates = {"short": f"{tax.short_percent:f}", "long": f"{tax.long_percent:f}"}
            about = f"{book.account} {symbol}"
            yield Deadline("long_term", about, day - _DAY, (day - _WEEK,), details | rates)


def _holding(books: Sequence[Book], symbol: str) -> tuple[list[Decimal], Decimal]:
    """Each account's units, since fractions are dropped for each; and their par value."""
    held = [book.positions[symbol] for book in books if book.held(symbol)]
    return [position.quantity for position in held], held[0].par if held else Decimal(0)


def of_dividend(
    dividend: Dividend, books: Sequence[Book], calendar: Calendar
) -> Iterator[Deadline]:
    held, par = _holding(books, dividend.symbol)
    if held and (stages := book_close_stages(dividend, calendar)):
        last_day = stages[-1]
        declared = Declared(
            par, dividend.cash_percent or Decimal(0), dividend.bonus_percent or Decimal(0)
        )
        details: dict[str, object] = {
            "symbol": dividend.symbol,
            "book_close": dividend.book_close,
            "last_day": last_day,
            "units": int(sum(held)),
            "bonus": sum(int(declared.bonus_units(units)) for units in held),
            "cash": two_places(declared.cash(sum(held, Decimal(0)))),
        }
        about = f"{dividend.symbol} {dividend.fiscal_year}"
        parts = ["cash"] * bool(dividend.cash_percent) + ["bonus"] * bool(dividend.bonus_percent)
        wording = f"book_close_{parts[0]}" if len(parts) == 1 else None
        yield Deadline("book_close", about, last_day, stages, details, wording)


def of_rights(rights: Rights, books: Sequence[Book]) -> Iterator[Deadline]:
    (held, par), offering = _holding(books, rights.symbol), rights.offering
    if held and (stages := rights_stages(rights)):
        closes = stages[-1]
        units = sum(int(Fraction(own) * (rights.for_each_unit or 0)) for own in held)
        details = {"symbol": rights.symbol, "opens": offering.opens_on, "closes": closes}
        yield Deadline(
            "rights" if rights.for_each_unit else "rights_unknown",
            rights.symbol,
            closes,
            stages,
            details | {"held": int(sum(held)), "units": units, "cash": units * par},
        )


def of_ipo(offering: Offering, kinds: Collection[str]) -> Iterator[Deadline]:
    if offering.kind != "rights" and offering.open_to in kinds and offering.closes_on:
        opens, closes = offering.opens_on, offering.closes_on
        details = {"company": offering.company, "who": offering.open_to, "opens": opens}
        details |= {"offer": offering.kind}
        stages = (opens or offering.announced_on, closes)
        about = f"{offering.company} {offering.open_to}"
        yield Deadline("ipo", about, closes, stages, details | {"closes": closes})


def of_demat(today: date) -> Deadline:
    last = fiscal_year_start(fiscal_year_of(today) + 1) - _DAY
    return Deadline("demat", "", last, (last - 3 * _WEEK, last - _WEEK, last - _DAY), {"day": last})
