"""Short functions and values that the program no longer uses."""

import datetime as dt

import structlog
from sqlalchemy import delete

from agent.commands.invocation import Invocation
from agent.intake.arrival_limits import ArrivalLimiter
from messaging.events import Conversation, Event, Message, Tap
from messaging.queues.inbox import mark_seen
from portfolio.imports.lines import parse_lines
from store.database import Database, Transaction
from store.personal import Tables, collect_packed, unpack
from store.tables import notes
from tools.families.portfolio.recording.imports import import_arguments
from tools.results import Json

log = structlog.get_logger()

LOCAL = "local"


async def clear_notes(tx: Transaction, conversation: Conversation) -> None:
    await tx.execute(delete(notes).where(notes.c.conversation == conversation.key))


async def admit(self: ArrivalLimiter, tx: Transaction, event: Message | Tap) -> Event | None:
    return (await self.admit_all(tx, [event]))[0]


async def is_new(tx: Transaction, key: str, now: dt.datetime) -> bool:
    return key in await mark_seen(tx, [key], now)


async def symbols(self: Invocation, *others: str) -> list[str]:
    """The argument's words, if they are two or more symbols or `others`. Otherwise nothing."""
    known = (await self.services.exchange.board()).securities
    words = [name.upper() for name in await self.names(self.required())]
    return words if len(words) > 1 and all(w in others or w in known for w in words) else []


async def collect(database: Database, user: str) -> Tables:
    return unpack(await collect_packed(database, user))


async def arguments_for(content: bytes, today: dt.date) -> Json:
    """As `import_arguments`, with dates and decimals in the rows."""
    arguments = await import_arguments(content, today)
    return arguments | {"rows": parse_lines(arguments["rows"])}
