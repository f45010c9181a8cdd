"""Showing and changing when the bot speaks first."""

import asyncio
from datetime import datetime, time, timedelta
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field
from sqlalchemy import delete
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.events import Address
from messaging.replies import Button, Card
from messaging.words import Phrase, Words
from store.database import Transaction
from store.tables import outbox
from tools.context import Personal
from tools.definition import Risk, tool
from tools.results import Plan, PublicRefusal, Refusal, Result
from tools.runtime.limits import MINUTE
from users import digests, mailboxes, preferences
from users.preferences import Applicant, Preferences

LONGEST_MUTE = timedelta(days=365)

_PLACES = {
    place: zone
    for zone, places in {
        "Asia/Kathmandu": "nepal pokhara नेपाल काठमाडौं काठमाडौँ काठमाण्डौ पोखरा",
        "Asia/Kolkata": "india delhi भारत दिल्ली",
        "Asia/Qatar": "doha दोहा कतार",
        "Asia/Dubai": "uae abu_dhabi युएई दुबई",
        "Asia/Riyadh": "saudi saudi_arabia साउदी",
        "Asia/Kuwait": "कुवेत",
        "Asia/Kuala_Lumpur": "malaysia मलेसिया",
        "Asia/Seoul": "korea कोरिया",
        "Asia/Tokyo": "japan जापान",
        "Europe/London": "uk बेलायत लन्डन",
        "Australia/Sydney": "सिड्नी",
    }.items()
    for place in places.split()
}


class Chosen(Result):
    """The user's settings for notifications."""

    chosen: Preferences = Field(exclude=True)
    digest: bool
    can_email: bool
    address: str | None = Field(exclude=True)
    now: datetime | None = Field(None, exclude=True)

    def _is_muted(self) -> bool:
        return self.chosen.is_muted(self.now) if self.now else self.chosen.muted

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (Button.running(words("settings.unmute"), "unmute"),) if self._is_muted() else ()

    def _mute_line(self, words: Words) -> str:
        chosen = self.chosen
        if not self._is_muted():
            return words("settings.speaking")
        if chosen.muted_until is None:
            return words("settings.muted")
        ends = chosen.muted_until.astimezone(ZoneInfo(chosen.zone))
        clock = f"{ends:%H:%M}"
        return words("settings.muted_until", day=ends.date(), time=clock, zone=chosen.zone)

    def card(self, words: Words) -> Card:
        def switch(on: bool) -> Phrase:
            return Phrase("settings.on" if on else "settings.off")

        chosen, none = self.chosen, Phrase("settings.none")
        hours = "–".join(f"{edge:%H:%M}" for edge in chosen.quiet_hours)
        kinds = [Phrase(f"settings.{kind}") for kind in chosen.ipo_kinds]
        lines = [
            self._mute_line(words),
            "",
            words("settings.digest", state=switch(self.digest)),
            words("settings.deadlines", state=switch(chosen.deadlines)),
            words("settings.ipo_kinds", kinds=kinds or none),
            words("settings.quiet", hours=hours or none),
            words("settings.zone", zone=chosen.zone),
        ]
        if self.can_email:
            lines.append(words("settings.address", address=self.address or none))
            lines.append(words("settings.by_email", state=switch(chosen.by_email)))
        return Card(title=words("settings.title"), lines=tuple(lines))


async def _chosen(context: Personal, connection: AsyncConnection) -> Chosen:
    return Chosen(
        chosen=await preferences.read(connection, context.user),
        digest=await digests.is_subscribed(connection, Address.direct(context.user)),
        can_email=bool(context.settings.smtp_host),
        address=await mailboxes.address_of(connection, context.user),
        now=context.now,
    )


@tool(Risk.MEDIUM, offered=False)
async def get_settings(context: Personal) -> Chosen:
    """What the user has chosen about alerts, reminders and the digest."""
    async with context.database.read() as connection:
        return await _chosen(context, connection)


@cache
def _zones() -> dict[str, str]:
    known = sorted(available_timezones(), key=lambda zone: ("/" in zone, zone))
    names = {name: zone for zone in known for name in (zone, zone.rpartition("/")[2])}
    # Etc/GMT+5 is five hours behind GMT, which nobody who types it expects.
    return {name.casefold(): zone for name, zone in names.items() if "GMT" not in zone} | _PLACES


@tool(Risk.HIGH, offered=False)
async def change_settings(
    context: Personal,
    muted: bool | None = None,
    zone: Annotated[str | None, Field(max_length=60)] = None,
    quiet_hours: tuple[time, time] | tuple[()] | None = None,
    deadlines: bool | None = None,
    ipo_kinds: tuple[Applicant, ...] | None = None,
    by_email: bool | None = None,
    muted_minutes: Annotated[int, Field(gt=0, le=LONGEST_MUTE // MINUTE)] | None = None,
) -> Plan:
    """Changes the settings that are given, and leaves the others.

    With `muted_minutes` it mutes the user, and the mute ends by itself.
    """
    muted = True if muted_minutes else muted
    named = (
        (await asyncio.to_thread(_zones)).get("_".join(zone.casefold().split())) if zone else None
    )
    if zone and not named:
        raise PublicRefusal("unknown_zone", asked=zone)
    given: dict[str, object] = {
        "muted": muted,
        "zone": named,
        "quiet_hours": quiet_hours,
        "deadlines": deadlines,
    }
    given |= {"ipo_kinds": ipo_kinds, "by_email": by_email}
    changes = {name: value for name, value in given.items() if value is not None}
    if muted is not None:
        changes["muted_until"] = context.now + muted_minutes * MINUTE if muted_minutes else None

    async def apply(tx: Transaction) -> Chosen:
        if by_email and not await mailboxes.address_of(tx, context.user):
            raise Refusal("no_address")
        await preferences.change(tx, context.user, **changes)
        if muted:  # with what was being held for the end of their quiet hours
            held = (outbox.c.user_id == context.user) & outbox.c.due_at.is_not(None)
            await tx.execute(delete(outbox).where(held))
        return await _chosen(context, tx)

    return Plan({}, Card(), apply)
