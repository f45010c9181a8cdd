"""Turns a ledger into investments: the cash and the units that moved, and on which days."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from market.costs import Fill
from market.rules import Rules
from market.values import two_places
from portfolio.books import Book, Reference, books_in
from portfolio.entries import LONG_AGO, REINVESTED, Entry
from portfolio.positions import Position, Replay
from portfolio.reconciliation.timeline import Timeline
from portfolio.rows import Row

Reason: TypeAlias = Literal["no_date", "no_cost", "no_proceeds", "no_price"]
"""Why an investment cannot be measured."""

_ZERO = Decimal(0)


class Move(NamedTuple):
    """One event's effect on the units held and on the investor's cash."""

    day: date
    symbol: str
    kind: str
    units: Decimal
    cash: Decimal
    """Negative when it was paid."""
    unknown: Reason | None = None
    """Set if the day or the cash is not known."""


@dataclass
class Investment:
    """One account's dealings in a security, and in those that were merged into it."""

    account: str
    symbol: str
    moves: list[Move] = field(default_factory=list)

    def held_on(self, day: date) -> dict[str, Decimal]:
        """The units of each security at the end of the day."""
        held: defaultdict[str, Decimal] = defaultdict(Decimal)
        for move in self.moves:
            if move.day <= day:
                held[move.symbol] += move.units
        return {symbol: units for symbol, units in held.items() if units}


def investments_in(rows: Sequence[Row], reference: Reference) -> list[Investment]:
    return [i for book in books_in(rows, reference) for i in investments_of(book, reference)]


def investments_of(book: Book, reference: Reference) -> list[Investment]:
    rules = reference.board.calendar.rules
    timelines = {s: _priced(t, book.positions[s], rules) for s, t in book.timelines.items()}
    replay = Replay(timelines, rules, reference.board.securities, reference.pars)
    entries = [entry for timeline in timelines.values() for entry in timeline.entries]
    departures = {e.reference: e for e in entries if e.kind == "merger_out" and e.reference}
    arrivals = {e.reference: e for e in entries if e.kind == "merger_in"}
    arrivals = {reference: e for reference, e in arrivals.items() if reference in departures}
    successors = {departures[reference].symbol: e.symbol for reference, e in arrivals.items()}

    moves: defaultdict[str, list[Move]] = defaultdict(list)
    for symbol, timeline in timelines.items():
        own = _moves(timeline, replay.position(symbol), arrivals, rules)
        moves[_last_successor(symbol, successors)] += own
    return [
        Investment(book.account, symbol, sorted(found, key=lambda move: move.day))
        for symbol, found in moves.items()
        if found
    ]


def _last_successor(symbol: str, successors: Mapping[str, str]) -> str:
    seen: set[str] = set()
    while symbol in successors and symbol not in seen:
        seen.add(symbol)
        symbol = successors[symbol]
    return symbol


def _moves(
    timeline: Timeline, position: Position, arrivals: Mapping[str, Entry], rules: Rules
) -> Iterator[Move]:
    sales, bought = iter(position.sales), _bought_by_day(timeline.entries)
    for entry in timeline.entries:
        day = entry.day
        cash: Decimal | None = _ZERO
        match entry.kind:
            case "buy" | "ipo" | "rights":
                paid = _paid(entry, position, bought, rules)
                cash = None if paid is None else -paid
            case "sell":
                sale = next(sales)
                unknown = sale.proceeds is None or sale.tax is None
                cash = None if unknown else (sale.proceeds or _ZERO) - (sale.tax or _ZERO)
            case "dividend":
                cash = entry.price
            case "merger_in" | "merger_out" if entry.reference in arrivals:
                day = arrivals[entry.reference].day  # the old units count until the new ones come
            case "added" | "removed" | "merger_in" | "merger_out":
                cash = None
            case "holding" | "wacc" | "unreadable":
                continue
        reason: Reason | None = None
        if entry.kind == "added" or entry.credited == LONG_AGO:
            reason = "no_date"
        elif cash is None:
            reason = "no_proceeds" if entry.movement < 0 and entry.price is None else "no_cost"
        yield Move(day, entry.symbol, entry.kind, entry.movement, cash or _ZERO, reason)


def _bought_by_day(entries: Sequence[Entry]) -> dict[date, Decimal]:
    """A day's purchases share one depository charge."""
    bought: defaultdict[date, Decimal] = defaultdict(Decimal)
    for entry in entries:
        if entry.kind == "buy":
            bought[entry.day] += entry.quantity
    return bought


def _paid(
    entry: Entry, position: Position, bought: Mapping[date, Decimal], rules: Rules
) -> Decimal | None:
    """With fees. Rights are issued at par, but an IPO may have had a premium."""
    if entry.reference == REINVESTED:
        return _ZERO
    price = entry.price or (position.par if entry.kind == "rights" else None)
    if price is None:
        return None
    if entry.kind != "buy":
        return two_places(entry.quantity * price)
    fill = Fill("buy", entry.quantity, price, entry.day, position.instrument, bought[entry.day])
    return position.settled(fill, rules)


def _priced(timeline: Timeline, position: Position, rules: Rules) -> Timeline:
    """Fills in the one missing cost, where MeroShare's WACC report leaves a single answer."""
    entries = timeline.entries
    reports = [n for n, e in enumerate(entries) if e.kind == "wacc" and e.source != "typed"]
    if not reports:
        return timeline
    report, bought = entries[reports[0]], _bought_by_day(entries)
    came = [n for n in range(reports[0]) if entries[n].movement > 0]
    if (
        not came
        or report.price is None
        or sum(entries[n].quantity for n in came) != report.quantity
        or any(entry.movement < 0 for entry in entries[: came[-1]])
        or any(entries[n].kind in ("added", "merger_in") for n in came)
        or any(entries[n].reference == REINVESTED for n in came)
    ):
        return timeline
    known = {
        n: entries[n].quantity * position.par
        if entries[n].kind == "bonus"
        else _paid(entries[n], position, bought, rules)
        for n in came
    }
    missing = [n for n, cost in known.items() if cost is None]
    rest = report.price * report.quantity - sum(filter(None, known.values()))
    if len(missing) != 1 or rest <= 0:
        return timeline
    [place], filled = missing, list(entries)
    # As an allotment, since the report's cost already includes any fees.
    filled[place] = replace(entries[place], kind="ipo", price=rest / entries[place].quantity)
    return replace(timeline, entries=filled)
