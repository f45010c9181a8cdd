"""Several trades that are recorded as one change: which are new, and what they would do."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from portfolio.books import Reference
from portfolio.cautions import possible_repeats
from portfolio.entries import FROM_A_TEXT, Entry, LedgerWarning
from portfolio.previews import Change
from portfolio.reconciliation.matching import Days, not_among, whole_orders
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
    possible_repeats: list[LedgerWarning]


def of_batch(
    rows: Sequence[Row], reference: Reference, symbols: Collection[str], groups: list[list[Entry]]
) -> BatchPreview:
    entries = entries_that_count(rows)
    typed = [entry for entry in entries if entry.source == "typed" and entry.is_trade]
    fills = [fill for evidence in evidence_in(entries) for fill in evidence.fills]
    new = _new_trades(groups, typed, fills)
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
        possible_repeats=possible_repeats(added, typed, Days(reference.board.calendar)),
    )


def _new_trades(
    groups: list[list[Entry]], typed: Sequence[Entry], fills: Sequence[Entry]
) -> list[list[Entry]]:
    """A typed trade or a fill stands for one text's trade, and not for each equal one."""
    pasted = [entry for entry in typed if entry.is_from_a_text]
    by_hand = [entry for entry in typed if not entry.is_from_a_text]
    matched: list[Entry] = []
    new = []
    for group in groups:
        if not group[0].is_from_a_text:
            by_hand += group
            new.append(group)
            continue
        unseen = _not_pasted(group, pasted)
        # Those that earlier texts matched go first, so that they use up what they matched.
        left = set(map(id, not_among(not_among([*matched, *unseen], fills), by_hand)))
        new.append([entry for entry in unseen if id(entry) in left])
        matched += [entry for entry in unseen if id(entry) not in left]
        pasted += unseen
    return new


def _not_pasted(text: list[Entry], pasted: Sequence[Entry]) -> list[Entry]:
    """Equal trades in the texts of two brokers are two trades.

    One broker may list an order's fills in one text, and give their sum in another.
    """
    broker = text[0].reference
    known = [entry for entry in pasted if len({entry.reference, broker} - {FROM_A_TEXT}) < 2]
    orders = {(_terms(entry), entry.quantity) for entry in (*known, *whole_orders(known))}
    repeated = {_terms(e) for e in whole_orders(text) if (_terms(e), e.quantity) in orders}
    left = Counter((_terms(entry), entry.quantity) for entry in known)
    unseen = []
    for entry in text:
        terms = _terms(entry)
        left[terms, entry.quantity] -= 1
        if left[terms, entry.quantity] < 0 and terms not in repeated:
            unseen.append(entry)
    return unseen


def _terms(entry: Entry) -> tuple[object, ...]:
    return entry.symbol, entry.kind, entry.day, entry.price
