"""Stores each company's profile from NEPSE, so that it need not be fetched every time."""

from dataclasses import fields
from decimal import Decimal

from sqlalchemy import select

from market.companies import reports
from market.values import Profile
from store.database import Database, Transaction
from store.tables import profiles
from store.upsert import upsert

_COLUMNS = [field.name for field in fields(Profile) if field.name in profiles.c]
_PROFILES = select(profiles.c.symbol, *(profiles.c[name] for name in _COLUMNS))


async def read(database: Database, symbol: str) -> Profile:
    """A company's stored profile, which is empty if it was never fetched."""
    rows = await database.rows(_PROFILES.where(profiles.c.symbol == symbol))
    return Profile(*rows[0][1:]) if rows else Profile()


async def read_all(database: Database) -> dict[str, Profile]:
    return {symbol: Profile(*values) for symbol, *values in await database.rows(_PROFILES)}


async def par_values(database: Database) -> dict[str, Decimal]:
    query = select(profiles.c.symbol, profiles.c.par_value).where(profiles.c.par_value.is_not(None))
    return {row.symbol: row.par_value for row in await database.rows(query)}


async def save(tx: Transaction, symbol: str, profile: Profile) -> None:
    """A figure that the exchange left out this time keeps its last known value."""
    row = {name: value for name in _COLUMNS if (value := getattr(profile, name)) is not None}
    if profile.report:  # these three belong together
        row |= {"eps": profile.eps, "book_value": profile.book_value}
    if row:
        await upsert(tx, profiles, [{"symbol": symbol} | row])
    if profile.report:
        await reports.save(tx, {symbol: profile.reports})
