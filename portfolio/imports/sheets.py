"""A text file or a workbook as rows of text, within limits."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from itertools import islice
from unicodedata import normalize

from python_calamine import CalamineSheet, PasswordError, SheetTypeEnum, load_workbook

MAX_ROWS = 20_000
MAX_UNPACKED_BYTES = 20_000_000
TITLE_ROWS = 30
"""How far down a header may be."""
MAX_COLUMNS = 100
MAX_CELL_LENGTH = 1_000
_CHARACTERS_READ = 200
"""Of each cell. Nothing that we use lies further in."""
_BYTES_SAMPLED = 16_000
_MAX_CELLS_IN_A_SHEET = 20_000_000
"""Counting the empty ones between those that are filled."""
_SHEETS_TRIED = 5
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how xlsx and ods begin, and xls
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""What spreadsheets and editors write on a computer that is set to English or Nepali."""
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\ufeff"))


class Unreadable(Exception):
    """A file cannot be read. The code is a key in the catalogues' `errors` section."""

    def __init__(self, code: str, **values: object) -> None:
        super().__init__(code)
        self.code, self.values = code, values


class PastALimit(Unreadable):
    """Too many rows or columns, or too long a cell. The wrong separator can make it seem so."""


Line = tuple[int, list[str]]


def readings(content: bytes) -> Iterator[tuple[str, Iterator[Line]]]:
    """Each way to read it, with its separator: every sheet of a workbook, or every separator."""
    if content.startswith((_ZIP, _COMPOUND_FILE)):
        yield from (("", _lines(rows)) for rows in _sheets(content))
        return
    import chardet  # slow to import, and only the child process that reads files needs it

    found = chardet.detect(_sample(content), include_encodings=_ENCODINGS)
    text = content.decode(found["encoding"] or "utf-8", errors="replace")
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        yield separator, _lines(rows)


def _sample(content: bytes) -> bytes:
    """Enough to tell the encoding: what surrounds the first byte that is not ASCII text."""
    first = re.search(rb"[\x00\x80-\xff]", content)
    start = max(0, first.start() - _BYTES_SAMPLED // 2) // 4 * 4 if first else 0
    return content[start : start + _BYTES_SAMPLED]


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


def _lines(rows: Iterable[Sequence[object]]) -> Iterator[Line]:
    """Those that are not blank, each with its number."""
    count = number = 0
    with _refusing_damage():
        try:
            for number, row in enumerate(rows, start=1):
                if not any(row):
                    continue
                count += 1  # a row of white space too, since it costs as much to read
                if count > MAX_ROWS + TITLE_ROWS:
                    raise PastALimit("file_too_many_rows", cap=MAX_ROWS)
                if any(cells := _cells(row, number)):
                    yield number, cells
        except csv.Error as error:  # its own limit on a cell, which is far above ours
            raise PastALimit("file_cell_too_long", line=number + 1, cap=MAX_CELL_LENGTH) from error


def _cells(row: Sequence[object], line: int) -> list[str]:
    if any(row[MAX_COLUMNS:]):
        raise PastALimit("file_too_many_columns", line=line, cap=MAX_COLUMNS)
    row = row[:MAX_COLUMNS]
    if any(isinstance(cell, str) and len(cell) > MAX_CELL_LENGTH for cell in row):
        raise PastALimit("file_cell_too_long", line=line, cap=MAX_CELL_LENGTH)
    return [_text(cell) for cell in row]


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
    text = str(cell).strip()[:_CHARACTERS_READ]
    if not text.isascii() or "\0" in text:
        text = normalize("NFKC", text)[:_CHARACTERS_READ].translate(_INVISIBLE)  # it can grow
    return " ".join(text.split())


def _sheets(content: bytes) -> Iterator[Iterable[Sequence[object]]]:
    with _refusing_damage():
        if content.startswith(_ZIP):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise Unreadable("file_too_large_unpacked", cap=MAX_UNPACKED_BYTES)
        book = load_workbook(io.BytesIO(content))
        tables = (s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
        for name in islice(tables, _SHEETS_TRIED):
            yield _rows(book.get_sheet_by_name(name))


def _rows(sheet: CalamineSheet) -> Iterator[Sequence[object]]:
    last_row, _ = sheet.end or (0, 0)
    if last_row * sheet.width > _MAX_CELLS_IN_A_SHEET:
        raise Unreadable("file_stray_cell")
    return sheet.iter_rows()
