"""What an account's records say of each security, once repeats are set aside."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal

from portfolio.entries import UNREAD_SYMBOL, Entry, Source
from portfolio.reconciliation.repeats import fills_once, movements_once

_UNDATED: tuple[Source, ...] = ("values", "shares", "wacc")
_NEVER = sys.maxsize
_FILES_WEIGHED = 8
"""Lists from further back add nothing to the last few, and each costs a pass over the ledger."""


@dataclass
class Evidence:
    """All that an account's records say of one security, grouped by source."""

    symbol: str
    typed: list[Entry] = field(default_factory=list)
    fills: list[Entry] = field(default_factory=list)
    history: list[Entry] = field(default_factory=list)
    stated: list[Entry] = field(default_factory=list)
    """By the lists of holdings, the one that counts last."""
    unread_on: date | None = None
    """The latest list's day, if its row for this may be one that could not be read."""
    report: Entry | None = None
    replaced_reports: list[Entry] = field(default_factory=list)
    first_statement: int = _NEVER
    """The change that first gave the depository's quantity: a list, or the history."""
    first_file: int = _NEVER
    """The same, or the trade book's if that came earlier."""
    last_statement: int = 0
    """The change that last gave the depository's quantity."""
    opening: Entry | None = None
    """What the user last said that they hold."""


class _Upload:
    """An undated export."""

    def __init__(self, rows: Sequence[Entry]) -> None:
        self.first = rows[0]
        self.rows = {row.symbol: row for row in sorted(rows, key=lambda row: row.day)}
        self.is_partial = any(row.reference == "partial" for row in rows)
        """It is from a screenshot, which may show only a part of the list."""

    def is_unclear_on(self, symbol: str) -> bool:
        row = self.rows.get(symbol) or self.rows.get(UNREAD_SYMBOL)
        return row is not None and row.kind == "unreadable"

    def holding(self, symbol: str) -> Entry:
        """What the export says is held. A security that it leaves out has no units."""
        none = replace(self.first, symbol=symbol, kind="holding", quantity=Decimal(0))
        return self.rows.get(symbol, none)


def evidence_in(entries: Sequence[Entry]) -> list[Evidence]:
    """Groups the entries of one account by security and source."""
    found = {s: Evidence(s) for s in sorted({e.symbol for e in entries} - {UNREAD_SYMBOL})}
    for row in _each_once(entries, "trades"):
        found[row.symbol].fills.append(row)
    for row in _each_once(entries, "history"):
        found[row.symbol].history.append(row)
    lists = [_Upload(f) for source in ("shares", "values") for f in _files(entries, source)]
    # Of two lists the later counts, and on the same day the one with values.
    lists.sort(key=lambda upload: upload.first.day)
    first_list = min((upload.first.change for upload in lists), default=_NEVER)
    lists, reports = _weighed(lists), _weighed([*map(_Upload, _files(entries, "wacc"))])

    for evidence in found.values():
        evidence.first_statement = evidence.first_file = first_list
        _take_uploads(evidence, lists, reports)
    for entry in sorted(entries, key=lambda entry: entry.change):
        if entry.symbol != UNREAD_SYMBOL:
            _take_entry(found[entry.symbol], entry)
    return list(found.values())


def _weighed(uploads: list[_Upload]) -> list[_Upload]:
    """The latest few uploads. A partial one replaces nothing, so it is not counted."""
    whole = [place for place, upload in enumerate(uploads) if not upload.is_partial]
    return uploads[whole[-_FILES_WEIGHED] :] if len(whole) >= _FILES_WEIGHED else uploads


def _take_uploads(evidence: Evidence, lists: Sequence[_Upload], reports: Sequence[_Upload]) -> None:
    """Takes each export's rows. For an unreadable row, the previous file's is kept."""
    symbol = evidence.symbol
    evidence.stated = [each.holding(symbol) for each in lists if not each.is_unclear_on(symbol)]
    evidence.last_statement = max((row.change for row in evidence.stated), default=0)
    if lists and lists[-1].is_unclear_on(symbol) and not lists[-1].is_partial:
        evidence.unread_on = lists[-1].first.day
    if clear := [each for each in reports if not each.is_unclear_on(symbol)]:
        evidence.report = clear[-1].rows.get(symbol)


def _take_entry(evidence: Evidence, entry: Entry) -> None:
    if entry.source == "typed" and entry.kind == "holding":
        evidence.opening = entry
    elif entry.source == "typed":
        evidence.typed.append(entry)
    elif entry.kind == "wacc" and entry is not evidence.report:
        evidence.replaced_reports.append(entry)
    if entry.source == "history":
        evidence.first_statement = min(evidence.first_statement, entry.change)
        evidence.last_statement = max(evidence.last_statement, entry.change)
    if entry.source in ("history", "trades"):
        evidence.first_file = min(evidence.first_file, entry.change)


def adds_nothing(file: Sequence[Entry], entries: Sequence[Entry]) -> bool:
    source, offered = file[0].source, Counter(map(_fact, file))
    if source in _UNDATED:
        return any(offered == Counter(map(_fact, last)) for last in _files(entries, source)[-1:])
    with_it = [*entries, *(replace(row, change=_NEVER) for row in file)]
    return Counter(_each_once(with_it, source)) == Counter(_each_once(entries, source))


def _fact(entry: Entry) -> Entry:
    return replace(entry, change=0)


def _files(entries: Iterable[Entry], source: str) -> list[list[Entry]]:
    """In the order of their upload."""
    files: defaultdict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.source == source:
            files[entry.change].append(entry)
    return [files[change] for change in sorted(files)]


def _each_once(entries: Iterable[Entry], source: Source) -> list[Entry]:
    files = [[*map(_fact, file)] for file in _files(entries, source)]
    return fills_once(files) if source == "trades" else movements_once(files)
