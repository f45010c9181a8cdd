"""Adjusts a security's timeline so that it ends at the quantity in the holdings export.

The latest list decides. Earlier ones only help to tell whether a recent trade is in it yet.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import accumulate

from portfolio.entries import LONG_AGO, Entry
from portfolio.reconciliation.matching import Days
from portfolio.reconciliation.timeline import Timeline, total


@dataclass(frozen=True)
class _Reading:
    """One holdings export, compared with the other records."""

    inside: list[Entry]
    """The recent entries that it includes."""
    outside: list[Entry]
    gap: Decimal
    """Its units that no record explains."""
    since: date
    disputed: Decimal | None
    """What the other records give, if they claim to know and they differ."""


def agree_with(
    timeline: Timeline, stated: Sequence[Entry], first_statement: int, days: Days
) -> None:
    """Adjusts the timeline to the holdings exports. `stated` is what each says, oldest first.

    `first_statement` is the change by which the depository's quantity first became known.
    """
    holding = stated[-1]
    rivals = [row for row in stated if row.day == holding.day and row.source != holding.source]
    if rivals and rivals[-1].quantity != holding.quantity:
        timeline.warn("lists_differ", holding.quantity, rivals[-1].quantity)
    if timeline.stated_on > holding.day:
        return

    reading, older = _Reading([], [], Decimal(0), LONG_AGO, None), set()
    for row in stated:
        reading = _read(timeline.entries, row, reading, first_statement, days)
        older |= {
            id(entry)
            for entry in reading.inside
            if entry.undated and (entry.change < first_statement or entry.change > row.change)
        }
    _say_what_is_unsure(timeline, holding, reading)

    newer = set(map(id, reading.outside))
    for position, entry in enumerate(timeline.entries):
        if id(entry) in newer:
            timeline.entries[position] = replace(entry, undated=False)
        elif id(entry) in older and entry.movement > 0:
            timeline.entries[position] = replace(entry, credited=LONG_AGO)
    timeline.correct(timeline.stated_on if reading.gap > 0 else holding.day, reading.gap)
    timeline.stated_on = holding.day
    timeline.unexplained, timeline.unexplained_since = reading.gap, reading.since


def _say_what_is_unsure(timeline: Timeline, holding: Entry, reading: _Reading) -> None:
    if reading.disputed is not None:
        timeline.warn("portfolio_differs", holding.quantity, reading.disputed)
    for entry in reading.outside:
        if entry.source == "typed" and entry.change < holding.change:
            timeline.warn("not_settled", entry.quantity, entry.day)
    for entry in reading.inside:
        if entry.undated and entry.change > holding.change:
            timeline.warn("already_in_files", entry.quantity, entry.day)


def _read(
    entries: Sequence[Entry], row: Entry, last: _Reading, first_statement: int, days: Days
) -> _Reading:
    def likely_in(entry: Entry) -> bool:
        if entry.undated and entry.change > row.change:
            return False
        # People type what they already hold, with no date, before they think of importing.
        return days.arrival(entry) <= row.day or (entry.undated and entry.change < first_statement)

    settled, recent, later = _split(entries, row, days)
    recent.sort(key=lambda entry: (not likely_in(entry), entry.day, entry.change))
    totals = list(accumulate((entry.movement for entry in recent), initial=total(settled)))
    likely = sum(map(likely_in, recent))
    # So many of the recent ones are in it as make it agree with the last list, or with the records.
    fitting = (
        count
        for gap in (last.gap, 0)
        for count in (likely, *reversed(range(len(totals))))
        if totals[count] + gap == row.quantity
    )
    count = next(fitting, likely)
    gap, recorded = row.quantity - totals[count], totals[count]
    inside, outside = recent[:count], recent[count:] + later
    if gap == last.gap:
        disputed = None if last.disputed is None or recorded < 0 else recorded
        return _Reading(inside, outside, gap, last.since, disputed)
    expected = recorded + (last.gap if last.disputed is None else 0)
    # Records that sell more than they buy began in mid-life, and so claim no balance.
    claimed = gap and (settled or inside) and expected >= 0
    return _Reading(inside, outside, gap, row.day, expected if claimed else None)


def _split(
    entries: Sequence[Entry], row: Entry, days: Days
) -> tuple[list[Entry], list[Entry], list[Entry]]:
    """Splits the movements up to an export's day: surely in it, perhaps in it, surely not."""
    settled: list[Entry] = []
    recent: list[Entry] = []
    later: list[Entry] = []
    for entry in entries:
        if not entry.movement or entry.day > row.day:
            continue
        if entry.credited:
            (settled if entry.credited <= row.day else later).append(entry)
        elif days.same_trade(entry)[1] < row.day:
            settled.append(entry)
        else:
            recent.append(entry)

    def is_news(entry: Entry) -> bool:
        if entry.undated and entry.change > row.change:
            # A bonus or an IPO may be typed to explain the list. A bonus cannot be all of it.
            return entry.is_trade or not (settled or entry.kind == "ipo")
        return entry.is_trade and entry.day == row.day and not entry.undated

    return settled, [e for e in recent if not is_news(e)], later + [e for e in recent if is_news(e)]
