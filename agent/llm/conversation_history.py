"""A conversation as the model sees it.

The API signs each thinking block against the prompt, the tools and all that came before it. So
history only grows, and when it must be cut or the prompt changes, its thinking is dropped too.
Cuts fall between turns, so that no tool call loses its result.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from sqlalchemy import bindparam, select, update

from agent.llm import notes
from agent.llm.model import ModelMessage
from messaging.events import Conversation
from store.database import Database, Transaction
from store.tables import conversations
from store.upsert import upsert
from tools.results import dumps

_OWN = conversations.c.key == bindparam("of")
_LOAD, _SAVE = select(conversations).where(_OWN), update(conversations).where(_OWN)


@dataclass
class History:
    """The messages of one conversation, grouped by turn, as they are sent to the model."""

    conversation: Conversation
    fingerprint: str
    """Of the model, the prompt and the tools."""
    turns: list[list[ModelMessage]] = field(default_factory=list)
    stored: bool = False

    @classmethod
    async def load(cls, database: Database, conversation: Conversation, fingerprint: str) -> Self:
        for row in await database.rows(_LOAD, of=conversation.key):
            history = cls(conversation, fingerprint, row.turns, stored=True)
            if row.fingerprint != fingerprint:
                history.strip_thinking()
            return history
        return cls(conversation, fingerprint)

    @property
    def messages(self) -> list[ModelMessage]:
        return [message for turn in self.turns for message in turn]

    def add(self, message: ModelMessage) -> None:
        """Adds to the turn in progress. A reply that was paused and resumed stays one message."""
        turn = self.turns[-1]
        if turn[-1]["role"] == message["role"]:
            message = message | {"content": turn.pop()["content"] + message["content"]}
        if message["content"]:
            turn.append(message)

    def close_turn(self, text: str) -> None:
        """Makes sure that the turn ends with the assistant's words, as the next one requires."""
        last = self.turns[-1][-1]
        if text.strip() or last["role"] != "assistant" or last["content"][-1]["type"] != "text":
            self.add({"role": "assistant", "content": [{"type": "text", "text": text or "…"}]})

    def bound(self, characters: int) -> None:
        """Drops old turns down to half the limit, so the cache is seldom lost. The newest stays."""
        if len(dumps(self.turns)) <= characters:
            return
        self.strip_thinking()
        sizes = [len(dumps(turn)) for turn in self.turns]
        while len(sizes) > 1 and sum(sizes) > characters // 2:
            del sizes[0], self.turns[0]

    def keep_only_newest(self) -> None:
        del self.turns[:-1]
        self.strip_thinking()

    def strip_thinking(self) -> None:
        for turn in self.turns:
            for message in turn:
                kept = [block for block in message["content"] if "thinking" not in block["type"]]
                message["content"] = kept or [{"type": "text", "text": "…"}]

    async def save(self, tx: Transaction, now: datetime) -> None:
        key, row = self.conversation.key, {"fingerprint": self.fingerprint, "turns": self.turns}
        if self.stored:  # a row that was deleted meanwhile must stay deleted
            await tx.execute(_SAVE, row | {"at": now, "of": key})
        else:
            owner = {"key": key, "user_id": self.conversation.user, "at": now}
            await upsert(tx, conversations, [owner | row])


async def last_words(database: Database, conversation: Conversation) -> str:
    """The model's last reply, or nothing if a command or a quick answer has come since."""
    rows = await database.rows(_LOAD, of=conversation.key)
    if not rows or await notes.read(database, conversation):
        return ""
    return "".join(block.get("text", "") for block in rows[0].turns[-1][-1]["content"])
