"""Reads the numbers and dates that people type in commands."""

import re
from datetime import date, timedelta
from decimal import Decimal

from market.sambat import from_sambat

_DIGITS = str.maketrans("०१२३४५६७८९", "0123456789")
_NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?")
_DATE = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")
_FIRST_SAMBAT_YEAR = 2050  # NEPSE opened in 2050 BS, and no trade is that late in the Gregorian
_DAYS_AGO = {"today": 0, "aja": 0, "aaja": 0, "आज": 0, "yesterday": 1, "hijo": 1, "हिजो": 1}


def read_number(word: str) -> Decimal | None:
    word = word.translate(_DIGITS)
    return Decimal(word.replace(",", "")) if _NUMBER.fullmatch(word) else None


def read_date(word: str, today: date) -> date | None:
    """Year first, in either calendar. Raises ValueError for a day that does not exist."""
    if word.casefold() in _DAYS_AGO:
        return today - timedelta(days=_DAYS_AGO[word.casefold()])
    match = _DATE.fullmatch(word.translate(_DIGITS))
    if match is None:
        return None
    year, month, day = map(int, match.groups())
    return from_sambat(year, month, day) if year >= _FIRST_SAMBAT_YEAR else date(year, month, day)
