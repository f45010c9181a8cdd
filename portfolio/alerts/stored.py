"""Alerts in the store."""

from collections.abc import Iterable
from dataclasses import asdict, fields
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from portfolio.alerts.conditions import LEVELS, Alert, Condition
from store.database import Database, Transaction
from store.tables import alerts

_ALERTS = select(*(alerts.c[field.name] for field in fields(Alert)))
_TRIP = (
    update(alerts)
    .where(
        alerts.c.symbol == bindparam("of"),
        alerts.c.gauge == bindparam("on"),
        alerts.c.level <= bindparam("reading"),
        alerts.c.from_day <= bindparam("day"),
    )
    .values(tripped=True)
)


class Reading(NamedTuple):
    """One symbol's value on one gauge, to compare with the alerts' levels."""

    of: str
    on: Condition
    reading: Decimal
    day: date


async def _where(connection: AsyncConnection, *conditions: ColumnElement[bool]) -> list[Alert]:
    rows = await connection.execute(_ALERTS.where(*conditions).order_by(alerts.c.id))
    return [Alert(*row) for row in rows]


async def of_user(connection: AsyncConnection, user: str) -> list[Alert]:
    return await _where(connection, alerts.c.user_id == user)


async def for_disclosure(connection: AsyncConnection, symbol: str, day: date) -> list[Alert]:
    column = alerts.c
    return await _where(
        connection, column.symbol == symbol, column.gauge == "disclosure", column.from_day <= day
    )


async def add(tx: Transaction, alert: Alert) -> None:
    row = {name: value for name, value in asdict(alert).items() if name != "id"}
    await tx.execute(insert(alerts), row | {"tripped": False})


async def remove(tx: Transaction, removed: Iterable[Alert]) -> None:
    await tx.execute(delete(alerts).where(alerts.c.id.in_([alert.id for alert in removed])))


async def trip(tx: Transaction, readings: Iterable[Reading]) -> None:
    """One search of the index for each reading, which touches only the alerts that it reaches."""
    await tx.execute(_TRIP, [reading._asdict() for reading in readings])


async def trip_levels(tx: Transaction, symbol: str, day: date) -> None:
    """Those that wait for a price chosen before the day, however far off it is."""
    column = alerts.c
    waiting = (column.symbol == symbol) & column.gauge.in_(LEVELS) & (column.priced_on < day)
    await tx.execute(update(alerts).where(waiting).values(tripped=True))


async def tripped(database: Database, after: int, most: int) -> list[Alert]:
    query = _ALERTS.where(alerts.c.tripped == True).order_by(alerts.c.id)  # noqa: E712 (IS TRUE would not use the index)
    return [
        Alert(*row) for row in await database.rows(query.where(alerts.c.id > after).limit(most))
    ]


async def settle(tx: Transaction, alert: Alert) -> bool:
    """Stores a tripped alert as it now stands. False if it was settled or removed meanwhile."""
    row = {name: getattr(alert, name) for name in ("value", "priced_on", "gauge", "level")}
    settled = update(alerts).where(alerts.c.id == alert.id, alerts.c.tripped)
    return (await tx.execute(settled.values(row | {"tripped": False}))).rowcount == 1
