"""Notes of what happened in a chat without the model, which gets them with the next message."""

from datetime import datetime

from sqlalchemy import bindparam, delete, insert, select

from messaging.events import Conversation
from store.database import Database, Transaction
from store.tables import notes
from tools.results import Json

_TOLD = 12
"""Enough for the outcome of every card that can be pending at once, by default."""

_OWN = notes.c.conversation == bindparam("key")
_ADD = insert(notes)
_NEWEST = select(notes.c.id, notes.c.note).where(_OWN).order_by(notes.c.id.desc()).limit(_TOLD)


async def add(tx: Transaction, conversation: Conversation, note: Json, now: datetime) -> None:
    row = {"user_id": conversation.user, "conversation": conversation.key, "note": note, "at": now}
    await tx.execute(_ADD, row)


async def read(database: Database, conversation: Conversation) -> dict[int, Json]:
    """The conversation's latest notes by their ids, oldest first."""
    return {
        row.id: row.note for row in reversed(await database.rows(_NEWEST, key=conversation.key))
    }


async def remove_through(tx: Transaction, conversation: Conversation, newest: int) -> None:
    await tx.execute(delete(notes).where(_OWN, notes.c.id <= newest), {"key": conversation.key})
