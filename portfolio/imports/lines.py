"""A file's rows as plain JSON values, which is how a card stores them.

Dates and decimals are slow to convert and to pickle, so only a child process handles them.
"""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from portfolio.entries import Entry, Kind

Line = tuple[str, Kind, date, Decimal, Decimal | None, Decimal | None, str]
"""An entry's fields from `symbol` to `reference`."""

_LINES = TypeAdapter(list[Line], config=ConfigDict(str_strip_whitespace=True, allow_inf_nan=False))


def as_plain(entry: Entry) -> list[Any]:
    figures = map(_number, (entry.quantity, entry.price, entry.balance))
    return [entry.symbol, entry.kind, entry.day.isoformat(), *figures, entry.reference]


def parse_lines(lines: Sequence[object]) -> list[Line]:
    """Raises ValidationError."""
    return _LINES.validate_python(lines)


def _number(figure: Decimal | None) -> int | float | None:
    if figure is None:
        return None
    return int(figure) if figure == figure.to_integral_value() else float(figure)
