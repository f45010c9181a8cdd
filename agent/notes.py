"""What happened in a conversation without the model, which it is told with the next message."""

from datetime import datetime

from sqlalchemy import bindparam, delete, insert, select

from messaging.events import Conversation
from store.database import Database, Transaction
from store.tables import notes
from tools.results import Json

_KEPT = 12
"""Enough for the outcome of every card that can be pending at once, by default."""

_OWN = notes.c.conversation == bindparam("key")
_ADD, _READ = insert(notes), select(notes.c.id, notes.c.note).where(_OWN).order_by(notes.c.id)
_NEWEST_TOO_OLD = select(notes.c.id).where(_OWN).order_by(notes.c.id.desc()).offset(_KEPT).limit(1)
_TRIM = delete(notes).where(_OWN, notes.c.id <= _NEWEST_TOO_OLD.scalar_subquery())


async def add(tx: Transaction, conversation: Conversation, note: Json, now: datetime) -> None:
    key = conversation.key
    row = {"user_id": conversation.user, "conversation": key, "note": note, "at": now}
    await tx.execute(_ADD, row)
    await tx.execute(_TRIM, {"key": key})


async def read(database: Database, conversation: Conversation) -> dict[int, Json]:
    return {row.id: row.note for row in await database.rows(_READ, key=conversation.key)}


async def remove(tx: Transaction, ids: list[int]) -> None:
    if ids:
        await tx.execute(delete(notes).where(notes.c.id.in_(ids)))


async def clear(tx: Transaction, conversation: Conversation) -> None:
    await tx.execute(delete(notes).where(_OWN), {"key": conversation.key})
