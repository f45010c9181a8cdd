"""Checks stored days against the prices' totals.

It is done on each reading, so it does not matter whether the prices or the trades came first.
"""

from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeAlias

from sqlalchemy import BigInteger, and_, func, or_, select, type_coerce

from market.values import Source
from store.database import Database
from store.tables import prices, securities
from store.tables.floorsheet import floorsheet_days, floorsheet_securities

Verdict: TypeAlias = Literal["whole", "cut_short", "different", "unchecked"]
"""`cut_short` lacks units that the prices have. `different` disagrees in any other way."""

_ONE_RUPEE = 10_000
_LEAST_SHARE_CHECKED = 0.8
"""Of a day's securities. The open data set has prices for about 95% of them."""


@dataclass(frozen=True)
class CheckedDay:
    """A stored day, and how it compares with the prices."""

    day: date
    source: Source
    verdict: Verdict
    disagreeing: int
    """How many securities' totals differ from their prices'."""
    unidentified: int
    """How many trades are in securities whose symbols are unknown."""


_ours = floorsheet_securities.c
_SAME_ROW = and_(_ours.day == prices.c.day, _ours.symbol == prices.c.symbol)
_UNITS_MISSING = prices.c.volume - func.coalesce(_ours.quantity, 0)
_DIFFERS = or_(
    _UNITS_MISSING != 0,
    func.abs(type_coerce(prices.c.turnover - _ours.amount, BigInteger)) > _ONE_RUPEE,
)


async def check_days(database: Database, first: date, last: date) -> list[CheckedDay]:
    """Each stored day of the period, oldest first."""
    compared = (
        select(
            prices.c.day,
            func.count(_ours.symbol).label("priced"),
            func.count().filter(_UNITS_MISSING > 0).label("short"),
            func.count().filter(_DIFFERS).label("differing"),
        )
        .outerjoin_from(prices, floorsheet_securities, _SAME_ROW)
        # Naming the symbols lets the primary key find the rows, and leaves out the indices.
        .where(prices.c.symbol.in_(select(securities.c.symbol)))
        .where(prices.c.day.between(first, last), prices.c.volume.is_not(None))
        .group_by(prices.c.day)
    )
    days = floorsheet_days.c
    traded = select(func.count()).where(_ours.day == days.day).scalar_subquery()
    stored = select(days.day, days.source, days.unidentified, traded)
    rows = await database.rows(stored.where(days.day.between(first, last)).order_by(days.day))
    if not rows:
        return []
    counts = {day: rest for day, *rest in await database.rows(compared)}
    checked = []
    for day, source, unidentified, securities_traded in rows:
        priced, short, differing = counts.get(day, (0, 0, 0))
        verdict = _verdict(priced / securities_traded, short, differing)
        checked.append(CheckedDay(day, source, verdict, differing, unidentified))
    return checked


def _verdict(share_priced: float, short: int, differing: int) -> Verdict:
    if differing:
        return "cut_short" if short else "different"
    return "whole" if share_priced >= _LEAST_SHARE_CHECKED else "unchecked"


async def units_missing(database: Database, symbol: str, days: list[date]) -> dict[date, int]:
    """How many of a security's units the floorsheet lacks, on those days that have its prices."""
    query = (
        select(prices.c.day, _UNITS_MISSING)
        .outerjoin_from(prices, floorsheet_securities, _SAME_ROW)
        .where(prices.c.symbol == symbol, prices.c.day.in_(days), prices.c.volume.is_not(None))
    )
    return {day: int(missing) for day, missing in await database.rows(query)}
