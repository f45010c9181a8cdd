"""All that happened to one security in one account."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import accumulate, groupby

from portfolio.entries import LONG_AGO, Entry, Kind, LedgerWarning


def total(entries: Iterable[Entry]) -> Decimal:
    return sum((entry.movement for entry in entries), Decimal(0))


@dataclass
class Timeline:
    """One security's reconciled entries in order, with warnings where the records disagree."""

    symbol: str
    entries: list[Entry] = field(default_factory=list)
    """In order, and never taking out more than is there."""
    warnings: list[LedgerWarning] = field(default_factory=list)
    shortfall: Decimal = Decimal(0)
    """Units that had to be supposed, because more were sold than any source accounts for."""
    stated_on: date = LONG_AGO
    """The last day for which the depository vouches for the quantity."""
    unexplained: Decimal | None = None
    """What a list of holdings has beyond the other records. None if no list counts."""
    unexplained_since: date = LONG_AGO
    """The day of the first list that had those units."""
    told_on: date = LONG_AGO
    """The day on which the user stated the whole holding, unless a later file overrules that."""
    told_extra: Decimal = Decimal(0)
    """What that statement has beyond the other records."""

    def held_on(self, day: date) -> Decimal:
        """The units held at the end of the day."""
        return total(entry for entry in self.entries if entry.day <= day)

    def units(self, *kinds: Kind) -> Decimal:
        return sum((entry.quantity for entry in self.entries if entry.kind in kinds), Decimal(0))

    def warn(self, code: str, first: Decimal, second: Decimal | date) -> None:
        self.warnings.append(LedgerWarning(code, self.symbol, first, second))

    def correct(self, day: date, difference: Decimal) -> None:
        if difference:
            kind: Kind = "added" if difference > 0 else "removed"
            self.entries.insert(0, Entry(self.symbol, kind, day, abs(difference), credited=day))

    def put_in_order(self) -> None:
        """Shares cannot be sold on the day they are bought, so sales come first if they can."""
        in_order = sorted(self.entries, key=lambda entry: entry.day)
        by_day = [list(day) for _, day in groupby(in_order, key=lambda entry: entry.day)]
        self.shortfall = held = -min(accumulate(map(total, by_day), initial=Decimal(0)))
        self.entries = []
        self.correct(LONG_AGO, held)
        for entries in by_day:
            sales = [entry for entry in entries if entry.movement < 0]
            others = [entry for entry in entries if entry.movement >= 0]
            self.entries += [*sales, *others] if held + total(sales) >= 0 else [*others, *sales]
            held += total(entries)
