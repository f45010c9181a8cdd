"""Turns a model's transcript into entries. A row that fails a check is named and left out."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from market.board import Board
from market.sambat import from_sambat
from portfolio.entries import UNREAD_SYMBOL, Entry, Source
from portfolio.imports.bill_checks import Verdict, compare_bill
from portfolio.imports.cells import Numbers
from portfolio.imports.transcript import PrintedRow, PrintedTable, Transcript

Reason: TypeAlias = Literal[
    "illegible", "symbol", "figures", "product", "twice", "side", "date",  # the row is left out
    "unchecked", "total", "partial", "no_symbols", "bill_unchecked",
] | Verdict  # fmt: skip
"""A key in the catalogues' `picture_doubts`."""

_SOURCES: dict[str, Source] = {"portfolio": "values", "wacc": "wacc"}
_SYMBOL = re.compile(r"[A-Z][A-Z0-9/-]{1,13}")
_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_FIRST_DAY = date(1990, 1, 1)
_FIRST_BIKRAM_YEAR = 2047
_HALF_A_PAISA = Decimal("0.005")
_NUMBERS = Numbers((), ",")


class Doubt(NamedTuple):
    """Something that the card must say. Rows count from 1, and 0 stands for the whole table."""

    reason: Reason
    row: int = 0
    symbol: str = ""
    ours: Decimal | None = None
    printed: Decimal | None = None


@dataclass
class Checked:
    """What one card offers to import."""

    source: Source
    entries: list[Entry] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


class _LeftOut(Exception):
    def __init__(self, reason: Reason, *figures: Decimal) -> None:
        self.reason, self.figures = reason, figures


def check(
    transcript: Transcript, listed: Collection[str], today: date, board: Board | None = None
) -> list[Checked]:
    """One for each list of holdings or costs, and one for all the trades and bills together.

    Given the board, it also checks each bill's fees.
    """
    lists, trades = [], Checked("trades")
    trades_seen: set[object] = set()
    for table in (table for table in transcript.tables if table.rows):
        if table.kind in _SOURCES:
            lists.append(_check_table(table, listed, today, set()))
        else:
            checked = _check_table(table, listed, today, trades_seen)
            trades.entries += checked.entries
            trades.doubts += checked.doubts
            if board and table.kind == "bill" and checked.entries:
                trades.doubts += _check_bill(table, checked.entries, board)
    return [each for each in (*lists, trades) if each.entries or each.doubts]


def _check_table(
    table: PrintedTable, listed: Collection[str], today: date, seen: set[object]
) -> Checked:
    checked = Checked(_SOURCES.get(table.kind, "trades"))
    is_a_list, amounts = checked.source != "trades", []
    rows = _without_repeats(table, seen)
    symbols = [_symbol(row) for _, row in rows]
    for (number, row), symbol in zip(rows, symbols, strict=True):
        amounts.append(_amount(row))
        try:
            entry = _entry(row, checked.source, listed, today)
            if is_a_list and symbols.count(symbol) > 1:
                raise _LeftOut("twice")
        except _LeftOut as problem:
            checked.doubts.append(Doubt(problem.reason, number, symbol, *problem.figures))
            continue
        checked.entries.append(entry)
        if _number(row.price) is None or _number(row.amount) is None:
            checked.doubts.append(Doubt("unchecked", number, symbol))

    total, ours = _number(table.total), sum(filter(None, amounts), Decimal(0))
    adds_up = total is not None and abs(total - ours) <= _rounding(total, len(rows))
    if total is not None and not adds_up:
        checked.doubts.append(Doubt("total", ours=ours, printed=total))
    # A list replaces the previous one, and a screenshot may show only a part of it.
    is_whole = checked.source == "values" and adds_up and not checked.doubts
    if is_a_list and checked.entries and not is_whole:
        checked.entries.append(Entry(UNREAD_SYMBOL, "unreadable", today, reference="partial"))
        checked.doubts.append(Doubt("partial"))
    if not listed:
        checked.doubts.append(Doubt("no_symbols"))
    return checked


def _check_bill(table: PrintedTable, trades: list[Entry], board: Board) -> list[Doubt]:
    """Its totals cover all its rows, so they say nothing once one is left out."""
    cells = dict(table.charges or ())
    printed = {name: n for name, cell in cells.items() if (n := _number(cell)) is not None}
    if len(trades) < len(_without_repeats(table, set())):
        printed = {}
    doubts = [
        Doubt(verdict, ours=ours, printed=theirs)
        for verdict, ours, theirs in compare_bill(trades, printed, board)
    ]
    return doubts if "net_amount" in printed else [*doubts, Doubt("bill_unchecked")]


def _without_repeats(table: PrintedTable, seen: set[object]) -> list[tuple[int, PrintedRow]]:
    """Pictures overlap. But two equal trades with no id may well be two trades."""
    rows = []
    for number, row in enumerate(table.rows, 1):
        key = (_symbol(row), row.side, row.trade_id, _number(row.quantity), _number(row.price))
        if key not in seen or not (table.kind in _SOURCES or row.trade_id):
            rows.append((number, row))
        seen.add(key)
    return rows


def _entry(row: PrintedRow, source: Source, listed: Collection[str], today: date) -> Entry:
    symbol = _symbol(row)
    quantity, price, amount = map(_number, (row.quantity, row.price, row.amount))
    if not row.legible:
        raise _LeftOut("illegible")
    if not symbol or (listed and symbol not in listed):
        raise _LeftOut("symbol")
    if quantity is None or (row.amount.strip(" -") and amount is None):
        raise _LeftOut("figures")
    if price is not None and amount is not None:
        # Only a WACC is printed with fewer decimals than it has.
        rounded = quantity if source == "wacc" else 0
        if abs(quantity * price - amount) > _rounding(amount, rounded):
            raise _LeftOut("product", round(quantity * price, 2), amount)
    if source == "values":
        return Entry(symbol, "holding", today, quantity)
    if not price or not quantity:
        raise _LeftOut("figures")
    if source == "wacc":
        return Entry(symbol, "wacc", _day(row, today) if row.date else today, quantity, price)
    if not row.side:
        raise _LeftOut("side")
    # The id is dropped: one misread digit would make a later Trade Book count the trade again.
    return Entry(symbol, row.side, _day(row, today), quantity, price)


def _day(row: PrintedRow, today: date) -> date:
    """A trade's id begins with its date, which comes before that of its bill."""
    by_id = _date(row.trade_id[:8]) if len(row.trade_id) >= 15 else None
    printed = _date(row.date.strip())
    day = by_id or printed
    disagree = by_id and printed and not 0 <= (printed - by_id).days <= 7
    if day is None or disagree or not _FIRST_DAY <= day <= today:
        raise _LeftOut("date")
    return day


def _date(text: str) -> date | None:
    if not (match := _DATE.fullmatch(text)):
        return None
    year, month, day = map(int, match.groups())
    try:
        return (date if year < _FIRST_BIKRAM_YEAR else from_sambat)(year, month, day)
    except ValueError:
        return None


def _symbol(row: PrintedRow) -> str:
    """Empty for any other text, so that a picture's words never reach a card."""
    symbol = row.symbol.strip().upper()
    return symbol if _SYMBOL.fullmatch(symbol) else ""


def _number(cell: str) -> Decimal | None:
    return _NUMBERS.read(cell.strip(), 0) if len(cell) <= 30 else None


def _amount(row: PrintedRow) -> Decimal:
    return _number(row.amount) or (_number(row.quantity) or 0) * (_number(row.price) or Decimal(0))


def _rounding(printed: Decimal, rounded_parts: Decimal | int) -> Decimal:
    """How far a printed figure may be from our own, when so many of its parts were rounded."""
    own = Decimal("0.5") if printed == printed.to_integral_value() else _HALF_A_PAISA
    return own + rounded_parts * _HALF_A_PAISA
