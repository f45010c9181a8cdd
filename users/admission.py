"""Who may use the bot, and who may be sent a notice, by the rule of their platform."""

from collections.abc import Awaitable, Callable
from typing import Literal, TypeAlias

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from config.settings import Settings
from messaging import platforms
from messaging.events import Address
from messaging.platforms import Admission
from store.tables import users
from users.people import Person

Vouch: TypeAlias = Callable[[str], Awaitable[bool]]

_BY_INVITATION = (Admission.INVITED, Admission.VOUCHED)


async def access_of(
    person: Person, address: Address, settings: Settings, vouch: Vouch | None
) -> Literal["member", "admin"] | None:
    """What someone who writes from this address may do. None if they are not let in."""
    platform = platforms.named(address.platform)
    if platform.admission is Admission.SHELL:  # whoever has the shell is the operator
        is_operator = platforms.of_user(person.id) is platform
        return "admin" if is_operator or person.role == "admin" else "member"
    if platform.admission is Admission.NOBODY or person.role == "blocked":
        return None
    if person.role:
        return person.role
    if settings.access == "open":
        return "member"
    can_vouch = platforms.of_user(person.id).admission is Admission.VOUCHED  # they may be elsewhere
    vouched = can_vouch and vouch and await vouch(person.id)
    return "member" if vouched else None


def may_be_notified(person: Person, settings: Settings) -> bool:
    """A platform that vouches is not asked, since it stops delivering to those who leave."""
    admission = platforms.of_user(person.id).admission
    if admission is Admission.NOBODY or person.role == "blocked":
        return False
    if admission in (Admission.VOUCHED, Admission.SHELL):
        return True
    return person.role is not None or settings.access == "open"


def may_ask_for_access(person: Person) -> bool:
    """Nobody has let them in or blocked them, and their platform admits those who are invited."""
    return person.role is None and platforms.of_user(person.id).admission in _BY_INVITATION


async def admins_in_chat(connection: AsyncConnection) -> list[Person]:
    """The admins who can be sent a card, which those at the shell cannot."""
    rows = await connection.execute(select(users).where(users.c.role == "admin"))
    admins = (Person(*row) for row in rows)
    return [admin for admin in admins if platforms.of_user(admin.id).admission in _BY_INVITATION]
