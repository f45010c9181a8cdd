"""Finds the records, in different sources, that are of one and the same event."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from typing import TypeAlias

from market.calendar import Calendar
from portfolio.entries import Entry

Group: TypeAlias = tuple[Entry, ...]
Window: TypeAlias = Callable[[Entry], tuple[date, date]]

_SLOW_TO_ARRIVE = timedelta(days=200)
"""People date an allotment or a bonus from its announcement, and the units come months later."""
_ROUNDED_PRICE = 1
"""In rupees. An average price may have been rounded by so much."""
_FILLS_TRIED, _SUMS_TRIED = 40, 500
"""Bounds on a search that would otherwise double with each fill of a day."""


class Days:
    """Caches trading-day calculations, since a ledger repeats the same few very often."""

    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        self.settled = cache(calendar.settlement_day)
        self._shift = cache(self._step)

    def same_trade(self, entry: Entry) -> tuple[date, date]:
        return self._shift(entry.day, -3), self._shift(entry.day, 3)

    def leading_to(self, movement: Entry) -> tuple[date, date]:
        """The days on which the event behind a demat movement can have happened."""
        if movement.is_trade:  # five, not three, for holidays that we may not know of
            return self._shift(movement.day, -5), self._shift(movement.day, 3)
        return movement.day - _SLOW_TO_ARRIVE, movement.day + _SLOW_TO_ARRIVE / 10

    def arrival(self, entry: Entry) -> date:
        return entry.credited or (self.settled(entry.day) if entry.is_trade else entry.day)

    def _step(self, day: date, count: int) -> date:
        step = self._calendar.next_trading_day if count > 0 else self._calendar.previous_trading_day
        for _ in range(abs(count)):
            day = step(day)
        return day


def match(
    wanted: Sequence[Entry], offered: Sequence[Entry], window: Window
) -> tuple[list[Group], list[Entry]]:
    """For each wanted entry, the offered ones that it stands for, if any; and those left over.

    That is one day's entries of its kind if they add up to its quantity, or else a single one, or
    else some of one day's: an order is often filled in parts, beside another order's fills.
    """
    found: list[Group] = [()] * len(wanted)
    left = list(offered)
    for grouping in (_by_day, _singly):
        queues: defaultdict[tuple[str, Decimal], deque[Group]] = defaultdict(deque)
        for group in sorted(grouping(left), key=lambda group: group[0].day):
            queues[group[0].kind, sum((e.quantity for e in group), Decimal(0))].append(group)
        for position in sorted(range(len(wanted)), key=lambda position: wanted[position].day):
            entry = wanted[position]
            if not found[position] and (queue := queues.get((entry.kind, entry.quantity))):
                found[position] = _take(queue, *window(entry))
        taken = {id(entry) for group in found for entry in group}
        left = [entry for entry in left if id(entry) not in taken]
    _match_parts(wanted, left, window, found)
    taken = {id(entry) for group in found for entry in group}
    return found, [entry for entry in left if id(entry) not in taken]


def not_among(trades: Sequence[Entry], others: Sequence[Entry]) -> list[Entry]:
    """The trades that `others` lacks, where both know the exact day.

    Either side may have an order in several fills, or as one at their average price.
    """
    theirs: defaultdict[tuple[str, str, date], list[Entry]] = defaultdict(list)
    ours: defaultdict[tuple[str, str, date], list[Entry]] = defaultdict(list)
    for groups, entries in ((theirs, others), (ours, trades)):
        for entry in entries:
            groups[entry.symbol, entry.kind, entry.day].append(entry)
    return [entry for key, own in ours.items() for entry in _beyond(own, theirs[key])]


def whole_orders(fills: Iterable[Entry]) -> list[Entry]:
    """Adds up the fills that were recorded together, and differ only in quantity."""
    units: defaultdict[Entry, Decimal] = defaultdict(Decimal)
    for fill in fills:
        units[replace(fill, quantity=Decimal(0))] += fill.quantity
    return [replace(order, quantity=quantity) for order, quantity in units.items()]


def _beyond(own: Sequence[Entry], others: Sequence[Entry]) -> list[Entry]:
    at_price: defaultdict[Decimal | None, Decimal] = defaultdict(Decimal)
    for other in others:
        at_price[other.price] += other.quantity
    left = []
    for entry in own:
        if at_price[entry.price] >= entry.quantity:
            at_price[entry.price] -= entry.quantity
        else:
            left.append(entry)
    units = sum((entry.quantity for entry in left), Decimal(0))
    if not left or units != sum(at_price.values()):
        return left
    ours = sum((entry.quantity * (entry.price or 0) for entry in left), Decimal(0))
    theirs = sum(quantity * (price or 0) for price, quantity in at_price.items())
    return [] if abs(ours - theirs) <= units * _ROUNDED_PRICE else left


def _match_parts(
    wanted: Sequence[Entry], offered: Sequence[Entry], window: Window, found: list[Group]
) -> None:
    fills = {(g[0].kind, g[0].day): list(g) for g in _by_day(offered) if len(g) > 2}
    for position, entry in enumerate(wanted):
        if found[position] or not (fills and entry.is_trade):
            continue
        first, last = window(entry)
        span = (first + timedelta(days=n) for n in range((last - first).days + 1))
        for day in sorted(span, key=lambda day: abs(day - entry.day)):
            same_day = fills.get((entry.kind, day), [])
            if parts := _adding_up(same_day[:_FILLS_TRIED], entry):
                used = set(map(id, parts))
                same_day[:_FILLS_TRIED] = [f for f in same_day[:_FILLS_TRIED] if id(f) not in used]
                found[position] = parts
                break


def _adding_up(fills: Sequence[Entry], order: Entry) -> Group:
    """The offered entries that add up to the wanted quantity, at the nearest price."""
    sums: dict[Decimal, Group] = {Decimal(0): ()}
    price = order.price or Decimal(0)
    for fill in sorted(fills, key=lambda fill: abs((fill.price or price) - price)):
        for units, parts in list(sums.items())[:_SUMS_TRIED]:
            if units + fill.quantity <= order.quantity:
                sums.setdefault(units + fill.quantity, (*parts, fill))
        if order.quantity in sums:
            return sums[order.quantity]
    return ()


def _by_day(entries: Iterable[Entry]) -> Iterable[Group]:
    groups: defaultdict[tuple[str, date], list[Entry]] = defaultdict(list)
    for entry in entries:
        groups[entry.kind, entry.day].append(entry)
    return map(tuple, groups.values())


def _singly(entries: Iterable[Entry]) -> Iterator[Group]:
    return ((entry,) for entry in entries)


def _take(queue: deque[Group], first: date, last: date) -> Group:
    while queue and queue[0][0].day < first:
        queue.popleft()
    return queue.popleft() if queue and queue[0][0].day <= last else ()
