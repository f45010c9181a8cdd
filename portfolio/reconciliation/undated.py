"""Entries typed with no date, which the imported files may hold under their true one.

People type what they already own as if they had bought it today, and import afterwards.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import accumulate
from typing import TypeAlias

from portfolio.entries import LONG_AGO, Entry
from portfolio.reconciliation.timeline import Timeline, total

TimelineBuilder: TypeAlias = Callable[[Sequence[Entry]], Timeline]
"""Gives the timeline of these typed entries and the account's files."""

_NOT_VOUCHED_FOR = {"not_settled", "not_in_history"}


def build_without_repeats(
    typed: Sequence[Entry], loose: Sequence[Entry], build: TimelineBuilder
) -> Timeline:
    """Builds the timeline, leaving out the typed entries that the files already have.

    `loose` are those typed with no date before any file came, that match no row of their day.
    """
    whole = build(typed)
    if not loose or (
        whole.unexplained == 0 and _NOT_VOUCHED_FOR.isdisjoint(d.code for d in whole.warnings)
    ):
        return whole
    firm, last = _without(typed, loose), loose[-1]
    bare = build(firm)
    held = bare.held_on(last.day)
    already_typed = total(e for e in firm if e.day <= last.day and e.change < last.change)
    totals = accumulate((entry.movement for entry in loose), initial=already_typed)
    fitting = [count for count, units in enumerate(totals) if units == held]
    if not fitting and bare.stated_on == LONG_AGO:  # a trade book alone claims no balance
        whole.warn("beside_trade_book", abs(total(loose)), last.day)
        return whole

    repeated = loose[: max(fitting, default=len(loose))]
    unpriced = [e for e in bare.entries if e.source == "history" and e.day <= last.day]
    timeline = build([*_without(typed, repeated), *_redated(repeated, unpriced)])
    for entry in repeated:
        timeline.warn("already_in_files", entry.quantity, entry.day)
    if repeated and total(repeated) == held and all(e.price and e.movement > 0 for e in repeated):
        timeline.entries.append(_as_cost(repeated))
    return timeline


def date_allotments(typed: Sequence[Entry], history: Sequence[Entry]) -> list[Entry]:
    """Nobody is allotted one IPO twice, so whenever it is typed it is the one in the history."""
    allotted = {row.quantity: row.day for row in history if row.kind == "ipo"}
    return [
        replace(entry, day=min(entry.day, allotted[entry.quantity]), undated=False)
        if entry.undated and entry.kind == "ipo" and entry.quantity in allotted
        else entry
        for entry in typed
    ]


def _without(entries: Sequence[Entry], unwanted: Sequence[Entry]) -> list[Entry]:
    identities = set(map(id, unwanted))
    return [entry for entry in entries if id(entry) not in identities]


def _redated(entries: Sequence[Entry], history: Sequence[Entry]) -> list[Entry]:
    """Gives an entry that matches a history row that row's date, so its price is used."""
    rows: defaultdict[tuple[str, Decimal], list[Entry]] = defaultdict(list)
    for row in history:
        rows[row.kind, row.quantity].append(row)
    return [
        replace(entry, day=same.pop().day, undated=False)
        for entry in reversed(entries)
        if (same := rows[entry.kind, entry.quantity])
    ]


def _as_cost(purchases: Sequence[Entry]) -> Entry:
    """What the user said that the whole holding cost, for when no file knows."""
    units, last = total(purchases), purchases[-1]
    paid = sum(entry.quantity * (entry.price or 0) for entry in purchases)
    eve = last.day - timedelta(days=1)  # ahead of whatever was really traded on the day
    return Entry(last.symbol, "wacc", eve, units, round(paid / units, 4))
