"""What the exchange says about each company, kept in the store between askings."""

from dataclasses import asdict, fields
from datetime import datetime

from sqlalchemy import select

from market.figures import Profile
from store.database import Database, Transaction
from store.tables import profiles
from store.upsert import upsert


async def read(database: Database, symbol: str) -> tuple[Profile, datetime | None]:
    """The profile, and when it was fetched. One that never was has nothing in it."""
    for row in await database.rows(select(profiles).where(profiles.c.symbol == symbol)):
        return Profile(*(getattr(row, field.name) for field in fields(Profile))), row.fetched_at
    return Profile(), None


async def save(tx: Transaction, symbol: str, profile: Profile, now: datetime) -> None:
    await upsert(tx, profiles, [{"symbol": symbol, "fetched_at": now} | asdict(profile)])
