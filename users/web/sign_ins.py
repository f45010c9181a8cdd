"""The browsers that are signed in to the web chat."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row, bindparam, delete, insert, select, update

from config.settings import Settings
from store.database import Database, Transaction
from store.scopes import of_user
from store.tables import users
from store.tables.web_sign_ins import SIGN_IN_IDLE_LIFE, sign_ins
from users.admission import may_be_notified
from users.people import Person
from users.web.tokens import hash_of, new_token

MOST_DEVICES = 20
_SEEN_PRECISION = timedelta(minutes=10)
"""`last_seen_at` is written no more often, so that reading the chat seldom needs a write."""

_CURRENT = (
    select(sign_ins.c.id, sign_ins.c.user_id, sign_ins.c.last_seen_at, users.c.role)
    .select_from(sign_ins.outerjoin(users, users.c.id == sign_ins.c.user_id))
    .where(sign_ins.c.last_seen_at > bindparam("since"))
)
_BY_TOKEN = _CURRENT.where(sign_ins.c.token_hash == bindparam("hash"))
_BY_IDS = _CURRENT.where(sign_ins.c.id.in_(bindparam("ids", expanding=True)))


@dataclass(frozen=True)
class SignIn:
    """One browser's sign-in. Its id is no secret, and opens nothing."""

    id: str
    user: str
    last_seen_at: datetime


@dataclass(frozen=True)
class Device:
    """A sign-in as its user sees it in the list of their devices."""

    id: str
    name: str
    signed_in_at: datetime
    last_seen_at: datetime
    has_push: bool


def may_sign_in(person: Person, settings: Settings) -> bool:
    """A platform that vouches for its users is asked at each of their messages, and not here."""
    return may_be_notified(person, settings)


async def start(tx: Transaction, user: str, device: str, now: datetime) -> str:
    """Returns the token for the cookie. Past `MOST_DEVICES`, the longest unused is signed out."""
    column, token = sign_ins.c, new_token()
    newest = select(column.id).where(column.user_id == user).order_by(column.last_seen_at.desc())
    await tx.execute(delete(sign_ins).where(column.id.in_(newest.offset(MOST_DEVICES - 1))))
    row = {"id": secrets.token_hex(8), "user_id": user, "token_hash": hash_of(token)}
    await tx.execute(
        insert(sign_ins).values(**row, device=device, signed_in_at=now, last_seen_at=now)
    )
    return token


async def find(database: Database, settings: Settings, token: str, now: datetime) -> SignIn | None:
    for row in await database.rows(_BY_TOKEN, hash=hash_of(token), since=now - SIGN_IN_IDLE_LIFE):
        if _is_admitted(row, settings):
            return SignIn(row.id, row.user_id, row.last_seen_at)
    return None


async def live(
    database: Database, settings: Settings, ids: Collection[str], now: datetime
) -> set[str]:
    """Those of these sign-ins that have not ended, and whose users are still admitted."""
    rows = await database.rows(_BY_IDS, ids=list(ids), since=now - SIGN_IN_IDLE_LIFE)
    return {row.id for row in rows if _is_admitted(row, settings)}


def _is_admitted(row: Row[*tuple[Any, ...]], settings: Settings) -> bool:
    return may_sign_in(Person(row.user_id, row.role), settings)


async def note_use(database: Database, sign_in: SignIn, now: datetime) -> None:
    if abs(now - sign_in.last_seen_at) >= _SEEN_PRECISION:
        async with database.write(of_user(sign_in.user)) as tx:
            seen = update(sign_ins).where(sign_ins.c.id == sign_in.id).values(last_seen_at=now)
            await tx.execute(seen)


async def devices_of(database: Database, user: str, now: datetime) -> list[Device]:
    """The most recently used comes first."""
    column = sign_ins.c
    shown = (column.id, column.device, column.signed_in_at, column.last_seen_at)
    query = (
        select(*shown, column.push_endpoint.is_not(None))
        .where(column.user_id == user, column.last_seen_at > now - SIGN_IN_IDLE_LIFE)
        .order_by(column.last_seen_at.desc(), column.id)
    )
    return [Device(*row) for row in await database.rows(query)]


async def exists(tx: Transaction, sign_in_id: str) -> bool:
    return await tx.scalar(select(sign_ins.c.id).where(sign_ins.c.id == sign_in_id)) is not None
