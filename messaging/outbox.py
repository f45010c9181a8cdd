"""Messages that were decided on and are not yet delivered. A row is one platform message."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from messaging.compose import split
from messaging.replies import Outgoing
from store.database import Database, Transaction
from store.tables import outbox, tagged_messages
from store.upsert import upsert


class Chat(NamedTuple):
    platform: str
    id: str


@dataclass(frozen=True)
class Queued:
    id: int
    outgoing: Outgoing
    queued_at: datetime


async def put(tx: Transaction, replies: Iterable[Outgoing], now: datetime) -> None:
    rows = [
        {
            "user_id": part.user,
            "platform": part.address.platform,
            "chat": part.address.chat,
            "outgoing": part.model_dump(mode="json", exclude={"post": {"file": {"content"}}}),
            "file": part.post.file.content if part.post.file else None,
            "queued_at": now,
        }
        for outgoing in replies
        for part in _parts(outgoing)
    ]
    if rows:
        await tx.execute(insert(outbox), rows)


def _parts(outgoing: Outgoing) -> Iterator[Outgoing]:
    *earlier, last = split(outgoing.post)
    for post in earlier:
        only_once = {"tag": "", "replaces": "", "fallback": None}
        yield outgoing.model_copy(update={"post": post, **only_once})
    yield outgoing.model_copy(update={"post": last})


async def chats(database: Database, platforms: Collection[str]) -> list[Chat]:
    query = select(outbox.c.platform, outbox.c.chat).where(outbox.c.platform.in_(platforms))
    return [Chat(*row) for row in await database.rows(query.distinct())]


async def oldest(database: Database, chat: Chat) -> Queued | None:
    query = (
        select(outbox)
        .where(outbox.c.platform == chat.platform, outbox.c.chat == chat.id)
        .order_by(outbox.c.id)
        .limit(1)
    )
    for row in await database.rows(query):
        if row.file is not None:
            row.outgoing["post"]["file"]["content"] = row.file
        outgoing = Outgoing.model_validate(row.outgoing)
        return Queued(row.id, await _as_edit(database, outgoing), row.queued_at)
    return None


async def _as_edit(database: Database, outgoing: Outgoing) -> Outgoing:
    """Aims a tagged post at the message that already has its tag, if there is one."""
    if outgoing.tag and not outgoing.replaces:
        query = select(tagged_messages).where(tagged_messages.c.tag == outgoing.tag)
        for row in await database.rows(query):
            address = outgoing.address.model_copy(update={"chat": row.chat})
            return outgoing.model_copy(update={"address": address, "replaces": row.message_id})
    return outgoing


async def remove(tx: Transaction, queued: Queued) -> bool:
    """False if the row was already gone, with the rest of its user's data."""
    return (await tx.execute(delete(outbox).where(outbox.c.id == queued.id))).rowcount == 1


async def remember_tag(tx: Transaction, sent: Outgoing, message_id: str, now: datetime) -> None:
    row = {
        "tag": sent.tag,
        "user_id": sent.user,
        "chat": sent.address.chat,
        "message_id": message_id,
        "at": now,
    }
    await upsert(tx, tagged_messages, [row])
