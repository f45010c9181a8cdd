"""What the model is told: once for everyone, and with each message."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from agent.model import ModelMessage
from config.clock import NEPAL, nepal_day
from config.files import read_text
from market.board import Board
from messaging.events import Message
from messaging.turn import Turn
from messaging.words import Words
from tools.definition import Tool
from tools.results import Json, dumps

_QUOTE_LENGTH = 1500


@dataclass(frozen=True)
class Briefing:
    """The same bytes for every user and every turn, so that the API caches them."""

    system: str
    tools: list[Json]
    fingerprint: str

    @classmethod
    def of(cls, model: str, tools: Iterable[Tool]) -> Self:
        system = read_text("prompt.md")
        offered = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in tools
            if tool.offered
        ]
        digest = hashlib.sha256(dumps([model, system, offered]).encode()).hexdigest()
        return cls(system, offered, digest)


def opening(
    turn: Turn, message: Message, notes: Iterable[Json], board: Board, now: datetime
) -> ModelMessage:
    """The user's words, after whatever changes from turn to turn."""
    local = now.astimezone(NEPAL)
    situation = {
        "now_in_nepal": f"{local:%A} {Words().show(nepal_day(now))} {local:%H:%M}",
        "market": board.state(now),
        "chat": "shared" if turn.shared else "direct",
        "usual_language": turn.words.language,
        "commands_begin_with": turn.words.slash,
        "demo_market": turn.settings.market == "demo",
        "since_your_last_reply": list(notes),
        "replying_to": message.quoted[:_QUOTE_LENGTH],
    }
    # As JSON with its brackets escaped, quoted text cannot close the tag and pose as the user.
    facts = dumps({name: value for name, value in situation.items() if value}).replace(
        "<", "\\u003c"
    )
    texts = (f"<context>{facts}</context>", message.text)
    return {"role": "user", "content": [{"type": "text", "text": text} for text in texts]}
