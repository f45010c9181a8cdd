"""Deleting what is stored of a conversation."""

from sqlalchemy import delete

from messaging.events import Conversation
from store.database import Transaction
from store.tables import conversations, notes


async def forget(tx: Transaction, conversation: Conversation) -> None:
    await tx.execute(delete(conversations).where(conversations.c.key == conversation.key))
    await tx.execute(delete(notes).where(notes.c.conversation == conversation.key))
