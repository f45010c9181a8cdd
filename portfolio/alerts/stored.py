"""Alerts in the store.

New prices change many users' alerts in one statement. It skips those that an open write has
changed: a user's write changes an armed alert only by removing it.
"""

from collections.abc import Iterable
from dataclasses import asdict, fields
from datetime import date
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Update,
    bindparam,
    delete,
    exists,
    insert,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from portfolio.alerts.conditions import FROM_HISTORY, HOLDINGS, LEVELS, Alert, Condition
from store.columns import ten_thousandths
from store.database import Database, Transaction
from store.many_rows.row_locks import unlocked
from store.tables import alerts, securities

_ALERTS = select(*(alerts.c[field.name] for field in fields(Alert)))
_HUNDRED, _PAISA = 1_000_000, 100  # in the ten-thousandths that are stored


class Reading(NamedTuple):
    """One symbol's value on one gauge, to compare with the alerts' levels."""

    of: str
    on: Condition
    reading: Decimal
    day: date


class High(NamedTuple):
    """A price that was reached on a day, which counts for the trailing stops set by `set_by`."""

    of: str
    price: Decimal
    day: date
    set_by: date


async def _where(connection: AsyncConnection, *conditions: ColumnElement[bool]) -> list[Alert]:
    rows = await connection.execute(_ALERTS.where(*conditions).order_by(alerts.c.id))
    return [Alert(*row) for row in rows]


async def of_user(connection: AsyncConnection, user: str) -> list[Alert]:
    """Those that the user set. An alert on all holdings counts once."""
    return await _where(connection, alerts.c.user_id == user, alerts.c.parent_id.is_(None))


async def children_of(connection: AsyncConnection, parent: Alert) -> list[Alert]:
    column = alerts.c
    return await _where(connection, column.user_id == parent.user_id, column.parent_id == parent.id)


async def note_new_holdings(tx: Transaction, user: str) -> None:
    """Marks the user's alerts on all holdings, to be brought in step with their ledger."""
    own = update(alerts).where(alerts.c.user_id == user, alerts.c.symbol == HOLDINGS)
    await tx.execute(own.values(tripped=True))


async def users_with_new_holdings(database: Database) -> set[str]:
    query = select(alerts.c.user_id, alerts.c.symbol).where(alerts.c.tripped == True)  # noqa: E712 (IS TRUE would not use the index)
    return {user for user, symbol in await database.rows(query) if symbol == HOLDINGS}


async def symbols_needing_history(database: Database) -> set[str]:
    """One search of the index for each security, however many alerts there are."""
    watched = exists().where(
        alerts.c.symbol == securities.c.symbol, alerts.c.gauge.in_(FROM_HISTORY)
    )
    return {symbol for (symbol,) in await database.rows(select(securities.c.symbol).where(watched))}


async def for_disclosure(connection: AsyncConnection, symbol: str, day: date) -> list[Alert]:
    column = alerts.c
    return await _where(
        connection, column.symbol == symbol, column.gauge == "disclosure", column.from_day <= day
    )


async def add(tx: Transaction, alert: Alert, *, tripped: bool = False) -> None:
    row = {name: value for name, value in asdict(alert).items() if name != "id"}
    await tx.execute(insert(alerts), row | {"tripped": tripped})


async def remove(tx: Transaction, removed: Iterable[Alert]) -> None:
    """An alert on all holdings takes with it those on each one."""
    column, gone = alerts.c, list(removed)
    ids, users = [alert.id for alert in gone], {alert.user_id for alert in gone}
    await tx.execute(delete(alerts).where(column.id.in_(ids)))
    await tx.execute(delete(alerts).where(column.user_id.in_(users), column.parent_id.in_(ids)))


def _update(dialect: str, *conditions: ColumnElement[bool]) -> Update:
    return update(alerts).where(unlocked(dialect, alerts, *conditions))


@cache
def _raise_peaks(dialect: str) -> Update:
    high = bindparam("high", type_=BigInteger)
    stop = high * (_HUNDRED - alerts.c.value.cast(BigInteger)) // _HUNDRED
    return _update(
        dialect,
        alerts.c.symbol == bindparam("of"),
        alerts.c.gauge == "trailing",
        alerts.c.peak < high,
        alerts.c.from_day <= bindparam("set_by"),
    ).values(
        peak=high, priced_on=bindparam("day"), level=-((stop + _PAISA // 2) // _PAISA * _PAISA)
    )


@cache
def _trip(dialect: str) -> Update:
    return _update(
        dialect,
        alerts.c.symbol == bindparam("of"),
        alerts.c.gauge == bindparam("on"),
        alerts.c.level <= bindparam("reading"),
        alerts.c.from_day <= bindparam("day"),
    ).values(tripped=True)


async def raise_peaks(tx: Transaction, highs: Iterable[High]) -> None:
    """Lifts, within the database, only the trailing stops whose peak has been passed."""
    rows = [
        {"of": high.of, "high": ten_thousandths(high.price), "day": high.day, "set_by": high.set_by}
        for high in highs
    ]
    if rows:
        await tx.execute(_raise_peaks(tx.dialect.name), rows)


async def trip(tx: Transaction, readings: Iterable[Reading]) -> None:
    """One search of the index for each reading, which touches only the alerts that it reaches."""
    await tx.execute(_trip(tx.dialect.name), [reading._asdict() for reading in readings])


async def trip_levels(tx: Transaction, symbol: str, day: date) -> None:
    """Marks for review the symbol's price alerts that were set before the day, reached or not."""
    column = alerts.c
    waiting = (
        (column.symbol == symbol)
        & column.gauge.in_((*LEVELS, "trailing"))
        & (column.priced_on < day)
    )
    await tx.execute(_update(tx.dialect.name, waiting).values(tripped=True))


async def tripped(database: Database, after: int, most: int) -> list[Alert]:
    query = _ALERTS.where(alerts.c.tripped == True).order_by(alerts.c.id)  # noqa: E712 (IS TRUE would not use the index)
    return [
        Alert(*row) for row in await database.rows(query.where(alerts.c.id > after).limit(most))
    ]


async def settle(tx: Transaction, alert: Alert) -> bool:
    """Stores a tripped alert as it now stands. False if it was settled or removed meanwhile."""
    changing = ("value", "priced_on", "from_day", "gauge", "level", "peak")
    row = {name: getattr(alert, name) for name in changing}
    settled = update(alerts).where(alerts.c.id == alert.id, alerts.c.tripped)
    return (await tx.execute(settled.values(row | {"tripped": False}))).rowcount == 1
