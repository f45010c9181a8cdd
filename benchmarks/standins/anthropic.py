"""The Messages API, streaming what the script says."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, pairwise
from typing import Any, TypeAlias

from aiohttp import web

from benchmarks.standins import script

Json: TypeAlias = dict[str, Any]

PATH = "/v1/messages"
TEXT_DELTAS = 40
_ARGUMENT_DELTAS = 3
_SIGNATURE = "c2lnbmVk" * 40


class Anthropic:
    def __init__(self) -> None:
        self.seconds = 0.0
        """How long a request takes: half in silence, and half streaming."""
        self.answering = asyncio.Event()
        """While this is clear, every request is held."""
        self.answering.set()
        self.requests = 0
        self.recorded: list[bytes] | None = None
        """Requests are kept only if this is given a list."""
        self._awaited: dict[str, asyncio.Event] = {}
        self._ids = count(1)

    def hearing(self, words: str) -> asyncio.Event:
        """Set once a request ends with exactly these words."""
        return self._awaited.setdefault(words, asyncio.Event())

    async def handle(self, request: web.Request) -> web.StreamResponse:
        raw = await request.read()
        self.requests += 1
        if self.recorded is not None:
            self.recorded.append(raw)
        body = json.loads(raw)
        last = body["messages"][-1]["content"][-1]
        if heard := self._awaited.pop(last.get("text", ""), None):
            heard.set()
        await self.answering.wait()

        events = list(_events(body["model"], last, next(self._ids)))
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        clock, seconds = asyncio.get_running_loop().time, self.seconds
        began = clock()
        with suppress(ConnectionError):  # a bot may be stopped in mid-stream
            await response.prepare(request)
            for position, event in enumerate(events, 1):
                if seconds:
                    due = began + seconds * (1 + position / len(events)) / 2
                    await asyncio.sleep(due - clock())
                frame = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
                await response.write(frame.encode())
        return response


def _events(model: str, last: Json, number: int) -> Iterator[Json]:
    usage = {"input_tokens": 100, "cache_read_input_tokens": 5000, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    thinking = {"type": "thinking", "thinking": "", "signature": ""}
    yield from _block(0, thinking, [{"type": "signature_delta", "signature": _SIGNATURE}])
    if last["type"] == "tool_result":
        stop, result = "end_turn", last["content"]
        answer = script.answer_from(result if isinstance(result, str) else result[0]["text"])
        start: Json = {"type": "text", "text": ""}
        deltas = [{"type": "text_delta", "text": part} for part in _cut(answer, TEXT_DELTAS)]
    else:
        stop, (name, arguments) = "tool_use", script.call_for(last["text"])
        start = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        parts = _cut(json.dumps(arguments), _ARGUMENT_DELTAS)
        deltas = [{"type": "input_json_delta", "partial_json": part} for part in parts]
    yield from _block(1, start, deltas)
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 90}}
    yield {"type": "message_stop"}


def _block(index: int, start: Json, deltas: list[dict[str, str]]) -> Iterator[Json]:
    yield {"type": "content_block_start", "index": index, "content_block": start}
    for delta in deltas:
        yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}


def _cut(text: str, parts: int) -> list[str]:
    edges = (len(text) * part // parts for part in range(parts + 1))
    return [text[start:end] for start, end in pairwise(edges)]
