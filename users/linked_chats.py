"""A user's direct chats on platforms other than the one that gave their id. Notices go to all."""

from sqlalchemy import bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.events import Address, Conversation
from store.database import Transaction
from store.tables.web_chat import linked_chats
from store.upsert import insert_missing

_OF_USER = select(linked_chats).where(linked_chats.c.user_id == bindparam("user"))


async def add(tx: Transaction, conversation: Conversation) -> None:
    user, address = conversation.user, conversation.address
    row = {"user_id": user, "platform": address.platform, "chat": address.chat}
    await insert_missing(tx, linked_chats, [row])


async def of_user(connection: AsyncConnection, user: str) -> list[Address]:
    rows = await connection.execute(_OF_USER, {"user": user})
    return [Address(platform=row.platform, chat=row.chat) for row in rows]
