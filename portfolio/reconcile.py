"""Makes one story for each security out of sources that overlap, and that are each partial.

Quantities come from the list of holdings, or else the history's balances. Prices come from the
trade book, or else from what was typed. The WACC report overrules any cost worked out before it.
"""

from collections.abc import Sequence

from portfolio.entries import Entry
from portfolio.history import follow_history
from portfolio.lists import agree_with
from portfolio.matching import Days, match
from portfolio.statements import Evidence, evidence_in
from portfolio.story import Story
from portfolio.undated import date_allotments, tell_once
from portfolio.wacc_reports import take_costs_from


def reconcile(entries: Sequence[Entry], days: Days) -> dict[str, Story]:
    """`entries` are one account's."""
    return {evidence.symbol: _story(evidence, days) for evidence in evidence_in(entries)}


def _story(evidence: Evidence, days: Days) -> Story:
    def tell(typed: Sequence[Entry]) -> Story:
        story = Story(evidence.symbol, _with_fills(typed, evidence.fills, days))
        follow_history(story, evidence.history, days)
        if evidence.stated:
            agree_with(story, evidence.stated, evidence.first_statement, days)
        return story

    typed = date_allotments(evidence.typed, evidence.history)
    story = tell_once(typed, _loose(typed, evidence, days), tell)
    story.put_in_order()
    if evidence.unread_on and (held := story.held_on(evidence.unread_on)):
        story.doubt("row_unread", held, evidence.unread_on)
    if evidence.report or evidence.replaced_reports:
        take_costs_from(story, evidence.replaced_reports, evidence.report, days)
    return story


def _with_fills(typed: Sequence[Entry], fills: Sequence[Entry], days: Days) -> list[Entry]:
    """The trade book's fills, and whatever was typed that is not among them."""
    found, unmatched_fills = match(typed, fills, days.same_trade)
    unmatched = [entry for entry, group in zip(typed, found, strict=True) if not group]
    return [*fills, *match(unmatched_fills, unmatched, days.same_trade)[1]]  # typed in parts


def _loose(typed: Sequence[Entry], evidence: Evidence, days: Days) -> list[Entry]:
    """What was typed with no date before any file came, and may repeat the files' older rows."""
    rows = [*evidence.fills, *evidence.history]
    if not rows or not any(e.undated and e.change < evidence.first_file for e in typed):
        return []
    begins = min(row.day for row in rows)
    _, unmatched = match(
        evidence.history, _with_fills(typed, evidence.fills, days), days.leading_to
    )
    return [
        entry
        for entry in sorted(unmatched, key=lambda entry: entry.change)
        if entry.undated
        and entry.change < evidence.first_file
        and entry.day >= begins
        and entry.kind in ("buy", "sell", "ipo", "bonus", "rights")
    ]
