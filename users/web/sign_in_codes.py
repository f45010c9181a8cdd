"""Codes that are mailed to a confirmed address, and sign in the browser that asked for them.

That browser holds a random `attempt`, so nobody else can use a code or use up its guesses.
"""

import secrets
from datetime import datetime, timedelta

from sqlalchemy import delete, func, insert, select, update

from store.database import Database, Transaction
from store.tables import mailboxes
from store.tables.web_sign_ins import sign_in_codes
from users.mailboxes import address_of
from users.web.tokens import hash_of

LIFE = timedelta(minutes=10)
DIGITS = 8
_MOST_USERS_OF_AN_ADDRESS = 3


async def users_with(database: Database, address: str) -> dict[str, str]:
    """Those who have confirmed this address, each with their own spelling of it."""
    query = (
        select(mailboxes.c.user_id, mailboxes.c.address)
        .where(func.lower(mailboxes.c.address) == address.lower())
        .order_by(mailboxes.c.user_id)
        .limit(_MOST_USERS_OF_AN_ADDRESS)
    )
    return {row.user_id: row.address for row in await database.rows(query)}


async def make(tx: Transaction, attempt: str, user: str, address: str, now: datetime) -> str:
    code = f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"
    hashes = {"attempt_hash": hash_of(attempt), "code_hash": _hash(attempt, address, code)}
    await tx.execute(
        insert(sign_in_codes).values(**hashes, user_id=user, guesses=0, expires_at=now + LIFE)
    )
    return code


async def guess(tx: Transaction, attempt: str, code: str, most: int, now: datetime) -> str | None:
    """The user whose code it is. A wrong guess is counted, so commit either way."""
    column = sign_in_codes.c
    alive = (
        (column.attempt_hash == hash_of(attempt))
        & (column.expires_at > now)
        & (column.guesses < most)
    )
    for row in (await tx.execute(select(sign_in_codes).where(alive))).all():
        address = await address_of(tx, row.user_id)  # a code dies if the address is changed
        if address and secrets.compare_digest(row.code_hash, _hash(attempt, address, code)):
            return str(row.user_id)
    await tx.execute(update(sign_in_codes).where(alive).values(guesses=column.guesses + 1))
    return None


async def spend(tx: Transaction, attempt: str) -> bool:
    """True for one caller only."""
    spent = delete(sign_in_codes).where(sign_in_codes.c.attempt_hash == hash_of(attempt))
    return (await tx.execute(spent)).rowcount > 0


def _hash(attempt: str, address: str, code: str) -> bytes:
    """The attempt is not stored, so a copy of the database cannot be searched for the code."""
    return hash_of(f"{attempt} {address} {code}")
