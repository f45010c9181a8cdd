"""New users who have no id from another platform, and the names that they were invited under."""

import secrets
import string
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator
from sqlalchemy import insert, select

from store.database import Database, Transaction
from store.tables.web_sign_ins import user_names
from users import people
from users.web import sign_in_links

MOST_NAME_CHARACTERS = 40
_JOINERS = "\u200c\u200d"  # Devanagari is spelled with them


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    is_printable = all(letter.isprintable() or letter in _JOINERS for letter in name)
    if not (0 < len(name) <= MOST_NAME_CHARACTERS and is_printable):
        raise ValueError(f"A name has 1 to {MOST_NAME_CHARACTERS} printable characters.")
    return name


Name = Annotated[str, AfterValidator(checked_name)]


@dataclass(frozen=True)
class Invitation:
    """A new member, and the link that signs them in."""

    user: str
    link: str = field(repr=False)


def new_user_id(prefix: str) -> str:
    return f"{prefix}:{''.join(secrets.choice(string.ascii_lowercase) for _ in range(12))}"


async def invite(
    database: Database, tx: Transaction, site: str, prefix: str, name: str, now: datetime
) -> Invitation:
    """Always makes a new user, so that a name that is already in use opens nobody's data."""
    user = new_user_id(prefix)
    await people.set_role(database, tx, user, "member")
    await tx.execute(insert(user_names).values(user_id=user, name=name))
    link = await sign_in_links.make(tx, site, user, now + sign_in_links.INVITATION_LIFE)
    return Invitation(user, link)


async def name_of(database: Database, user: str) -> str | None:
    rows = await database.rows(select(user_names.c.name).where(user_names.c.user_id == user))
    return rows[0].name if rows else None


async def names(database: Database) -> dict[str, str]:
    return {row.user_id: row.name for row in await database.rows(select(user_names))}
