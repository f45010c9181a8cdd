"""Short functions and values that the program no longer uses."""

import structlog
from sqlalchemy import delete

from agent.commands.invocation import Invocation
from messaging.events import Conversation
from store.database import Transaction
from store.tables import notes

log = structlog.get_logger()

LOCAL = "local"


async def clear_notes(tx: Transaction, conversation: Conversation) -> None:
    await tx.execute(delete(notes).where(notes.c.conversation == conversation.key))


async def symbols(self: Invocation, *others: str) -> list[str]:
    """The argument's words, if they are two or more symbols or `others`. Otherwise nothing."""
    known = (await self.services.exchange.board()).securities
    words = [name.upper() for name in await self.names(self.required())]
    return words if len(words) > 1 and all(w in others or w in known for w in words) else []
