"""Several trades that are recorded as one change: which are new, and what they would do."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from portfolio.books import Reference
from portfolio.entries import FROM_A_TEXT, Entry, LedgerWarning
from portfolio.previews import Change
from portfolio.reconciliation.matching import not_among
from portfolio.reconciliation.statements import evidence_in
from portfolio.rows import Row, entries_that_count


@dataclass(frozen=True)
class BatchPreview:
    """What a batch of trades would do to one account."""

    new: list[list[Entry]]
    """For each text or typed line, its trades that the account does not have yet."""
    oversold: tuple[str, Decimal] | None
    held: dict[str, tuple[Decimal, Decimal | None]]
    """Each security's units and WACC afterwards."""
    warnings: list[LedgerWarning]


def of_batch(
    rows: Sequence[Row], reference: Reference, symbols: Collection[str], groups: list[list[Entry]]
) -> BatchPreview:
    entries = entries_that_count(rows)
    typed = [entry for entry in entries if entry.source == "typed" and entry.is_trade]
    fills = [fill for evidence in evidence_in(entries) for fill in evidence.fills]
    new: list[list[Entry]] = []
    for group in groups:
        earlier = [entry for each in new for entry in each]
        new.append(_new_in(group, [*typed, *earlier], fills) if group[0].is_from_a_text else group)
    added = [entry for group in new for entry in group]
    account = groups[0][0].account
    before, after = (reference.book(account, e, symbols) for e in (entries, [*entries, *added]))
    change = Change(before, after, added)
    contradicted = (
        (sale.symbol, sale.quantity)
        for sale in added
        if sale.movement < 0 and change.contradicts_the_list(sale)
    )
    touched = dict.fromkeys(entry.symbol for entry in added)
    return BatchPreview(
        new=new,
        oversold=change.oversold() or next(contradicted, None),
        held={symbol: (after.held(symbol), after.positions[symbol].wacc) for symbol in touched},
        warnings=change.new_warnings(),
    )


def _new_in(text: list[Entry], typed: Sequence[Entry], fills: Sequence[Entry]) -> list[Entry]:
    """Equal trades in the texts of two brokers are two trades."""
    broker = text[0].reference
    pasted = Counter(
        _terms(entry)
        for entry in typed
        if entry.is_from_a_text and len({entry.reference, broker} - {FROM_A_TEXT}) < 2
    )
    unseen = []
    for entry in text:
        pasted[_terms(entry)] -= 1
        unseen += [entry] if pasted[_terms(entry)] < 0 else []
    by_hand = [entry for entry in typed if not entry.is_from_a_text]
    return not_among(not_among(unseen, fills), by_hand)


def _terms(entry: Entry) -> tuple[object, ...]:
    return entry.symbol, entry.kind, entry.day, entry.quantity, entry.price
