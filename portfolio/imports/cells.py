"""Numbers and dates, as a spreadsheet may have respelled them.

One cell can be ambiguous where its file is not, so each reader first looks at all of its cells.
"""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal

from portfolio.imports.sheets import Unreadable

_RUPEES = r"(?:n?rs|npr|रु|रू)\.?"
_BESIDE_A_NUMBER = re.compile(
    rf"^{_RUPEES}|(?:{_RUPEES}|/-|kitta|कित्ता|units?)$|[ '’]", re.IGNORECASE
)
_POINT = re.compile(r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?")
_COMMA = re.compile(r"(?:\d{1,3}(?:\.\d{3})+|\d+)(?:,\d+)?")
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?e[+-]?\d\d?", re.IGNORECASE)
_TOO_LARGE = 10**10

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(r"[ T,]\d{1,2}:\d\d")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class Numbers:
    """Reads a file's numbers, in the format that its cells share."""

    def __init__(self, cells: Iterable[str], separator: str) -> None:
        texts = {_BESIDE_A_NUMBER.sub("", cell) for cell in cells}
        self._point = any(_POINT.fullmatch(t) and not _COMMA.fullmatch(t) for t in texts)
        self._comma = any(_COMMA.fullmatch(t) and not _POINT.fullmatch(t) for t in texts)
        if not (self._point or self._comma):
            self._point = separator != ";"  # spreadsheets use a semicolon where a comma is decimal

    def read(self, cell: str, line: int) -> Decimal | None:
        """None if it is not a number."""
        text = _BESIDE_A_NUMBER.sub("", cell)
        if _EXPONENT.fullmatch(text):
            return _kept(Decimal(text.replace(",", ".")))
        by_point = Decimal(text.replace(",", "")) if _POINT.fullmatch(text) else None
        by_comma = (
            Decimal(text.replace(".", "").replace(",", ".")) if _COMMA.fullmatch(text) else None
        )
        number = by_point if by_point is not None else by_comma
        if by_point is not None and by_comma is not None and by_point != by_comma:
            if self._point == self._comma:
                raise Unreadable("file_unclear_number", line=line, cell=cell)
            number = by_point if self._point else by_comma
        return _kept(number)


def _kept(number: Decimal | None) -> Decimal | None:
    return round(number, 4) if number is not None and number < _TOO_LARGE else None


class Dates:
    """Reads a file's dates, in the order of day and month that its cells share."""

    def __init__(self, cells: Iterable[str]) -> None:
        both = [_readings(cell) for cell in set(cells)]
        self._day_first = any(day_first and not month_first for day_first, month_first in both)
        self._month_first = any(month_first and not day_first for day_first, month_first in both)

    def read(self, cell: str, line: int) -> date | None:
        """None if it is not a date."""
        day_first, month_first = _readings(cell)
        if day_first and month_first and day_first != month_first:
            if self._day_first == self._month_first:
                raise Unreadable("file_unclear_date", line=line, cell=cell)
            return day_first if self._day_first else month_first
        return day_first or month_first


def _readings(cell: str) -> tuple[date | None, date | None]:
    """With the day first, and with the month first. Most spellings mean the same either way."""
    text = _TIME.split(cell, maxsplit=1)[0].rstrip(" ,").casefold()
    if re.fullmatch(r"[345]\d{4}(\.\d+)?", text):
        serial = _SPREADSHEET_EPOCH + timedelta(days=int(text[:5]))
        return serial, serial
    parts = re.findall(r"\d+|[a-z]{3,}", text[:40])
    parts = [text[:4], text[4:6], text[6:]] if re.fullmatch(r"\d{8}", text) else parts[-3:]
    if len(parts) != 3:
        return None, None
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        return (_date(first, second, third),) * 2
    if first.isalpha() or second.isalpha():
        month, day = (first, second) if first.isalpha() else (second, first)
        return (_date(third, month, day),) * 2
    return _date(third, second, first), _date(third, first, second)


def _date(year: str, month: str, day: str) -> date | None:
    try:
        number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
        return date(int(year) + 2000 * (len(year) == 2), number, int(day))
    except (ValueError, OverflowError):
        return None
