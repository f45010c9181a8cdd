"""The files that users send, kept from their arrival until the end of their turn."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, insert, select

from messaging.events import Attachment
from store.database import Database, Transaction
from store.tables.web_chat import web_uploads


async def put(
    tx: Transaction, user: str, attachment: Attachment, content: bytes, now: datetime
) -> None:
    row = {"reference": attachment.reference, "user_id": user, "at": now, "content": content}
    await tx.execute(insert(web_uploads), row)


async def read(database: Database, attachment: Attachment) -> bytes | None:
    query = select(web_uploads.c.content).where(web_uploads.c.reference == attachment.reference)
    return next((row.content for row in await database.rows(query)), None)


async def remove(tx: Transaction, attachments: Sequence[Attachment]) -> None:
    references = [attachment.reference for attachment in attachments]
    await tx.execute(delete(web_uploads).where(web_uploads.c.reference.in_(references)))
