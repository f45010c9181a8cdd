"""Each user's own e-mail address, which counts once they have typed back a code sent to it."""

from datetime import datetime, timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.events import EMAIL
from store.database import Database, Transaction
from store.tables import mailboxes, outbox
from store.upsert import upsert

CODE_LIFE = timedelta(minutes=30)


async def address_of(connection: AsyncConnection, user: str) -> str | None:
    address: str | None = await connection.scalar(
        select(mailboxes.c.address).where(mailboxes.c.user_id == user)
    )
    return address


async def await_code(
    database: Database, tx: Transaction, user: str, address: str, code: str, now: datetime
) -> None:
    """Stores an address awaiting its code. An earlier, proved one stays in use till then."""
    row = {
        "user_id": user,
        "unproved_address": address,
        "code_hash": database.pseudonym("code", user, code),
        "code_expires_at": now + CODE_LIFE,
        "attempts": 0,
    }
    await upsert(tx, mailboxes, [row])


async def count_attempt(tx: Transaction, user: str, cap: int, now: datetime) -> bool:
    """False if no code is waiting, or it has expired or been guessed at too often."""
    column = mailboxes.c
    alive = (column.user_id == user) & (column.code_expires_at > now) & (column.attempts < cap)
    counted = update(mailboxes).where(alive).values(attempts=column.attempts + 1)
    return (await tx.execute(counted)).rowcount == 1


async def prove(database: Database, tx: Transaction, user: str, code: str) -> bool:
    column = mailboxes.c
    right = (column.user_id == user) & (column.code_hash == database.pseudonym("code", user, code))
    spent = dict.fromkeys(("unproved_address", "code_hash", "code_expires_at", "attempts"))
    proved = update(mailboxes).where(right).values(address=column.unproved_address, **spent)
    return (await tx.execute(proved)).rowcount == 1


async def forget(tx: Transaction, user: str) -> None:
    """Deletes the user's address, and any mail still queued for it."""
    await tx.execute(delete(mailboxes).where(mailboxes.c.user_id == user))
    await tx.execute(delete(outbox).where(outbox.c.user_id == user, outbox.c.platform == EMAIL))
