"""A text file or a workbook as rows of text, within limits."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from itertools import islice
from unicodedata import normalize

import chardet
from python_calamine import CalamineSheet, PasswordError, SheetTypeEnum, load_workbook

MAX_ROWS = 20_000
MAX_UNPACKED_BYTES = 20_000_000
TITLE_ROWS = 30
"""How far down a header may be."""
_MAX_COLUMNS = 40
_MAX_CELL_LENGTH = 200
_MAX_CELLS_IN_A_SHEET = 20_000_000
"""Counting the empty ones between those that are filled."""
_SHEETS_TRIED = 5
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how xlsx and ods begin, and xls
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""What spreadsheets and editors write on a computer that is set to English or Nepali."""
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\ufeff"))


class Unreadable(Exception):
    """The code is a key in the catalogues' `errors` section."""

    def __init__(self, code: str, **values: object) -> None:
        super().__init__(code)
        self.code, self.values = code, values


Line = tuple[int, list[str]]


def readings(content: bytes) -> Iterator[tuple[str, Iterator[Line]]]:
    """Each way to read it, with its separator: every sheet of a workbook, or every separator."""
    if content.startswith((_ZIP, _COMPOUND_FILE)):
        yield from (("", _lines(rows)) for rows in _sheets(content))
        return
    found = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=_ENCODINGS)
    text = content.decode(found["encoding"] or "utf-8", errors="replace")
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        yield separator, _lines(rows)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (Unreadable, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError as error:
        raise Unreadable("file_has_password") from error
    except BaseException as error:  # calamine can panic, and a Rust panic is no Exception
        raise Unreadable("file_damaged") from error


def _lines(rows: Iterable[Iterable[object]]) -> Iterator[Line]:
    """Those that are not blank, each with its number."""
    count = 0
    with _refusing_damage():
        for number, row in enumerate(rows, start=1):
            if any(row) and any(cells := [_text(cell) for cell in row]):
                count += 1
                if count > MAX_ROWS + TITLE_ROWS:
                    raise Unreadable("file_too_many_rows", cap=MAX_ROWS)
                yield number, cells


def _text(cell: object) -> str:
    match cell:
        case "":
            return ""
        case float() if cell.is_integer():
            return str(int(cell))
        case float():
            return f"{Decimal(f'{cell:.12g}'):f}"  # without the noise of 6391.000000000001
        case date():
            return cell.isoformat()[:10]
    text = str(cell).strip()[:_MAX_CELL_LENGTH]
    return " ".join(normalize("NFKC", text).translate(_INVISIBLE).split())


def _sheets(content: bytes) -> Iterator[Iterable[Iterable[object]]]:
    with _refusing_damage():
        if content.startswith(_ZIP):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise Unreadable("file_too_large_unpacked", cap=MAX_UNPACKED_BYTES)
        book = load_workbook(io.BytesIO(content))
        tables = (s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
        for name in islice(tables, _SHEETS_TRIED):
            yield _rows(book.get_sheet_by_name(name))


def _rows(sheet: CalamineSheet) -> Iterator[Iterable[object]]:
    last_row, _ = sheet.end or (0, 0)
    if last_row * sheet.width > _MAX_CELLS_IN_A_SHEET:
        raise Unreadable("file_stray_cell")
    return (row[:_MAX_COLUMNS] for row in sheet.iter_rows())
