"""Makes one story for each security out of sources that overlap, and that are each partial.

Quantities come from the portfolio file, or else the history's balances. Prices come from the trade
book, or else from what was typed. The WACC report overrules any cost worked out before it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import accumulate, groupby

from portfolio.entries import LONG_AGO, Doubt, Entry, Kind, Source
from portfolio.matching import Days, match
from portfolio.statements import history_days, in_effect

_SOURCES: tuple[Source, ...] = ("typed", "trades", "history", "values", "shares", "wacc")


@dataclass
class Story:
    symbol: str
    entries: list[Entry] = field(default_factory=list)
    """In order, and never taking out more than is there."""
    doubts: list[Doubt] = field(default_factory=list)
    shortfall: Decimal = Decimal(0)
    """Units that had to be supposed, because more were sold than any source accounts for."""
    stated_on: date = LONG_AGO
    """The last day for which the depository vouches for the quantity."""


def reconcile(entries: Sequence[Entry], days: Days) -> dict[str, Story]:
    """`entries` are one account's."""
    by_symbol: defaultdict[str, defaultdict[Source, list[Entry]]] = defaultdict(
        lambda: defaultdict(list)
    )
    files = {source: in_effect(entries, source) for source in _SOURCES}
    for source, rows in files.items():
        for row in rows:
            by_symbol[row.symbol][source].append(row)
    # Of the two lists of holdings the later counts, and on the same day the one with values.
    lists = sorted(
        (rows[0] for rows in (files["shares"], files["values"]) if rows), key=lambda row: row.day
    )
    stories = {}
    for symbol, sources in sorted(by_symbol.items()):
        story = stories[symbol] = Story(symbol)
        typed = sources["typed"]
        story.entries = [*sources["trades"], *_not_also_in(sources["trades"], typed, days)]
        _follow_history(story, sources["history"], days)
        stated = [_stated(file, symbol, sources[file.source]) for file in lists]
        if stated and stated[-1].kind == "holding":
            _agree_with(story, stated, days)
        _put_in_order(story)
        for report in sorted(sources["wacc"], key=lambda row: row.day)[-1:]:
            _take_cost_from(story, report, days)
    return stories


def _not_also_in(fills: Sequence[Entry], typed: Sequence[Entry], days: Days) -> list[Entry]:
    found, unmatched_fills = match(typed, fills, days.same_trade)
    unmatched = [entry for entry, group in zip(typed, found, strict=True) if not group]
    return match(unmatched_fills, unmatched, days.same_trade)[1]  # one fill, typed in parts


def _stated(file: Entry, symbol: str, rows: Sequence[Entry]) -> Entry:
    """What a list of holdings says of a symbol. To leave it out is to say that none is held."""
    return rows[0] if rows else replace(file, symbol=symbol, kind="holding", quantity=Decimal(0))


def _total(entries: Iterable[Entry]) -> Decimal:
    return sum((entry.movement for entry in entries), Decimal(0))


def _correct(story: Story, day: date, difference: Decimal) -> None:
    if difference:
        kind: Kind = "added" if difference > 0 else "removed"
        story.entries.insert(0, Entry(story.symbol, kind, day, abs(difference), credited=day))


def _follow_history(story: Story, rows: Sequence[Entry], days: Days) -> None:
    """The history says what moved. Other records only lend it their prices and trade dates."""
    if not rows:
        return
    first, last = min(row.day for row in rows), max(row.day for row in rows)
    found, unmatched = match(rows, story.entries, days.leading_to)
    story.stated_on, story.entries = last, []
    unpriced: dict[str, date] = {}
    for row, group in zip(rows, found, strict=True):
        story.entries += [
            replace(e, credited=row.day, reference=row.reference) for e in group or [row]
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
            story.doubts.append(Doubt("not_in_history", story.symbol, entry.quantity, entry.day))
            continue
        story.entries.append(entry)

    held = _total(earlier)
    begins = min(entry.day for entry in story.entries if entry.credited)
    for position, day in enumerate(history_days(rows)):
        if day.before != held and (position or earlier):
            story.doubts.append(Doubt("history_differs", story.symbol, day.before, held))
        when = day.rows[0].day if position else begins if day.before < held else LONG_AGO
        _correct(story, when, day.before - held)
        held = day.after


def _agree_with(story: Story, stated: Sequence[Entry], days: Days) -> None:
    *older, holding = stated
    for other in older:
        if (
            other.day == holding.day
            and other.kind == "holding"
            and other.quantity != holding.quantity
        ):
            story.doubts.append(
                Doubt("lists_differ", story.symbol, holding.quantity, other.quantity)
            )
    if story.stated_on > holding.day:
        return
    known = [entry for entry in story.entries if entry.day <= holding.day]
    settled = [entry for entry in known if days.arrival(entry) <= holding.day]
    # People type old trades with no date, so one that was typed before the upload is in the file.
    covered = [
        entry
        for entry in known
        if days.arrival(entry) <= holding.day
        or (entry.source == "typed" and entry.change < holding.change)
    ]
    history_ends, story.stated_on = story.stated_on, holding.day
    if holding.quantity not in map(_total, (known, settled, covered)):
        difference = holding.quantity - _total(covered)
        if any(entry.movement for entry in covered):
            story.doubts.append(
                Doubt("portfolio_differs", story.symbol, holding.quantity, _total(covered))
            )
        _correct(story, history_ends if difference > 0 else holding.day, difference)


def _put_in_order(story: Story) -> None:
    """Shares cannot be sold on the day they are bought, so a day's sales come first if they can."""
    by_day = [
        list(day) for _, day in groupby(sorted(story.entries, key=lambda e: e.day), lambda e: e.day)
    ]
    story.shortfall = held = -min(accumulate(map(_total, by_day), initial=Decimal(0)))
    story.entries = []
    _correct(story, LONG_AGO, held)
    for entries in by_day:
        sales = [entry for entry in entries if entry.movement < 0]
        others = [entry for entry in entries if entry.movement >= 0]
        story.entries += [*sales, *others] if held + _total(sales) >= 0 else [*others, *sales]
        held += _total(entries)


def _take_cost_from(story: Story, report: Entry, days: Days) -> None:
    """Places the report where the holding was the size that it says, or else at its date."""
    held = list(accumulate(entry.movement for entry in story.entries))
    begun = [n for n, entry in enumerate(story.entries) if entry.day <= report.day]
    same_size = [n for n in begun if held[n] == report.quantity and story.entries[n].movement > 0]
    arrived = [n for n in begun if days.arrival(story.entries[n]) <= report.day]
    for position in (same_size or arrived)[-1:]:
        story.entries.insert(position + 1, report)
