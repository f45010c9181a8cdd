"""The Messages API, with a scripted model behind it."""

import asyncio
import hashlib
import json
import re
from dataclasses import dataclass, field
from itertools import count

from aiohttp import web

from tests.fakes.anthropic_media import check_format, check_media
from tests.fakes.server import Refused, Server, check

API_KEY = "sk-ant-test-0123456789"
WORKSPACE = "wrkspc_01TestWorkspace"
UNBOUND = "messages.1.content.0: thinking block is bound to a different conversation"

_FIELDS = {"model", "max_tokens", "messages", "system", "tools", "stream", "cache_control"}
_FIELDS |= {"output_config", "metadata", "stop_sequences", "thinking", "tool_choice"}
_BLOCK_FIELDS = {
    "text": {"text", "citations"},
    "image": {"source"},
    "document": {"source", "title", "context", "citations"},
    "thinking": {"thinking", "signature"},
    "redacted_thinking": {"data"},
    "tool_use": {"id", "name", "input", "caller"},
    "tool_result": {"tool_use_id", "content", "is_error"},
}


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)
    stop: str | None = None
    breaks: str | None = None
    """ "early" ends the stream in mid-call, "error" sends an error event, "drop" hangs up."""
    gate: asyncio.Event | None = None
    """The reply stops half way until this is set."""
    pauses: dict[str, asyncio.Event] = field(default_factory=dict)
    """Once it has written each of these texts, it waits for that event."""
    tokens: tuple[int, int] = (1000, 100)


@dataclass
class Failure:
    status: int
    message: str = "Overloaded"


def says(text, **more):
    return Reply(text, **more)


def calls(name, /, **arguments):
    return Reply(calls=[(name, arguments)])


def _from_the_user(request):
    """Newest first, without the answer check's objections."""
    users = [m["content"] for m in reversed(request["messages"]) if m["role"] == "user"]
    return [blocks for blocks in users if '"figure_check"' not in blocks[-1].get("text", "")]


def results(request):
    """The tool results that a request ends with."""
    blocks = _from_the_user(request)[0]
    return [json.loads(block["content"]) for block in blocks if block["type"] == "tool_result"]


def asked(request):
    """The user's latest words."""
    return next(b[-1]["text"] for b in _from_the_user(request) if b[-1]["type"] == "text")


def repeats_results(request):
    return says(f"Result: `{json.dumps(results(request), ensure_ascii=False)}`")


class FakeAnthropic(Server):
    def __init__(self):
        super().__init__()
        self.app.router.add_post("/v1/messages", self._messages)
        self.requests, self.last_headers = [], {}
        self.script = []
        self.brain = None
        self.key_is_scoped = True
        """To one workspace. Any other key must name its workspace in each request."""
        self._ids = count(1)

    def will(self, *replies):
        """Each is a Reply, a Failure, or a function from the request to one of those."""
        self.script += replies

    async def _messages(self, request):
        if request.headers.get("Authorization") != f"Bearer {API_KEY}":
            return _error(401, "invalid API key")
        if failure := self._check_workspace(request.headers.get("anthropic-workspace-id")):
            return _error(failure.status, failure.message)
        body = await request.json()
        self.requests.append(body)
        self.last_headers = dict(request.headers)
        try:
            check("anthropic-version" in request.headers, "anthropic-version is required")
            check(request.content_type == "application/json", "the body must be JSON")
            _check_request(body)
            check(self.script or self.brain, f"nothing is scripted for: {asked(body)}")
        except Refused as refusal:
            self.violations.append(str(refusal))
            return _error(400, str(refusal))
        reply = self.script.pop(0) if self.script else self.brain
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, Failure):
            return _error(reply.status, reply.message)
        return await self._stream(request, body, reply)

    def _check_workspace(self, named):
        if named is None and not self.key_is_scoped:
            return Failure(400, "anthropic-workspace-id is required with this API key")
        if named is not None and not re.fullmatch(r"wrkspc_\w+", named):
            return Failure(400, "anthropic-workspace-id header must be a valid workspace ID.")
        if named not in (None, WORKSPACE):
            return Failure(404, f"Workspace `{named}` not found.")
        return None

    async def _stream(self, request, body, reply):
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        events = list(self._events(body, reply))
        if reply.breaks:
            events = events[:-4]
        if reply.breaks == "error":
            events.append({"type": "error", "error": {"type": "overloaded_error", "message": "x"}})
        written = ""
        for position, event in enumerate(events):
            if reply.gate and position == len(events) - 3:
                await reply.gate.wait()
            await response.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
            written += event.get("delta", {}).get("text", "")
            for words, resumed in reply.pauses.items():
                if words in written:
                    await resumed.wait()
        if reply.breaks == "drop":
            request.transport.abort()
        return response

    def _events(self, body, reply):
        usage = {"input_tokens": reply.tokens[0], "output_tokens": 1}
        message = {"id": f"msg_{next(self._ids)}", "type": "message", "role": "assistant"}
        message |= {"model": body["model"], "content": [], "stop_reason": None, "usage": usage}
        yield {"type": "message_start", "message": message}
        yield {"type": "ping"}
        messages = body["messages"]
        signature = _signature(body, messages[:-1] if messages[-1]["role"] != "user" else messages)
        blocks = [
            ({"type": "thinking", "thinking": "", "signature": ""}, "signature", signature),
            ({"type": "text", "text": ""}, "text", reply.text),
        ]
        for name, arguments in reply.calls:
            start = {
                "type": "tool_use",
                "id": f"toolu_{next(self._ids)}",
                "name": name,
                "input": {},
            }
            blocks.append((start, "partial_json", json.dumps(arguments) if arguments else ""))
        for index, (start, key, whole) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": start}
            size = {"signature": 99, "text": max(8, len(whole) // 40)}.get(key, 3)
            kind = "input_json_delta" if key == "partial_json" else f"{key}_delta"
            for at in range(0, len(whole), size):
                delta = {"type": kind, key: whole[at : at + size]}
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        stop = {"stop_reason": reply.stop or ("tool_use" if reply.calls else "end_turn")}
        yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": reply.tokens[1]}}
        yield {"type": "message_stop"}


def _error(status, message):
    body = {"type": "error", "error": {"type": "api_error", "message": message}}
    return web.json_response(body, status=status, headers={"retry-after-ms": "1"})


def _signature(body, earlier):
    bound = [body["model"], body.get("system"), body.get("tools"), earlier]
    return hashlib.sha256(json.dumps(bound, sort_keys=True).encode()).hexdigest()


def _check_request(body):
    check(body.keys() <= _FIELDS, f"extra inputs are not permitted: {body.keys() - _FIELDS}")
    check(body.get("stream") is True, "only streamed requests are expected")
    check(body["max_tokens"] >= 1, "max_tokens must be positive")
    check(
        body.get("tool_choice", {"type": "auto"})["type"] in ("auto", "none"), "forced tool_choice"
    )
    check(json.dumps(body).count('"cache_control"') <= 4, "at most 4 cache breakpoints")
    names = [tool["name"] for tool in body.get("tools", ())]
    check(len(names) == len(set(names)), "tool names must be unique")
    for tool in body.get("tools", ()):
        check(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"]), "bad tool name")
        check(tool["input_schema"]["type"] == "object", "input_schema must be an object")
    check_media(body)
    check_format(body)
    messages = body["messages"]
    check(messages and messages[0]["role"] == "user", "the first message must be the user's")
    owed = []
    for position, message in enumerate(messages):
        check(message["role"] == ("user", "assistant")[position % 2], "roles must alternate")
        _check_blocks(body, position)
        blocks = message["content"]
        answered = [b["tool_use_id"] for b in blocks if b["type"] == "tool_result"]
        check(sorted(answered) == sorted(owed), "each tool_use needs its tool_result next")
        check(all(b["type"] == "tool_result" for b in blocks[: len(owed)]), "results come first")
        owed = [block["id"] for block in blocks if block["type"] == "tool_use"]
    check(not owed, "the last tool_use has no tool_result")


def _check_blocks(body, position):
    blocks = body["messages"][position]["content"]
    check(blocks, "content must not be empty")
    for block in blocks:
        extra = block.keys() - _BLOCK_FIELDS[block["type"]] - {"type", "cache_control"}
        check(not extra, f"extra inputs are not permitted: {extra}")
        if block["type"] == "text":
            check(block["text"].strip(), "text content blocks must contain non-whitespace text")
        if block["type"] == "tool_use":
            check(isinstance(block["input"], dict), "input must be an object")
        if block["type"] == "thinking":
            check(block["signature"] == _signature(body, body["messages"][:position]), UNBOUND)
