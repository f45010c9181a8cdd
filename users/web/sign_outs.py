"""Ending sign-ins to the web chat. A device's push subscription goes with its sign-in."""

from sqlalchemy import delete

from store.database import Transaction
from store.tables.web_sign_ins import sign_in_codes, sign_in_links, sign_ins
from users.web.tokens import hash_of


async def end(tx: Transaction, user: str, sign_in_id: str) -> bool:
    """False if the user has no such sign-in. Their unused link ends too: the device may have it."""
    ended = delete(sign_ins).where(sign_ins.c.user_id == user, sign_ins.c.id == sign_in_id)
    if not (await tx.execute(ended)).rowcount:
        return False
    await tx.execute(delete(sign_in_links).where(sign_in_links.c.user_id == user))
    return True


async def end_by_token(tx: Transaction, token: str) -> None:
    """For a browser that is being given another cookie."""
    await tx.execute(delete(sign_ins).where(sign_ins.c.token_hash == hash_of(token)))


async def end_all(tx: Transaction, user: str) -> None:
    for table in (sign_ins, sign_in_links, sign_in_codes):
        await tx.execute(delete(table).where(table.c.user_id == user))
