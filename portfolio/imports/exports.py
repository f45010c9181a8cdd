"""Knows each export by its header, and turns its rows into entries."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from portfolio.entries import UNREAD_SYMBOL, Entry, Kind, Source
from portfolio.imports.cells import Dates, Numbers
from portfolio.imports.sheets import MAX_ROWS, TITLE_ROWS, Line, Unreadable, readings

_SYMBOL = re.compile(r"[A-Z][A-Z0-9/.-]{0,19}")
_FOOTERS = {"total", "totals", "grandtotal"}
_FIGURES = re.compile("balance|quantity|qty|price|rate|value|cost")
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
        cell = self.cells[_plain(column)]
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
        day = self.dates.read(
            self.cells.get(_plain(column), "") if cell is None else cell, self.line
        )
        if day is None or not _FIRST_DAY <= day <= self.today:
            raise _NotUnderstood(column)
        return day


def _holding(row: _Row) -> Entry:
    return Entry(row.symbol, "holding", row.today, row.number("Current Balance"))


def _wacc(row: _Row) -> Entry:
    day = row.day("Last Modification Date") if row.cells.get("lastmodificationdate") else row.today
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
    description = row.cells["historydescription"].casefold()
    kinds = next(
        (k for opening, k in _MOVEMENTS.items() if description.startswith(opening)), (None, None)
    )
    kind = kinds[0 if credit else 1]
    if kind is None:  # the units certainly moved, but we will not guess why or at what cost
        unexplained = Entry(
            row.symbol, "added" if credit else "removed", day, credit or debit, None, balance
        )
        raise _NotUnderstood("History Description", unexplained)
    number = re.search(r"\b\d{4,10}\b", description) if kind.startswith("merger") else None
    return Entry(row.symbol, kind, day, credit or debit, None, balance, number[0] if number else "")


def _fill(row: _Row) -> Entry:
    sides: dict[str, Kind] = {"buy": "buy", "b": "buy", "sell": "sell", "s": "sell"}
    side, trade_id = sides.get(row.cells["buysell"].casefold()), row.cells["exchangetradeid"]
    if side is None:
        raise _NotUnderstood("BUY/SELL")
    if digits := re.fullmatch(r"'?(\d{8})\d+(\.0+)?", trade_id.replace(",", "")):
        day = row.day("EXCHANGE TRADE ID", digits[1])
    elif not row.cells.get("tradedate") and re.fullmatch(r"[\d.,]+e\+?\d+", trade_id.casefold()):
        raise Unreadable("file_trade_ids_rounded", cell=trade_id)
    else:
        day = row.day("TRADE DATE")
    return Entry(row.symbol, side, day, row.positive("TRADE QTY"), row.positive("PRICE(NPR)"))


@dataclass(frozen=True)
class _Layout:
    source: Source
    read: Callable[[_Row], Entry]
    symbol: str
    others: tuple[str, ...]
    """The other columns that it needs, a quantity first."""
    date: str = ""

    def lacking(self, header: Sequence[str]) -> list[str]:
        return [name for name in (self.symbol, *self.others) if _plain(name) not in header]

    @property
    def is_whole(self) -> bool:
        """Whether it replaces the file before, so that what it lacks matters too."""
        return self.source in ("values", "shares", "wacc")


_LAYOUTS = (
    _Layout("values", _holding, "Scrip", ("Current Balance", "Last Closing Price")),
    _Layout("shares", _holding, "Scrip", ("Current Balance", "Free Balance")),
    _Layout(
        "wacc",
        _wacc,
        "Scrip Name",
        ("WACC Calculated Quantity", "WACC Rate"),
        "Last Modification Date",
    ),
    _Layout(
        "history",
        _movement,
        "Scrip",
        (
            "Credit Quantity",
            "Debit Quantity",
            "Balance After Transaction",
            "Transaction Date",
            "History Description",
        ),
        "Transaction Date",
    ),
    _Layout(
        "trades",
        _fill,
        "SYMBOL",
        ("TRADE QTY", "PRICE(NPR)", "EXCHANGE TRADE ID", "BUY/SELL"),
        "TRADE DATE",
    ),
)


def _plain(heading: str) -> str:
    return re.sub(r"[^a-z]", "", heading.casefold())


def read_export(content: bytes, today: date) -> Export:
    """Raises Unreadable. An undated export is dated today."""
    nearly: list[str] = []
    for separator, lines in readings(content):
        for _, cells in islice(lines, TITLE_ROWS):
            header = [*map(_plain, cells)]
            for layout in _LAYOUTS:
                if not (lacking := layout.lacking(header)):
                    return _read_rows(layout, header, lines, separator, today)
                nearly += lacking if len(lacking) == 1 else []
    if nearly:
        raise Unreadable("file_lacks_column", column=nearly[0])
    raise Unreadable("file_not_an_export")


def _read_rows(
    layout: _Layout, header: list[str], lines: Iterator[Line], separator: str, today: date
) -> Export:
    body = [
        (
            line,
            dict(zip(header, [*cells, *[""] * len(header)], strict=False)),
            any(cells[len(header) :]),
        )
        for line, cells in lines
        if [*map(_plain, cells)] != header and _FOOTERS.isdisjoint(map(_plain, cells))
    ]
    if len(body) > MAX_ROWS:
        raise Unreadable("file_too_many_rows", cap=MAX_ROWS)
    named, counted, dated = map(_plain, (layout.symbol, layout.others[0], layout.date))
    figures = (
        cell for _, cells, _ in body for name, cell in cells.items() if _FIGURES.search(name)
    )
    numbers, dates = Numbers(figures, separator), Dates(c.get(dated, "") for _, c, _ in body)
    entries, skipped, listed = [], [], set()
    for line, cells, overflows in body:
        symbol = cells[named].upper().rstrip(".")
        symbol = symbol if _SYMBOL.fullmatch(symbol) else ""
        again = symbol in listed
        try:
            if not symbol or (layout.read is _holding and again):
                raise _NotUnderstood(layout.symbol)
            if overflows:  # an unquoted comma has shifted its cells
                raise Unreadable("file_extra_cells", line=line)
            listed.add(symbol)
            entries.append(layout.read(_Row(line, cells, symbol, numbers, dates, today)))
        except _NotUnderstood as problem:
            skipped.append(Skipped(line, symbol, problem.column))
            if problem.partly:
                entries.append(problem.partly)
            elif layout.is_whole and not again and (symbol or cells[counted]):
                # So that the security is not taken to have been left out, and so to be gone.
                entries.append(Entry(symbol or UNREAD_SYMBOL, "unreadable", today))
    if all(entry.kind == "unreadable" for entry in entries):
        raise (
            Unreadable("file_no_rows_understood", **skipped[0]._asdict())
            if skipped
            else Unreadable("file_empty")
        )
    return Export(layout.source, entries, skipped)
