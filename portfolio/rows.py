"""A ledger's rows as they are stored, and the entries that they stand for.

A row that several files have is stored once, with the number of each. Rows hold only numbers, text
and dates, which cost little to fetch and to hand to another process.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import TypeAlias

from config.clock import nepal_day
from portfolio.entries import FROM_A_TEXT, OPENING, Entry, Kind, Source
from portfolio.reconciliation.repeats import is_exact

Fact: TypeAlias = tuple[str, Kind, date, int, int | None, int | None, str, Source, str]
"""An entry's fields from `symbol` to `account`, with its figures in ten-thousandths."""
Row: TypeAlias = tuple[
    str, Kind, date, int, int | None, int | None, str, Source, str, int, str, int, int
]
"""A fact, then `change`, `repeated_in`, `recorded_at` in microseconds, and `id`."""

_MERGED: tuple[Source, ...] = ("trades", "history")
_PLACES = 4


def fact_of(entry: Entry) -> Fact:
    def whole(figure: Decimal) -> int:
        return int(figure.scaleb(_PLACES).to_integral_value(ROUND_HALF_UP))

    price, balance = (None if n is None else whole(n) for n in (entry.price, entry.balance))
    what = (entry.symbol, entry.kind, entry.day, whole(entry.quantity), price, balance)
    return (*what, entry.reference, entry.source, entry.account)


def changes_in(first: int, repeated_in: str) -> list[int]:
    return [first, *map(int, repeated_in.split())]


def as_columns(changes: Sequence[int]) -> tuple[int, str]:
    """The values for a row's `change` and `repeated_in` columns."""
    return changes[0], " ".join(map(str, changes[1:]))


def without(rows: Iterable[Row], change: int) -> Iterator[Row]:
    """The rows as they would be if that change were undone."""
    for row in rows:
        if others := [number for number in changes_in(*row[9:11]) if number != change]:
            yield (*row[:9], *as_columns(others), *row[11:])


def every_entry(rows: Iterable[Row]) -> list[Entry]:
    """The entries of every file, repeats included, in the order of upload."""
    return _in_order(_entry(row, change) for row in rows for change in changes_in(*row[9:11]))


def entries_that_count(rows: Sequence[Row]) -> list[Entry]:
    """Fewer entries that give the same books as `every_entry`, however often a file came.

    Of a file that the next one has whole, only the rows that it was the first to have are kept,
    and one exact trade id if it has any, since that shows that none of its ids were rounded.
    """
    exact = {row[9:11]: row for row in rows if is_exact(row[6])}
    proofs = {change: row for key, row in exact.items() for change in changes_in(*key)}
    groups = {key: changes_in(*key) for key in {row[9:11] for row in rows if row[7] in _MERGED}}
    followers: defaultdict[int, set[int]] = defaultdict(set)
    for changes in groups.values():
        for change, following in zip(changes, [*changes[1:], 0], strict=True):
            followers[change].add(following)
    superseded = {
        change
        for change, (following, *others) in followers.items()
        if following and not others and (change in proofs) == (following in proofs)
    }
    kept = {
        key: [first, *(change for change in later if change not in superseded)]
        for key, (first, *later) in groups.items()
    }
    entries = [
        _entry(row, n) for row in rows for n in kept.get(row[9:11]) or changes_in(*row[9:11])
    ]
    entries += (_entry(row, n) for n, row in proofs.items() if n in superseded and n != row[9])
    return _in_order(entries)


def _in_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.change)


def _entry(row: Row, change: int) -> Entry:
    symbol, kind, day, quantity, price, balance, reference, source, account, _, _, at, _ = row
    return Entry(
        symbol,
        kind,
        day,
        Decimal(quantity).scaleb(-_PLACES),
        None if price is None else Decimal(price).scaleb(-_PLACES),
        None if balance is None else Decimal(balance).scaleb(-_PLACES),
        reference,
        source,
        account,
        change,
        undated=source == "typed"
        and not reference.startswith((FROM_A_TEXT, OPENING))
        and day == nepal_day(datetime.fromtimestamp(at // 10**6, UTC)),
    )


@dataclass
class Edit:
    """What must be written to store one change."""

    change: int
    new: list[Fact] = field(default_factory=list)
    renumbered: dict[tuple[int, str], list[int]] = field(default_factory=dict)
    """A `change` and `repeated_in`, and the ids of the rows that take them."""
    spare: list[int] = field(default_factory=list)
    """The ids of copies, which database format 0001 stored."""

    @property
    def growth(self) -> int:
        return len(self.new) - len(self.spare)


def edit_for(file: Sequence[Entry], change: int, rows: Iterable[Row]) -> Edit:
    """Stores the file beside these rows. Two equal rows in one file stay two."""
    facts, edit = [*map(fact_of, file)], Edit(change)
    if not _can_share_rows(file):
        return Edit(change, facts)
    copies: defaultdict[Fact, list[Row]] = defaultdict(list)
    for row in rows:
        if row[7:9] == (file[0].source, file[0].account):
            copies[row[:9]].append(row)
    offered = Counter(facts)
    for fact, same in copies.items():
        if fact[7] not in _MERGED:  # older reports stay as they are, since their order may matter
            del same[1:]
        times = Counter(number for row in same for number in changes_in(*row[9:11]))
        times[change] = offered[fact]
        offered[fact] -= len(same)
        for position, row in enumerate(same):
            changes = sorted(number for number, count in times.items() if count > position)
            if not changes:
                edit.spare.append(row[12])
            elif (columns := as_columns(changes)) != row[9:11]:
                edit.renumbered.setdefault(columns, []).append(row[12])
    edit.new = [*offered.elements()]
    return edit


def _can_share_rows(file: Sequence[Entry]) -> bool:
    """Whether this file's rows can be stored as repeats of those that earlier files brought.

    A shared row loses its place in the file, which matters if a WACC report has a symbol twice. A
    holdings export is dated by its upload, so its rows are never repeats.
    """
    if file[0].source == "wacc":
        return len({entry.symbol for entry in file}) == len(file)
    return file[0].source in _MERGED
