"""Made-up files for users to send."""

import io
import zipfile
from collections.abc import Sequence
from datetime import date, timedelta
from random import Random

from openpyxl import Workbook

from config.files import read_toml

SYMBOLS = tuple(read_toml("demo.toml")["companies"])[:20]

_HISTORY_HEADINGS = (
    "Scrip",
    "Transaction Date",
    "Credit Quantity",
    "Debit Quantity",
    "Balance After Transaction",
    "History Description",
)
_FIRST_TRADE, _TRADING_DAYS = date(2021, 1, 3), 1400
_PLACEHOLDER = "PLACEHOLDER"
_INLINE_CELL = f't="inlineStr"><is><t>{_PLACEHOLDER}</t></is>'.encode()
_SHARED_CELL = b't="s"><v>0</v>'
_SHARED_STRINGS = (
    '<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    "<si><t>{}</t></si></sst>"
)


def trade_book(rows: int, symbols: Sequence[str] = SYMBOLS) -> list[str]:
    """The lines of a Trade Book, oldest first. A third are sales, and units are always left."""
    chance = Random(rows)
    lines = ["SYMBOL,EXCHANGE TRADE ID,BUY/SELL,TRADE QTY,PRICE(NPR)"]
    for number in range(rows):
        day = _FIRST_TRADE + timedelta(number * _TRADING_DAYS // rows)
        lap, position = divmod(number, len(symbols))
        side, units = ("Sell", 10) if lap % 3 == 2 else ("Buy", chance.randrange(1, 5) * 10)
        price = chance.randrange(200, 900)
        lines.append(f"{symbols[position]},{day:%Y%m%d}{number:08},{side},{units},{price}")
    return lines


def history_with_long_date(letters: int) -> bytes:
    """A Transaction History of one row, whose date is only the letter T, repeated."""
    return f"{','.join(_HISTORY_HEADINGS)}\nNABIL,{'T' * letters},10,-,10,IPO\n".encode()


def workbook_with_shared_string(cells: int, letters: int = 500_000) -> bytes:
    """A Transaction History of a few kilobytes, where every date is the same long string."""
    book, short, long = Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(_HISTORY_HEADINGS)
    for _ in range(cells):
        book.active.append(("NABIL", _PLACEHOLDER, 10, "-", 10, "IPO"))
    book.save(short)
    # openpyxl writes each cell's text in the cell itself, so the sharing is put in afterwards.
    with zipfile.ZipFile(short) as source, zipfile.ZipFile(long, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(_INLINE_CELL, _SHARED_CELL))
        copy.writestr("xl/sharedStrings.xml", _SHARED_STRINGS.format("x" * letters))
    return long.getvalue()
