"""Reads yonepse's archive of the indices, which has a file for each month since July 1997."""

from datetime import date
from decimal import Decimal
from statistics import median
from typing import Annotated

from pydantic import BaseModel, Field

from market.datasets.reading import BadShape, Tally, json_value, shaped
from market.feeds.nepse_replies import Number
from market.symbols.indices import INDICES
from market.values import Bar, two_places

MANIFEST = "indices/manifest.json"

_SYMBOLS = {index.code: index.symbol for index in INDICES.values()}
_MOST_FROM_THE_MEDIAN = 2
"""No index has doubled or halved within a month, so such a close is a slip in the file."""


class Manifest(BaseModel):
    """The months that the archive has, and its last day."""

    months: list[Annotated[str, Field(pattern=r"^\d{4}-\d\d$")]] = Field(
        alias="availableMonths", max_length=1200
    )
    last_day: date = Field(alias="finalizedThrough")


class _Month(BaseModel):
    dates: list[date]
    columns: list[str]
    series: dict[str, list[list[Number | None]]]


def month_file(month: str) -> str:
    return f"indices/monthly/{month}.json"


def read_manifest(content: bytes) -> Manifest:
    return shaped(json_value(content), Manifest)


def read_month(content: bytes, last_day: date, tally: Tally) -> dict[str, list[Bar]]:
    """By the index's symbol. Days after `last_day` are left out, as they may not be final."""
    month = shaped(json_value(content), _Month)
    if not {"dateIndex", "close"} <= set(month.columns) or not month.series.get("NEPSE"):
        raise BadShape("it lacks the columns dateIndex and close, or the NEPSE index")
    found = {}
    for code in month.series.keys() & _SYMBOLS.keys():
        rows = month.series[code]
        bars = [bar for row in rows if (bar := _bar(month, row)) and bar.day <= last_day]
        usual = median(bar.close for bar in bars) if bars else Decimal(0)
        low, high = usual / _MOST_FROM_THE_MEDIAN, usual * _MOST_FROM_THE_MEDIAN
        kept = found[_SYMBOLS[code]] = [bar for bar in bars if low < bar.close < high]
        tally.read += len(rows)
        if len(kept) < len(rows):
            tally.dropped["no final or believable close"] += len(rows) - len(kept)
    return found


def _bar(month: _Month, row: list[Decimal | None]) -> Bar | None:
    """Older rows are short and have the turnover under `volume`, so only levels are read."""
    cells = dict(zip(month.columns, row, strict=False))
    position = cells.get("dateIndex")
    if position is None or not 0 <= position < len(month.dates):
        raise BadShape("a row's dateIndex is not that of a date")
    close, open_, high, low = (
        two_places(level) if (level := cells.get(name)) and level > 0 else None
        for name in ("close", "open", "high", "low")
    )
    return Bar(month.dates[int(position)], close, open=open_, high=high, low=low) if close else None
