"""Watches what passes between the bot and a model, and so learns what the answer check did."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from agent.llm.briefing import context_of
from agent.llm.model import Completion, Model, ModelMessage, Request, Usage
from tools.results import Json

_WHOLE_REPLIES = ("tool_use", "end_turn", "stop_sequence")


@dataclass
class Transcript:
    """The model's replies in one turn, and what the bot sent back to each."""

    replies: list[Completion] = field(default_factory=list)
    responses: dict[int, ModelMessage] = field(default_factory=dict)
    """By the position of the reply, so that a request which is sent twice counts once."""

    @property
    def tool_results(self) -> list[Json]:
        blocks = (block for message in self.responses.values() for block in message["content"])
        return [json.loads(block["content"]) for block in blocks if block["type"] == "tool_result"]

    @property
    def objections(self) -> list[Json]:
        """All that the check told the model each time, but for its standing advice."""
        return [
            {key: value for key, value in context.items() if key != "figure_check"}
            for context in map(context_of, self.responses.values())
            if context and "figure_check" in context
        ]

    @property
    def answers(self) -> list[int]:
        """The positions of the replies that call no tool, up to any that was cut short."""
        positions = []
        for position, reply in enumerate(self.replies):
            if reply.stop_reason not in _WHOLE_REPLIES:
                break
            if not reply.tool_uses:
                positions.append(position)
        return positions

    def as_saved(self) -> Json | None:
        """The fields of a `SavedTurn` that it knows. None if the model never finished an answer."""
        if not self.answers:
            return None
        replies = self.replies[: self.answers[-1] + 1]
        return {
            "rounds": [
                [block for block in reply.blocks if block["type"] in ("text", "tool_use")]
                for reply in replies
            ],
            "tool_results": self.tool_results[: sum(len(reply.tool_uses) for reply in replies)],
            "held": bool(self.objections),
            "unsupported": [objection["unsupported"] for objection in self.objections],
        }


_current: ContextVar[Transcript] = ContextVar("transcript")


@contextmanager
def transcribing() -> Iterator[Transcript]:
    """Collects what this task asks of a `TranscribedModel`, while other tasks run other turns."""
    token = _current.set(transcript := Transcript())
    try:
        yield transcript
    finally:
        _current.reset(token)


class TranscribedModel:
    """Passes requests on to a model, and notes each in the transcript of the turn that made it."""

    def __init__(self, model: Model) -> None:
        self._model = model

    async def complete(self, request: Request, usage: Usage) -> Completion:
        transcript = _current.get(Transcript())
        if transcript.replies:
            transcript.responses[len(transcript.replies) - 1] = request.messages[-1]
        reply = await self._model.complete(request, usage)
        transcript.replies.append(reply)
        return reply

    async def close(self) -> None:
        await self._model.close()
