"""What the model is told: once for everyone, and with each message."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from agent.llm.model import ModelMessage
from config.clock import NEPAL, nepal_day
from config.files import read_text
from market.board import Board
from messaging.events import Message
from messaging.turn import Turn
from messaging.words import Words
from tools.definition import Tool
from tools.results import Json, dumps

_QUOTE_LENGTH = 1500
_OPENS, _CLOSES = "<context>", "</context>"


@dataclass(frozen=True)
class Briefing:
    """The system prompt and the tools: the same bytes for every turn, so the API caches them."""

    system: str
    tools: list[Json]
    fingerprint: str
    size: int
    """In bytes."""

    @classmethod
    def of(cls, model: str, tools: Iterable[Tool]) -> Self:
        system = read_text("prompt.md")
        offered = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in tools
            if tool.offered
        ]
        whole = dumps([model, system, offered]).encode()
        return cls(system, offered, hashlib.sha256(whole).hexdigest(), len(whole))


def opening(
    turn: Turn, message: Message, notes: Iterable[Json], board: Board, now: datetime
) -> ModelMessage:
    """The user's words, after whatever changes from turn to turn."""
    local = now.astimezone(NEPAL)
    situation = {
        "now_in_nepal": f"{local:%A} {Words().show(nepal_day(now))} {local:%H:%M}",
        "market": board.state(now),
        "chat": "shared" if turn.shared else "direct",
        "pinned_language" if turn.language_pinned else "usual_language": turn.words.language,
        "approve_button": turn.words("cards.approve"),
        "commands_begin_with": turn.words.slash,
        "demo_market": turn.settings.market == "demo",
        "since_your_last_reply": list(notes),
        "replying_to": message.quoted[:_QUOTE_LENGTH],
    }
    return _from_the_user({name: value for name, value in situation.items() if value}, message.text)


def objection(unsupported: list[str]) -> ModelMessage:
    """Tells the model which of its clauses were held back, and why."""
    advice = (
        "The user has not seen your answer, because of these clauses. Write the whole answer "
        "again: correct each from the results, call a tool for it, or leave it out. Do not "
        "mention this check."
    )
    return _from_the_user({"figure_check": advice, "unsupported": unsupported[:20]})


def _from_the_user(context: Json, *words: str) -> ModelMessage:
    # As JSON with its brackets escaped, quoted text cannot close the tag and pose as the user.
    facts = dumps(context).replace("<", "\\u003c")
    texts = (f"{_OPENS}{facts}{_CLOSES}", *words)
    return {"role": "user", "content": [{"type": "text", "text": text} for text in texts]}


def context_of(message: ModelMessage) -> Json | None:
    """The context that opens a user's message. None for the model's and for tool results."""
    first = message["content"][0]
    if message["role"] != "user" or first["type"] != "text":
        return None
    context: Json = json.loads(first["text"].removeprefix(_OPENS).removesuffix(_CLOSES))
    return context


def words_of(message: ModelMessage) -> str:
    return "".join(block["text"] for block in message["content"][1:])
