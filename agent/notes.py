"""What happened in a conversation without the model, which it is told with the next message."""

from datetime import datetime

from sqlalchemy import delete, insert, select

from messaging.events import Conversation
from store.database import Database, Transaction
from store.tables import notes
from tools.results import Json

_KEPT = 12
"""Enough for the outcome of every card that can be pending at once, by default."""


async def add(tx: Transaction, conversation: Conversation, note: Json, now: datetime) -> None:
    key = conversation.key
    row = {"user_id": conversation.user, "conversation": key, "note": note, "at": now}
    await tx.execute(insert(notes), row)
    newest = select(notes.c.id).where(notes.c.conversation == key).order_by(notes.c.id.desc())
    too_old = notes.c.id <= newest.offset(_KEPT).limit(1).scalar_subquery()
    await tx.execute(delete(notes).where(notes.c.conversation == key, too_old))


async def read(database: Database, conversation: Conversation) -> dict[int, Json]:
    query = select(notes).where(notes.c.conversation == conversation.key).order_by(notes.c.id)
    return {row.id: row.note for row in await database.rows(query)}


async def remove(tx: Transaction, ids: list[int]) -> None:
    if ids:
        await tx.execute(delete(notes).where(notes.c.id.in_(ids)))


async def clear(tx: Transaction, conversation: Conversation) -> None:
    await tx.execute(delete(notes).where(notes.c.conversation == conversation.key))
