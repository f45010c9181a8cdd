"""Dated exports overlap. This counts each of their rows once, however many files have it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

from portfolio.entries import Entry

Files: TypeAlias = Sequence[Sequence[Entry]]
"""In the order of their upload."""

SPREADSHEET_DIGITS = 15
"""A spreadsheet keeps this many digits of a number, and a trade id has one more."""


def fills_once(files: Files) -> list[Entry]:
    """Two fills are one if their trade ids are the same, and two if they differ.

    A fill with no id, or with one that may have been rounded, is any equal fill of another file.
    """
    by_id: dict[tuple[str, str, str], set[Entry]] = {}
    rounded, unnamed = [], []
    for file in files:
        named = [fill for fill in file if fill.reference]
        if not any(is_exact(fill.reference) for fill in named):
            rounded.append(named)
        else:
            own: defaultdict[tuple[str, str, str], set[Entry]] = defaultdict(set)
            for fill in named:
                own[fill.symbol, fill.kind, fill.reference].add(fill)
            by_id |= own
            named = [*dict.fromkeys(named)]
        without_id = Counter(fill for fill in file if not fill.reference)
        alike = (bare for bare in map(_bare, named) if bare in without_id)
        unnamed.append([*without_id.elements(), *alike])

    fills = [fill for same in by_id.values() for fill in same]
    fills += (_most_in_any(rounded) - Counter(map(_as_rounded, fills))).elements()
    fills += (_most_in_any(unnamed) - Counter(map(_bare, fills))).elements()
    return _in_order(fills)


def is_exact(trade_id: str) -> bool:
    """Whether a trade id has a digit that a spreadsheet's rounding would have lost."""
    return bool(trade_id[SPREADSHEET_DIGITS:].strip("0"))


def movements_once(files: Files) -> list[Entry]:
    """Counts each movement once. An allotment stored with no reference matches one with it."""

    def unmarked(row: Entry) -> Entry:
        return _bare(row) if row.kind == "ipo" else row

    rows = [*_most_in_any([row for row in file if row.reference] for file in files).elements()]
    everything = _most_in_any(map(unmarked, file) for file in files)
    return _in_order([*rows, *(everything - Counter(map(unmarked, rows))).elements()])


def _most_in_any(files: Iterable[Iterable[Entry]]) -> Counter[Entry]:
    """Keeps each row as often as any one file has it: equal rows in a file are two events."""
    most: Counter[Entry] = Counter()
    for file in files:
        for row, count in Counter(file).items():
            most[row] = max(most[row], count)
    return most


def _bare(row: Entry) -> Entry:
    return replace(row, reference="") if row.reference else row


def _as_rounded(fill: Entry) -> Entry:
    kept = fill.reference[:SPREADSHEET_DIGITS]
    return replace(fill, reference=kept.ljust(len(fill.reference), "0"))


def _in_order(rows: Iterable[Entry]) -> list[Entry]:
    copies = map(replace, rows)  # matching tells equal rows apart by identity
    return sorted(copies, key=lambda e: (e.day, e.kind, e.quantity, e.price or 0, e.reference))
