"""When and how each user wants to be notified."""

from datetime import UTC, datetime, time, timedelta
from typing import Literal, TypeAlias
from zoneinfo import ZoneInfo

from pydantic import field_validator
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from config.clock import NEPAL
from messaging.events import Value
from store.database import Transaction
from store.tables import preferences
from store.upsert import upsert

Applicant: TypeAlias = Literal["public", "workers_abroad", "local_residents"]


class Preferences(Value):
    """One user's notification settings."""

    muted: bool = False
    muted_until: datetime | None = None
    """When a timed mute ends. Ask `is_muted`, since nothing is rewritten then."""
    zone: str = NEPAL.key
    quiet_hours: tuple[time, ...] = ()
    """From and until, in the user's zone; or none."""
    deadlines: bool = True
    ipo_kinds: tuple[Applicant, ...] = ("public",)
    by_email: bool = False
    told_of_pictures: bool = False
    """They have been told that their pictures go to Anthropic."""

    @field_validator("ipo_kinds")
    @classmethod
    def _with_the_public(cls, kinds: tuple[Applicant, ...]) -> tuple[Applicant, ...]:
        """Adds the public quota, which is open to anyone who may apply for a reserved one."""
        return ("public", *kinds) if kinds and "public" not in kinds else kinds

    def is_muted(self, now: datetime) -> bool:
        return self.muted and (self.muted_until is None or now < self.muted_until)

    def first_chance(self, now: datetime) -> datetime:
        """The earliest time to notify: now, or else the end of the quiet hours."""
        if not self.quiet_hours:
            return now
        (begin, end), local = self.quiet_hours, now.astimezone(ZoneInfo(self.zone))
        clock = local.time()
        if not (begin <= clock < end if begin <= end else not end <= clock < begin):
            return now
        day = local.date() + timedelta(days=clock >= end)
        ends = datetime.combine(day, end, local.tzinfo).replace(fold=local.fold)
        return max(ends.astimezone(UTC), now)


async def read(connection: AsyncConnection, user: str) -> Preferences:
    query = select(preferences.c.chosen).where(preferences.c.user_id == user)
    return Preferences.model_validate(await connection.scalar(query) or {})


async def change(tx: Transaction, user: str, **changes: object) -> Preferences:
    chosen = Preferences.model_validate(dict(await read(tx, user)) | changes)
    await upsert(tx, preferences, [{"user_id": user, "chosen": chosen.model_dump(mode="json")}])
    return chosen
