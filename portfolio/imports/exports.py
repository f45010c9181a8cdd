"""Turns an export's rows into entries."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import islice
from operator import eq
from typing import NamedTuple

from market.funds.symbols import current_symbol
from portfolio.entries import (
    FUND_UNITS,
    REINVESTED,
    SYMBOL_PATTERN,
    UNREAD_SYMBOL,
    Entry,
    Kind,
    Source,
)
from portfolio.imports.cells import Dates, Numbers
from portfolio.imports.layouts import LAYOUTS, Layout, plain
from portfolio.imports.sheets import MAX_ROWS, TITLE_ROWS, Line, PastALimit, Unreadable, readings

_FOOTERS = {"total", "totals", "grandtotal"}
_FIGURES = re.compile("balance|quantity|units|kitta|shares|credit|debit|price|rate|wacc|value|cost")
_TRADE_ID = re.compile(r"""(?:'|=")?(\d{9,20})(?:\.0+)?"?""")  # the marks keep it text in Excel
_SIDES: dict[str, Kind] = dict.fromkeys(("buy", "b", "bought", "purchase"), "buy")
_SIDES |= dict.fromkeys(("sell", "s", "sold", "sale"), "sell")
_FIRST_DAY = date(1990, 1, 1)
_MOVEMENTS: dict[str, tuple[Kind | None, Kind | None]] = {  # as a credit, and as a debit
    "on-cr": ("buy", None),
    "on-dr": (None, "sell"),
    "initial public offering": ("ipo", None),
    "ca-bonus": ("bonus", None),
    "ca-rights": ("rights", None),
    "ca-merger": ("merger_in", "merger_out"),
    "ca-rearrangement": ("ipo", "removed"),
    "demat": ("added", None),
}


class Skipped(NamedTuple):
    """A row that was not understood. Its text is not kept, since it may hold an account number."""

    line: int
    symbol: str
    column: str


@dataclass(frozen=True)
class Export:
    """What was read from one file: its kind, its entries and the rows that were skipped."""

    source: Source
    entries: list[Entry]
    skipped: list[Skipped]


class _NotUnderstood(Exception):
    def __init__(self, column: str, partly: Entry | None = None) -> None:
        self.column, self.partly = column, partly


@dataclass(frozen=True)
class _Row:
    line: int
    cells: dict[str, str]
    symbol: str
    numbers: Numbers
    dates: Dates
    today: date

    def number(self, column: str, *, blank_is_zero: bool = False) -> Decimal:
        cell = self.cells[column]
        number = (
            Decimal(0)
            if blank_is_zero and cell in ("", "-")
            else self.numbers.read(cell, self.line)
        )
        if number is None:
            raise _NotUnderstood(column)
        return number

    def positive(self, column: str) -> Decimal:
        if number := self.number(column):
            return number
        raise _NotUnderstood(column)

    def day(self, column: str, cell: str | None = None) -> date:
        day = self.dates.read(self.cells[column] if cell is None else cell, self.line)
        if day is None or not _FIRST_DAY <= day <= self.today:
            raise _NotUnderstood(column)
        return day


def _holding(row: _Row) -> Entry:
    return Entry(row.symbol, "holding", row.today, row.number("Current Balance"))


def _wacc(row: _Row) -> Entry:
    day = row.day("Last Modification Date") if row.cells["Last Modification Date"] else row.today
    return Entry(
        row.symbol, "wacc", day, row.number("WACC Calculated Quantity"), row.positive("WACC Rate")
    )


def _movement(row: _Row) -> Entry:
    credit, debit = (
        row.number(f"{side} Quantity", blank_is_zero=True) for side in ("Credit", "Debit")
    )
    if bool(credit) == bool(debit):
        raise _NotUnderstood("Credit Quantity")
    day, balance = row.day("Transaction Date"), row.number("Balance After Transaction")
    description = row.cells["History Description"].casefold()
    kinds = next(
        (k for opening, k in _MOVEMENTS.items() if description.startswith(opening)), (None, None)
    )
    kind = kinds[0 if credit else 1]
    if kind is None:  # the units certainly moved, but we will not guess why or at what cost
        unexplained = Entry(
            row.symbol, "added" if credit else "removed", day, credit or debit, None, balance
        )
        raise _NotUnderstood("History Description", unexplained)
    reference = _reference(kind, description)
    return Entry(row.symbol, kind, day, credit or debit, None, balance, reference)


def _reference(kind: Kind, description: str) -> str:
    if kind == "ipo" and description.startswith("ca-rearrangement"):
        return REINVESTED if re.search(r"(?<![a-z])drep(?![a-z])", description) else FUND_UNITS
    number = re.search(r"\b\d{4,10}\b", description) if kind.startswith("merger") else None
    return number[0] if number else ""


def _fill(row: _Row) -> Entry:
    side, cell = _SIDES.get(plain(row.cells["BUY/SELL"])), row.cells["EXCHANGE TRADE ID"]
    if side is None:
        raise _NotUnderstood("BUY/SELL")
    digits = _TRADE_ID.fullmatch(cell.replace(",", "").replace(" ", ""))
    trade_id = str(int(digits[1])) if digits else ""
    if trade_id:
        day = row.day("EXCHANGE TRADE ID", trade_id[:8])
    elif not row.cells["TRADE DATE"] and re.fullmatch(r"[\d.,]+e\+?\d+", cell.casefold()):
        raise Unreadable("file_trade_ids_rounded", cell=cell)
    else:
        day = row.day("TRADE DATE")
    quantity, price = row.positive("TRADE QTY"), row.positive("PRICE(NPR)")
    return Entry(row.symbol, side, day, quantity, price, reference=trade_id)


_READERS: dict[Source, Callable[[_Row], Entry]] = {
    "values": _holding,
    "shares": _holding,
    "wacc": _wacc,
    "history": _movement,
    "trades": _fill,
}


def read_export(content: bytes, today: date) -> Export:
    """Raises Unreadable. An undated export is dated today."""
    lacking_one: dict[str, int] = {}  # with the number of columns that were found beside it
    past_a_limit: list[PastALimit] = []
    for separator, lines in readings(content):
        for cells in _first_rows(lines, past_a_limit):
            header = [*map(plain, cells)]
            for layout in (layout for layout in LAYOUTS if layout.may_be(header)):
                if not (lacking := layout.lacking(header)):
                    return _read_rows(layout, header, lines, separator, today)
                found = len(layout.needed) - len(lacking) + bool(layout.only_beside)
                if len(lacking) == 1 and found > 1:
                    lacking_one.setdefault(lacking[0], found)
    if lacking_one:
        raise Unreadable("file_lacks_column", column=max(lacking_one, key=lacking_one.__getitem__))
    raise past_a_limit[0] if past_a_limit else Unreadable("file_not_an_export")


def _first_rows(lines: Iterator[Line], problems: list[PastALimit]) -> Iterator[list[str]]:
    """Where a header may be. A passed limit is only noted, since another separator may fit."""
    try:
        for _, cells in islice(lines, TITLE_ROWS):
            yield cells
    except PastALimit as problem:
        problems.append(problem)


def _used_cells(places: dict[str, list[int]], line: int, cells: Sequence[str]) -> dict[str, str]:
    used = {}
    for column, its_places in places.items():
        texts = {cells[place] for place in its_places if place < len(cells)} - {""}
        if len(texts) > 1:
            raise Unreadable("file_column_twice", column=column, line=line)
        used[column] = texts.pop() if texts else ""
    return used


def _symbol_in(cell: str) -> str:
    symbol = current_symbol(cell.upper().rstrip("."))
    return symbol if SYMBOL_PATTERN.fullmatch(symbol) and plain(symbol) not in _FOOTERS else ""


def _is_a_record(cells: Sequence[str], header: Sequence[str], symbol_at: int) -> bool:
    """False for the header repeated, a total, and a row with no symbol and no figure."""
    if len(cells) == len(header) and all(map(eq, map(plain, cells), header)):
        return False
    if symbol_at < len(cells) and _symbol_in(cells[symbol_at]):
        return True
    return _FOOTERS.isdisjoint(map(plain, cells)) and any(re.search(r"\d", cell) for cell in cells)


def _read_rows(
    layout: Layout, header: list[str], lines: Iterator[Line], separator: str, today: date
) -> Export:
    places, read = layout.places(header), _READERS[layout.source]
    symbol_at = places[layout.symbol][0]
    rows = [(line, cells) for line, cells in lines if _is_a_record(cells, header, symbol_at)]
    if len(rows) > MAX_ROWS:
        raise Unreadable("file_too_many_rows", cap=MAX_ROWS)
    body = [
        (line, _used_cells(places, line, cells), any(cells[len(header) :])) for line, cells in rows
    ]
    # Columns that we do not use also show which mark is the decimal one.
    figures_at = [place for place, name in enumerate(header) if _FIGURES.search(name)]
    figures = (cells[place] for _, cells in rows for place in figures_at if place < len(cells))
    numbers = Numbers(figures, separator)
    dates = Dates(cells.get(layout.date, "") for _, cells, _ in body)
    entries, skipped, listed = [], [], set()
    for line, cells, overflows in body:
        symbol = _symbol_in(cells[layout.symbol])
        again = symbol in listed
        try:
            if not symbol or (read is _holding and again):
                raise _NotUnderstood(layout.symbol)
            if overflows:  # an unquoted comma has shifted its cells
                raise Unreadable("file_extra_cells", line=line)
            listed.add(symbol)
            entries.append(read(_Row(line, cells, symbol, numbers, dates, today)))
        except _NotUnderstood as problem:
            skipped.append(Skipped(line, symbol, problem.column))
            if problem.partly:
                entries.append(problem.partly)
            elif layout.is_whole and not again and (symbol or cells[layout.quantity]):
                # So that the security is not taken to have been left out, and so to be gone.
                entries.append(Entry(symbol or UNREAD_SYMBOL, "unreadable", today))
    if all(entry.kind == "unreadable" for entry in entries):
        raise (
            Unreadable("file_no_rows_understood", **skipped[0]._asdict())
            if skipped
            else Unreadable("file_empty")
        )
    return Export(layout.source, entries, skipped)
