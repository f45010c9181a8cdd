"""Each user's stored messages. Every new one and every edit advances their chat's sequence.

The sequence is advanced under its row's lock, so changes commit in its order, and a reader that
asks for all that came after a number misses none.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypeAlias

from sqlalchemy import Row, bindparam, func, insert, select, update

from bots.web.chat.addresses import conversation_of
from messaging.events import Address, Value
from messaging.replies import Button
from messaging.text.styled import Styled
from store.database import Database, Transaction
from store.tables.web_chat import web_chats, web_messages
from store.upsert import insert_missing
from users import linked_chats

Author: TypeAlias = Literal["user", "bot", "home"]
"""`home` marks a section of the home view, which is no part of the chat."""

PAGE = 30
KEPT_FILE_BYTES = 30_000_000
"""Of charts and downloads, for each user. Past it, older messages lose their files."""

_column = web_messages.c
_OWN = _column.user_id == bindparam("user")
_NUMBERED = _column.number == bindparam("wanted")
_MESSAGES = select(
    *(column for column in _column if column is not _column.file),
    func.length(_column.file).label("file_size"),
).where(_OWN)
_BY_NUMBER = _MESSAGES.where(_NUMBERED)
_BY_KEY = _MESSAGES.where(_column.author == bindparam("by"), _column.key == bindparam("wanted"))
_CHANGED = (
    _MESSAGES.where(_column.sequence > bindparam("after")).order_by(_column.sequence).limit(PAGE)
)
_EARLIER = (
    _MESSAGES.where(_column.author != "home", _column.number < bindparam("before"))
    .order_by(_column.number.desc())
    .limit(PAGE + 1)
)
_HOME = _MESSAGES.where(_column.author == "home").order_by(_column.number)
_SEQUENCE = select(web_chats.c.sequence).where(web_chats.c.user_id == bindparam("user"))
_ADVANCE = (
    update(web_chats)
    .where(web_chats.c.user_id == bindparam("user"))
    .values(sequence=web_chats.c.sequence + 1)
    .returning(web_chats.c.sequence)
)


class SentFile(Value):
    """What is remembered of a file that the user sent."""

    name: str
    size: int
    picture: bool


class Content(Value):
    """What a message shows."""

    body: Styled
    buttons: tuple[Button, ...] = ()
    file_name: str = ""
    attachments: tuple[SentFile, ...] = ()
    rewritten: bool = False
    """The user pasted a broker's text, and the body is what was kept of it."""


@dataclass(frozen=True)
class StoredMessage:
    """A message as it now stands, without the bytes of its file."""

    number: int
    sequence: int
    author: Author
    key: str
    is_notice: bool
    content: Content
    at: datetime
    file_size: int | None


def _read(row: Row[*tuple[Any, ...]]) -> StoredMessage:
    content = Content.model_validate(row.content)
    return StoredMessage(
        row.number, row.sequence, row.author, row.key, row.is_notice, content, row.at, row.file_size
    )


async def sequence_of(database: Database, user: str) -> int | None:
    """None if the user has no chat, because they never opened it or have deleted their data."""
    return next((row.sequence for row in await database.rows(_SEQUENCE, user=user)), None)


async def changed_after(database: Database, user: str, sequence: int) -> list[StoredMessage]:
    """The next page of what was added or edited, in that order."""
    return [*map(_read, await database.rows(_CHANGED, user=user, after=sequence))]


async def before(database: Database, user: str, number: int) -> tuple[list[StoredMessage], bool]:
    """A page of the chat, oldest first, and whether it has earlier messages still."""
    rows = await database.rows(_EARLIER, user=user, before=number)
    return [*map(_read, reversed(rows[:PAGE]))], len(rows) > PAGE


async def home(database: Database, user: str) -> list[StoredMessage]:
    return [*map(_read, await database.rows(_HOME, user=user))]


async def numbered(database: Database, user: str, number: int) -> StoredMessage | None:
    return next(map(_read, await database.rows(_BY_NUMBER, user=user, wanted=number)), None)


async def keyed(database: Database, user: str, author: Author, key: str) -> StoredMessage | None:
    return next(map(_read, await database.rows(_BY_KEY, user=user, by=author, wanted=key)), None)


async def file_of(database: Database, user: str, number: int) -> tuple[str, bytes] | None:
    """Its name and its bytes."""
    query = select(_column.content, _column.file).where(_OWN, _NUMBERED, _column.file.is_not(None))
    for row in await database.rows(query, user=user, wanted=number):
        return Content.model_validate(row.content).file_name, row.file
    return None


async def start(tx: Transaction, user: str) -> None:
    """From now on, a user who came from another platform gets their notices here too."""
    await insert_missing(tx, web_chats, [{"user_id": user, "sequence": 0}])
    conversation = conversation_of(user)
    if conversation.address != Address.direct(user):
        await linked_chats.add(tx, conversation)


async def _advance(tx: Transaction, user: str) -> int:
    """Returns the chat's next number."""
    while (sequence := await tx.scalar(_ADVANCE, {"user": user})) is None:
        await start(tx, user)
    return int(sequence)


async def add(
    tx: Transaction,
    user: str,
    author: Author,
    key: str,
    content: Content,
    now: datetime,
    *,
    file: bytes | None = None,
    is_notice: bool = False,
) -> tuple[int, bool]:
    """Returns the message's number, and whether it is new. One with a known key is not stored."""
    for known in await tx.execute(_BY_KEY, {"user": user, "by": author, "wanted": key}):
        return known.number, False
    number = await _advance(tx, user)
    row = {"user_id": user, "number": number, "sequence": number, "author": author, "key": key}
    row |= {"is_notice": is_notice, "content": content.model_dump(mode="json"), "at": now}
    await tx.execute(insert(web_messages), row | {"file": file})
    if file is not None:
        await _drop_old_files(tx, user, number)
    return number, True


async def edit(tx: Transaction, user: str, number: int, content: Content) -> bool:
    """Changes the words and buttons of one of the bot's messages. False if it is gone."""
    row = (await tx.execute(_BY_NUMBER, {"user": user, "wanted": number})).first()
    if row is None or row.author != "bot":
        return False
    stored = _read(row).content
    edited = content.model_copy(update={"file_name": stored.file_name})
    if edited != stored:
        await _change(tx, user, number, edited)
    return True


async def put_section(
    tx: Transaction, user: str, name: str, content: Content, now: datetime
) -> int:
    """Stores a section of the home view in place of the last one of that name."""
    number, is_new = await add(tx, user, "home", name, content, now)
    if not is_new:
        await _change(tx, user, number, content, at=now)
    return number


async def _change(
    tx: Transaction, user: str, number: int, content: Content, **more: object
) -> None:
    changes = {"content": content.model_dump(mode="json"), "sequence": await _advance(tx, user)}
    statement = update(web_messages).where(_column.user_id == user, _column.number == number)
    await tx.execute(statement.values(changes | more))


async def _drop_old_files(tx: Transaction, user: str, newest: int) -> None:
    with_a_file = (_column.user_id == user) & _column.file.is_not(None)
    so_far = func.sum(func.length(_column.file)).over(order_by=_column.number.desc())
    sizes = select(_column.number, so_far.label("so_far")).where(with_a_file).subquery()
    too_old = select(sizes.c.number).where(
        sizes.c.so_far > KEPT_FILE_BYTES, sizes.c.number < newest
    )
    await tx.execute(
        update(web_messages).where(with_a_file, _column.number.in_(too_old)).values(file=None)
    )
