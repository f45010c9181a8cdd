"""Who has been let in or shut out, and which language each reads."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from sqlalchemy import delete, exists, func, select

from messaging.words import Language
from store.database import Database, Transaction
from store.tables import blocks, users
from store.upsert import insert_missing, upsert

Access: TypeAlias = Literal["member", "admin", "blocked"]

USER_ID = r"^(telegram:-?[0-9]{1,20}|slack:[A-Z0-9]{2,30}:[A-Z0-9]{2,30})$"


@dataclass(frozen=True)
class Person:
    id: str
    role: Access | None = None
    """None if the operator has said nothing about them."""
    language: Language | None = None
    pinned_language: Language | None = None


async def find(database: Database, user: str) -> Person:
    async with database.read() as connection:
        row = (await connection.execute(select(users).where(users.c.id == user))).first()
        if row and row.role:
            return Person(*row)
        subject = database.pseudonym("block", user)
        blocked = await connection.scalar(select(exists().where(blocks.c.subject == subject)))
    return Person(user, "blocked" if blocked else None, *(row[2:] if row else ()))


async def everyone(database: Database) -> tuple[list[Person], int]:
    """Also counts the blocks on people who have since deleted their data, and so have no name."""
    people = [Person(*row) for row in await database.rows(select(users).order_by(users.c.id))]
    [(blocked,)] = await database.rows(select(func.count()).select_from(blocks))
    return people, blocked - sum(person.role == "blocked" for person in people)


async def set_role(database: Database, tx: Transaction, user: str, role: Access) -> None:
    await upsert(tx, users, [{"id": user, "role": role}])
    subject = database.pseudonym("block", user)
    if role == "blocked":
        await insert_missing(tx, blocks, [{"subject": subject}])
    else:
        await tx.execute(delete(blocks).where(blocks.c.subject == subject))


async def remember_language(tx: Transaction, user: str, language: Language) -> None:
    await upsert(tx, users, [{"id": user, "language": language}])


async def pin_language(tx: Transaction, user: str, language: Language | None) -> None:
    await upsert(tx, users, [{"id": user, "pinned_language": language}])
