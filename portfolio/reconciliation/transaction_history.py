"""Adjusts a timeline to match the transaction history, which has quantities but no prices."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import groupby

from portfolio.entries import LONG_AGO, Entry
from portfolio.reconciliation.matching import Days, match
from portfolio.reconciliation.timeline import Timeline, total


def follow_history(timeline: Timeline, rows: Sequence[Entry], days: Days) -> None:
    """Takes the movements from the history, and prices and trade dates from other records."""
    if not rows:
        return
    first, last = min(row.day for row in rows), max(row.day for row in rows)
    found, unmatched = match(rows, timeline.entries, days.leading_to)
    timeline.stated_on, timeline.entries = last, []
    unpriced: dict[str, date] = {}
    for row, group in zip(rows, found, strict=True):
        timeline.entries += [
            replace(e, credited=row.day, reference=row.reference, undated=False)
            for e in group or [row]
        ]
        if not group:
            unpriced[row.kind] = max(row.day, unpriced.get(row.kind, LONG_AGO))

    earlier = []
    for entry in unmatched:
        if entry.movement and days.arrival(entry) < first:
            earlier.append(entry)
        elif entry.movement and (
            days.arrival(entry) <= last or entry.day <= unpriced.get(entry.kind, LONG_AGO)
        ):
            timeline.warn("not_in_history", entry.quantity, entry.day)
            continue
        timeline.entries.append(entry)

    held = total(earlier)
    begins = min(entry.day for entry in timeline.entries if entry.credited)
    for position, day in enumerate(_days_of(rows)):
        # Records that sell more than they buy began in mid-life, and so claim no balance.
        if day.before != held and held >= 0 and (position or earlier):
            timeline.warn("history_differs", day.before, held)
        when = day.day if position else begins if day.before < held else LONG_AGO
        timeline.correct(when, day.before - held)
        held = day.after


@dataclass(frozen=True)
class _Day:
    day: date
    before: Decimal
    after: Decimal


def _days_of(rows: Sequence[Entry]) -> list[_Day]:
    """A day's rows may be in any order, so its ends are found from their balances."""
    days: list[_Day] = []
    for day, grouped in groupby(sorted(rows, key=lambda row: row.day), key=lambda row: row.day):
        same_day = list(grouped)
        afters = Counter(row.balance or Decimal(0) for row in same_day)
        befores = Counter((row.balance or 0) - row.movement for row in same_day)
        expected = days[-1].after if days and days[-1].after in befores else min(befores)
        before = max(min(befores - afters, default=expected), Decimal(0))
        days.append(_Day(day, before, before + total(same_day)))
    return days
