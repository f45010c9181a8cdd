"""Messages that were decided on and are not yet delivered. A row is one platform message."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, delete, func, insert, select, update

from messaging.events import EMAIL, HOME
from messaging.platforms import named
from messaging.queues.buttons import fit_buttons
from messaging.queues.claims import SharedQueue
from messaging.queues.packed_files import Packed, unpack
from messaging.replies import Outgoing
from messaging.text.compose import split
from store import scopes
from store.database import Database, Transaction
from store.tables import outbox, tagged_messages
from store.upsert import upsert

_IS_PACKED = "file_is_packed"
_PUT, _REMOVE = insert(outbox), delete(outbox).where(outbox.c.id == bindparam("number"))
_FIND = select(outbox.c.id).where(outbox.c.id == bindparam("number"))
_FOR_THE_CHAT = (outbox.c.platform == bindparam("on")) & (outbox.c.chat == bindparam("to"))
_NEXT_TWO = select(outbox).where(_FOR_THE_CHAT).limit(2)
_REPLIES = _NEXT_TWO.where(outbox.c.due_at.is_(None)).order_by(outbox.c.id)
_CLAIMED = _REPLIES.where(outbox.c.claimed_by == bindparam("member"))
_REMOVE_CLAIMED = _REMOVE.where(outbox.c.claimed_by == bindparam("member"))
_BROADCASTS = _NEXT_TWO.where(outbox.c.due_at.is_not(None)).order_by(
    outbox.c.queued_at, outbox.c.id
)


class Chat(NamedTuple):
    """Identifies a chat across platforms."""

    platform: str
    id: str


SHARED = SharedQueue(
    "outbox", ("platform", "chat"), "{row}.due_at IS NULL", Chat, takes_turns=False
)
"""Only replies are claimed. Broadcasts are the leader's."""


@dataclass(frozen=True)
class Queued:
    """A reply in the outbox, and the earliest time at which it may be sent."""

    id: int
    outgoing: Outgoing
    queued_at: datetime
    """For a broadcast, when it first fell due."""
    not_before: datetime | None
    is_last: bool
    """Of its kind in its chat, for now."""
    member: int | None = None
    """This process's id, if it shares the outbox and has claimed the row."""


async def put(
    tx: Transaction, replies: Iterable[Outgoing], now: datetime, packed: Packed | None = None
) -> None:
    rows = [_row(part, now, packed or {}) for outgoing in replies for part in _parts(outgoing)]
    if rows:
        await tx.execute(_PUT, rows)


def _row(part: Outgoing, now: datetime, packed: Packed) -> dict[str, object]:
    outgoing = part.model_dump(mode="json", exclude={"post": {"file": {"content"}}})
    file = part.post.file.content if part.post.file else None
    if packed and file and file in packed:
        file, outgoing[_IS_PACKED] = packed[file], True
    return {
        "user_id": part.user,
        "platform": part.address.platform,
        "chat": part.address.chat,
        "outgoing": outgoing,
        "file": file,
        "queued_at": part.due_at or now,
        "due_at": part.due_at,
    }


def _parts(outgoing: Outgoing) -> Iterator[Outgoing]:
    whole = outgoing.address.platform == EMAIL or outgoing.address.thread == HOME
    post, *more_buttons = fit_buttons(outgoing.post, named(outgoing.address.platform).max_buttons)
    posts = [post] if whole else split(post)
    # A card is known by the part that has its buttons. An edit that has outgrown its message
    # begins there, since the other parts can only go below it.
    main = len(posts) - 1 if post.buttons else 0
    only_once = {"tag": "", "replaces": "", "fallback": None}
    first, *rest = (
        outgoing.model_copy(update={"post": post, **({} if position == main else only_once)})
        for position, post in enumerate([*posts, *more_buttons])
    )
    editable = first.draft and not first.post.file  # text cannot be edited into a file
    yield first.model_copy(update={"replaces": first.draft}) if editable else first
    yield from (part.model_copy(update={"draft": ""}) for part in rest)


async def chats(database: Database, platforms: Collection[str]) -> list[Chat]:
    """Those with a reply waiting."""
    query = select(outbox.c.platform, outbox.c.chat).where(
        outbox.c.platform.in_(platforms), outbox.c.due_at.is_(None)
    )
    return [Chat(*row) for row in await database.rows(query.distinct())]


async def replies_by_chat(tx: Transaction) -> dict[Chat, int]:
    chat = (outbox.c.platform, outbox.c.chat)
    query = select(*chat, func.count()).where(outbox.c.due_at.is_(None)).group_by(*chat)
    return {Chat(platform, name): count for platform, name, count in await tx.execute(query)}


async def chats_due(database: Database, platform: str, now: datetime, most: int) -> list[Chat]:
    """Those with a broadcast due, longest waiting first."""
    query = (
        select(outbox.c.chat)
        .where(outbox.c.platform == platform, outbox.c.due_at <= now)
        .group_by(outbox.c.chat)
        .order_by(func.min(outbox.c.due_at), func.min(outbox.c.id))
        .limit(most)
    )
    return [Chat(platform, row.chat) for row in await database.rows(query)]


async def oldest(database: Database, chat: Chat, member: int | None = None) -> Queued | None:
    """With a `member`, of the replies that it has claimed."""
    return await _first(database, _CLAIMED if member else _REPLIES, chat, member)


async def next_broadcast(database: Database, chat: Chat) -> Queued | None:
    """One that was postponed keeps its place."""
    return await _first(database, _BROADCASTS, chat)


async def postpone(database: Database, chat: Chat, until: datetime) -> None:
    sooner = update(outbox).where(_FOR_THE_CHAT, outbox.c.due_at < until)
    async with database.write(scopes.subject("broadcasts", chat.platform)) as tx:
        await tx.execute(sooner.values(due_at=until), {"on": chat.platform, "to": chat.id})


async def _first(
    database: Database, query: Select[*tuple[Any, ...]], chat: Chat, member: int | None = None
) -> Queued | None:
    rows = await database.rows(query, on=chat.platform, to=chat.id, member=member)
    for row in rows:
        if row.file is not None:
            is_packed = row.outgoing.pop(_IS_PACKED, False)
            content = await unpack(row.file) if is_packed else row.file
            row.outgoing["post"]["file"]["content"] = content
        outgoing = await _as_edit(database, Outgoing(**row.outgoing, outbox_id=row.id))
        return Queued(row.id, outgoing, row.queued_at, row.due_at, len(rows) == 1, member)
    return None


async def _as_edit(database: Database, outgoing: Outgoing) -> Outgoing:
    """Aims a tagged post at the message that already has its tag, if there is one."""
    if outgoing.tag and not outgoing.replaces:
        query = select(tagged_messages).where(tagged_messages.c.tag == outgoing.tag)
        for row in await database.rows(query):
            address = outgoing.address.model_copy(update={"chat": row.chat})
            return outgoing.model_copy(update={"address": address, "replaces": row.message_id})
    return outgoing


async def is_waiting(tx: Transaction, outbox_id: int) -> bool:
    """False if the row is gone, with the rest of its user's data."""
    return await tx.scalar(_FIND, {"number": outbox_id}) is not None


async def remove(tx: Transaction, queued: Queued) -> bool:
    """False if the row was already gone with the rest of its user's data, or is now another's."""
    statement = _REMOVE_CLAIMED if queued.member else _REMOVE
    removed = await tx.execute(statement, {"number": queued.id, "member": queued.member})
    return removed.rowcount == 1


async def remember_tag(
    tx: Transaction, tag: str, user: str, chat: str, message_id: str, now: datetime
) -> None:
    row = {"tag": tag, "user_id": user, "chat": chat, "message_id": message_id, "at": now}
    await upsert(tx, tagged_messages, [row])


async def tagged(database: Database, tag: str) -> str:
    """The id of the message that has this tag, or ""."""
    query = select(tagged_messages.c.message_id).where(tagged_messages.c.tag == tag)
    return next((row.message_id for row in await database.rows(query)), "")


async def forget_tag(tx: Transaction, tag: str) -> None:
    await tx.execute(delete(tagged_messages).where(tagged_messages.c.tag == tag))
