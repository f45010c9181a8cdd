"""What a change would do to an account, worked out before anything is written.

These are pure functions with small results, so that a long ledger can go to another process.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from portfolio.books import Book, Reference, gathered
from portfolio.cautions import cautions, possible_repeats
from portfolio.entries import Entry, LedgerWarning, Source
from portfolio.imports.lines import parse_lines
from portfolio.reconciliation.matching import Days
from portfolio.reconciliation.statements import adds_nothing
from portfolio.rows import Edit, Row, edit_for, entries_that_count, without


@dataclass(frozen=True)
class Change:
    """An account as it is, and as it would be."""

    before: Book
    after: Book
    added: list[Entry]

    def oversold(self) -> tuple[str, Decimal] | None:
        """A symbol of which more would leave the account than it has, and by how many units."""
        for symbol in self.after.timelines:
            if (excess := self.after.shortfall(symbol) - self.before.shortfall(symbol)) > 0:
                return symbol, excess
        return None

    def lacking(self, sale: Entry) -> Decimal:
        """How many of the units that it takes out were not there on its day.

        A later file's balance would be met by supposing more, so the shortfall alone cannot tell.
        """
        before, after = self.before.timeline(sale.symbol), self.after.timeline(sale.symbol)
        excess = after.shortfall - before.shortfall
        passed_over = [sum(d.code == "not_in_history" for d in s.warnings) for s in (before, after)]
        if after.units(sale.kind) == before.units(sale.kind) and passed_over[1] <= passed_over[0]:
            return max(excess, Decimal(0))  # a file has this very sale
        return max(excess, sale.quantity - before.held_on(sale.day), Decimal(0))

    def contradicts_the_list(self, sale: Entry) -> bool:
        """Whether a later holdings export still has the units that this sale takes out.

        That is, the records explained all of its units before the sale, and would not after it.
        """
        before, after = self.before.timeline(sale.symbol), self.after.timeline(sale.symbol)
        return before.unexplained is not None and before.unexplained <= 0 < (after.unexplained or 0)

    def new_warnings(self) -> list[LedgerWarning]:
        known = set(self.before.warnings)
        return [warning for warning in self.after.warnings if warning not in known]


@dataclass(frozen=True)
class TypedPreview:
    """What a typed entry would do. A merger is two entries, and the first takes units out."""

    lacking: Decimal
    still_listed_on: date | None
    """The day of a later list that still has the units that would leave."""
    held: Decimal
    wacc: Decimal | None
    warnings: list[LedgerWarning]


def of_typed(
    rows: Sequence[Row], reference: Reference, symbols: Collection[str], added: list[Entry]
) -> TypedPreview:
    first, last, entries = added[0], added[-1], entries_that_count(rows)
    books = (reference.book(first.account, e, symbols) for e in (entries, [*entries, *added]))
    change, leaves = Change(next(books), next(books), added), first.movement < 0
    before, after = change.before.timeline(first.symbol), change.after.timeline(first.symbol)
    par = change.after.positions[first.symbol].par
    days = Days(reference.board.calendar)
    odd = [*cautions(first, before, after, days, par), *possible_repeats(added, entries, days)]
    return TypedPreview(
        lacking=change.lacking(first) if leaves else Decimal(0),
        still_listed_on=before.stated_on if leaves and change.contradicts_the_list(first) else None,
        held=change.after.held(last.symbol),
        wacc=change.after.positions[last.symbol].wacc,
        warnings=[*odd, *change.new_warnings()],
    )


def oversold_without(
    rows: Sequence[Row],
    reference: Reference,
    account: str,
    symbols: Collection[str] | None,
    number: int,
) -> tuple[str, Decimal] | None:
    """What undoing that change would leave oversold, and by how many units."""
    before, after = (
        reference.book(account, entries_that_count(some), symbols)
        for some in (rows, [*without(rows, number)])
    )
    return Change(before, after, []).oversold()


class Difference(NamedTuple):
    """A holding whose units or WACC a file would change."""

    symbol: str
    before: Decimal
    after: Decimal
    wacc: Decimal | None


@dataclass(frozen=True)
class FilePreview:
    """What importing a file would change."""

    edit: Edit
    differences: list[Difference]
    warnings: list[LedgerWarning]


def of_file(
    rows: Sequence[Row],
    reference: Reference,
    lines: Sequence[object],
    source: Source,
    account: str,
    number: int,
) -> FilePreview | None:
    """Previews an import. None if the account already has everything in the file.

    Raises ValidationError for a line that is not a `Line`.
    """
    entries = entries_that_count(rows)
    file = [Entry(*line, source=source, account=account) for line in parse_lines(lines)]
    if adds_nothing(file, entries):
        return None
    before = reference.book(account, entries)
    after = reference.book(account, [*entries, *(replace(e, change=number) for e in file)])
    differences = []
    for symbol in sorted({*before.positions, *after.positions}):
        old, new = (p.wacc if (p := b.positions.get(symbol)) else None for b in (before, after))
        if before.held(symbol) != after.held(symbol) or old != new:
            differences.append(Difference(symbol, before.held(symbol), after.held(symbol), new))
    return FilePreview(edit_for(file, number, rows), differences, gathered(after.warnings))
