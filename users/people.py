"""Who has been let in or shut out, and which language each reads."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from sqlalchemy import Text, bindparam, delete, exists, func, select

from messaging import platforms
from messaging.words import Language
from store.database import Database, Transaction
from store.tables import blocks, users
from store.upsert import insert_missing, upsert
from users import access_requests
from users.web import sign_outs

Access: TypeAlias = Literal["member", "admin", "blocked"]

USER_ID = platforms.user_id_pattern()
"""The ids of the platforms that have a folder, for a schema that needs a pattern."""


@dataclass(frozen=True)
class Person:
    """A user, with their access and their language."""

    id: str
    role: Access | None = None
    """None if the operator has said nothing about them."""
    language: Language | None = None
    pinned_language: Language | None = None


_ASKED = select(bindparam("user", type_=Text).label("id")).subquery()
_FIND = select(
    users.c.role,
    users.c.language,
    users.c.pinned_language,
    exists().where(blocks.c.subject == bindparam("subject")),
).select_from(_ASKED.outerjoin(users, users.c.id == _ASKED.c.id))


async def find(database: Database, user: str) -> Person:
    subject = database.pseudonym("block", user)
    [(role, language, pinned, blocked)] = await database.rows(_FIND, user=user, subject=subject)
    return Person(user, role or ("blocked" if blocked else None), language, pinned)


async def everyone(database: Database) -> tuple[list[Person], int]:
    """Also counts the blocks on people who have since deleted their data, and so have no name."""
    people = [Person(*row) for row in await database.rows(select(users).order_by(users.c.id))]
    [(blocked,)] = await database.rows(select(func.count()).select_from(blocks))
    return people, blocked - sum(person.role == "blocked" for person in people)


async def set_role(database: Database, tx: Transaction, user: str, role: Access) -> None:
    """It settles any request of theirs, so that an old card cannot undo this."""
    await upsert(tx, users, [{"id": user, "role": role}])
    await access_requests.forget(tx, user)
    subject = database.pseudonym("block", user)
    if role == "blocked":
        await insert_missing(tx, blocks, [{"subject": subject}])
        await sign_outs.end_all(tx, user)
    else:
        await tx.execute(delete(blocks).where(blocks.c.subject == subject))


async def remember_language(tx: Transaction, user: str, language: Language) -> None:
    await upsert(tx, users, [{"id": user, "language": language}])


async def pin_language(tx: Transaction, user: str, language: Language | None) -> None:
    await upsert(tx, users, [{"id": user, "pinned_language": language}])
