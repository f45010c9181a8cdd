"""A CSV or xlsx file as rows of text, within limits."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from itertools import islice
from unicodedata import normalize

MAX_ROWS = 20_000
MAX_UNPACKED_BYTES = 20_000_000
TITLE_ROWS = 30
"""How far down a header may be."""
_MAX_COLUMNS = 40
_ROWS_IN_A_SHEET = 1_048_576
_SHEETS_TRIED = 5
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\ufeff"))


class Unreadable(Exception):
    """The code is a key in the catalogues' `errors` section."""

    def __init__(self, code: str, **values: object) -> None:
        super().__init__(code)
        self.code, self.values = code, values


Line = tuple[int, list[str]]


def readings(content: bytes) -> Iterator[tuple[str, Iterator[Line]]]:
    """Each way to read it, with its separator: every sheet of a workbook, or every separator."""
    if content.startswith(b"PK"):
        yield from (("", _lines(rows)) for rows in _sheets(content))
        return
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Unreadable("file_not_utf8") from error
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        yield separator, _lines(rows)


def _lines(rows: Iterable[Iterable[object]]) -> Iterator[Line]:
    """Those that are not blank, each with its number."""
    count = 0
    try:
        for number, row in enumerate(rows, start=1):
            if any(row) and any(cells := [_text(cell) for cell in row]):
                count += 1
                if count > MAX_ROWS + TITLE_ROWS:
                    raise Unreadable("file_too_many_rows", cap=MAX_ROWS)
                yield number, cells
    except Unreadable:
        raise
    except Exception as error:  # a broken workbook can fail in any of its libraries' ways
        raise Unreadable("file_damaged") from error


def _text(cell: object) -> str:
    match cell:
        case None:
            return ""
        case float() if cell.is_integer():
            return str(int(cell))
        case float():
            return f"{Decimal(f'{cell:.12g}'):f}"  # without the noise of 6391.000000000001
        case date():
            return cell.isoformat()[:10]
    return " ".join(normalize("NFKC", str(cell)).translate(_INVISIBLE).split())


def _sheets(content: bytes) -> list[Iterable[Iterable[object]]]:
    from openpyxl import load_workbook  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= MAX_UNPACKED_BYTES:
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return [
                sheet.iter_rows(max_row=_ROWS_IN_A_SHEET, max_col=_MAX_COLUMNS, values_only=True)
                for sheet in islice(book.worksheets, _SHEETS_TRIED)
            ]
    except Exception as error:
        raise Unreadable("file_damaged") from error
    raise Unreadable("file_too_large_unpacked", cap=MAX_UNPACKED_BYTES)
