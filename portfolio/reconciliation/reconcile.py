"""Makes one timeline for each security out of sources that overlap, and that are each partial.

Quantities come from the list of holdings, or else the history's balances. Prices come from the
trade book, or else from what was typed. The WACC report overrules any cost worked out before it.
"""

from collections.abc import Sequence
from dataclasses import replace

from portfolio.entries import Entry
from portfolio.reconciliation.fund_units import paired_with_history
from portfolio.reconciliation.holdings_export import agree_with
from portfolio.reconciliation.matching import Days, match, not_among
from portfolio.reconciliation.opening import open_with
from portfolio.reconciliation.statements import Evidence, evidence_in
from portfolio.reconciliation.timeline import Timeline
from portfolio.reconciliation.transaction_history import follow_history
from portfolio.reconciliation.undated import build_without_repeats, date_allotments
from portfolio.reconciliation.wacc_reports import take_costs_from


def reconcile(entries: Sequence[Entry], days: Days) -> dict[str, Timeline]:
    """Builds each security's timeline from the entries of one account."""
    return {evidence.symbol: _timeline(evidence, days) for evidence in evidence_in(entries)}


def _timeline(evidence: Evidence, days: Days) -> Timeline:
    own, history = paired_with_history(evidence.typed, evidence.history, days)
    evidence = replace(evidence, typed=list(own), history=list(history))

    def build(typed: Sequence[Entry]) -> Timeline:
        timeline = Timeline(evidence.symbol, _with_fills(typed, evidence.fills, days))
        follow_history(timeline, evidence.history, days)
        if evidence.stated:
            agree_with(timeline, evidence.stated, evidence.first_statement, days)
        return timeline

    typed = date_allotments(evidence.typed, evidence.history)
    timeline = build_without_repeats(typed, _loose(typed, evidence, days), build)
    if evidence.opening:
        open_with(timeline, evidence.opening, evidence)
    timeline.put_in_order()
    if evidence.unread_on and (held := timeline.held_on(evidence.unread_on)):
        timeline.warn("row_unread", held, evidence.unread_on)
    if evidence.report or evidence.replaced_reports:
        take_costs_from(timeline, evidence.replaced_reports, evidence.report, days)
    return timeline


def _with_fills(typed: Sequence[Entry], fills: Sequence[Entry], days: Days) -> list[Entry]:
    """The trade book's fills, and whatever was typed that is not among them."""
    pasted = not_among([entry for entry in typed if entry.is_from_a_text], fills)
    typed = [entry for entry in typed if not entry.is_from_a_text]
    found, unmatched_fills = match(typed, fills, days.same_trade)
    unmatched = [entry for entry, group in zip(typed, found, strict=True) if not group]
    _, by_hand = match(unmatched_fills, unmatched, days.same_trade)  # typed in parts
    return [*fills, *pasted, *by_hand]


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
