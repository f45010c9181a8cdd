"""What an account's imported files say, once repeats and replaced files are set aside."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby

from portfolio.entries import Entry, Source

_UNDATED: tuple[Source, ...] = ("values", "shares", "wacc")


def _fact(entry: Entry) -> Entry:
    return replace(entry, change=0)


def in_effect(entries: Iterable[Entry], source: Source) -> list[Entry]:
    """An undated export replaces the one before. Dated ones overlap, and each row counts once."""
    files: defaultdict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.source == source:
            files[entry.change].append(entry)
    if source in _UNDATED:
        return files[max(files, default=0)]
    if source == "typed":
        return [entry for file in files.values() for entry in file]
    rows: Counter[Entry] = Counter()
    for file in files.values():
        rows |= Counter(map(_fact, file))  # two equal fills in one file are two fills
    return sorted(rows.elements(), key=lambda e: (e.day, e.kind, e.quantity, e.price or 0))


def adds_nothing(file: Sequence[Entry], entries: Sequence[Entry]) -> bool:
    known = Counter(map(_fact, in_effect(entries, file[0].source)))
    offered = Counter(map(_fact, file))
    return offered == known if file[0].source in _UNDATED else offered <= known


@dataclass(frozen=True)
class HistoryDay:
    rows: list[Entry]
    before: Decimal
    after: Decimal


def history_days(rows: Sequence[Entry]) -> list[HistoryDay]:
    """One symbol's. A day's rows may be in any order, so its ends are found from their balances."""
    days: list[HistoryDay] = []
    for _, grouped in groupby(sorted(rows, key=lambda row: row.day), key=lambda row: row.day):
        same_day = list(grouped)
        afters = Counter(row.balance or Decimal(0) for row in same_day)
        befores = Counter((row.balance or 0) - row.movement for row in same_day)
        expected = days[-1].after if days and days[-1].after in befores else min(befores)
        before = max(min(befores - afters, default=expected), Decimal(0))
        days.append(HistoryDay(same_day, before, before + sum(row.movement for row in same_day)))
    return days
