"""Finds the point in a timeline at which a WACC report's cost applies."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate

from portfolio.entries import LONG_AGO, Entry
from portfolio.reconciliation.matching import Days
from portfolio.reconciliation.timeline import Timeline


def take_costs_from(
    timeline: Timeline, replaced: Sequence[Entry], current: Entry | None, days: Days
) -> None:
    """Applies the WACC reports. A replaced one still prices the sales made in its time."""
    places = _Places(timeline.entries, days)
    by_day = {row.day: row for row in replaced if current is None or row.day < current.day}
    placed: dict[int, Entry] = {}
    position = -1
    for report in [*(by_day[day] for day in sorted(by_day)), *filter(None, [current])]:
        found = places.place(report, thoroughly=report is current)
        if placed:  # what was sold before it was written stays with the report before
            found = max(found, position, places.last_sale_before(report))
        if found >= 0:
            placed[position := found] = report

    entries: list[Entry] = []
    waiting = None
    for position, entry in enumerate(timeline.entries):
        if waiting and entry.kind in ("sell", "merger_out"):
            entries.insert(*waiting)
            waiting = None
        entries.append(entry)
        if position in placed:
            waiting = (len(entries), placed[position])
    if waiting and waiting[1] is current:
        entries.insert(*waiting)
    timeline.entries = entries


class _Places:
    """Searches a timeline. Each method returns a position among the entries, or -1."""

    def __init__(self, entries: Sequence[Entry], days: Days) -> None:
        self._entries, self._days = entries, days
        self._dates = [entry.day for entry in entries]
        self._sales = [n for n, entry in enumerate(entries) if entry.kind == "sell"]
        self._reaching: defaultdict[Decimal, list[int]] = defaultdict(list)
        for position, held in enumerate(accumulate(entry.movement for entry in entries)):
            if entries[position].movement > 0:
                self._reaching[held].append(position)

    def last_sale_before(self, report: Entry) -> int:
        count = bisect_left(self._sales, bisect_left(self._dates, report.day))
        return self._sales[count - 1] if count else -1

    def place(self, report: Entry, *, thoroughly: bool) -> int:
        """The position where the holding had the report's quantity, or else the report's date."""
        begun = bisect_right(self._dates, report.day)
        while begun and _typed_after(self._entries[begun - 1], report):
            begun -= 1
        same_size = self._reaching[report.quantity]
        if count := bisect_left(same_size, begun):
            return same_size[count - 1]
        arrived = begun - 1
        while arrived >= 0 and self._days.arrival(self._entries[arrived]) > report.day:
            arrived -= 1
        return self._beyond_its_date(report, same_size, arrived) if thoroughly else arrived

    def _beyond_its_date(self, report: Entry, same_size: Sequence[int], arrived: int) -> int:
        """The report's position, allowing for entries that it counts but are dated later."""
        entries = self._entries
        undated = [n for n, e in enumerate(entries) if e.undated and e.change < report.change]
        for position in same_size[:1]:
            if position in undated or not any(
                entry.is_trade for entry in entries[arrived + 1 : position + 1]
            ):
                return position
        if old := [n for n in undated if entries[n].credited == LONG_AGO]:
            return max(arrived, old[-1])
        return arrived if arrived >= 0 else max(undated, default=-1)


def _typed_after(entry: Entry, report: Entry) -> bool:
    return entry.source == "typed" and entry.day == report.day and entry.change > report.change
