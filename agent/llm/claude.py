"""One streamed request to Claude. The SDK is slow to import, so import this only to use it."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, cast

import anthropic
import httpx2
from pydantic_core import to_json

from agent.llm.model import Block, Completion, HistoryRefused, ModelError, Request, TooLong, Usage
from config.settings import Settings
from messaging.events import storable

Event: TypeAlias = dict[str, Any]

_TOKENS_IN_A_DELTA = 5
"""A guess, which stands only if the stream breaks before it gives the real count."""
_USAGE_FIELDS = {
    "input_tokens": "input",
    "output_tokens": "output",
    "cache_creation_input_tokens": "cache_write",
    "cache_read_input_tokens": "cache_read",
}


class Claude:
    """The `Model` that streams its replies from Anthropic's Messages API."""

    def __init__(self, settings: Settings, api_key: str) -> None:
        self._settings = settings
        self._tools: tuple[object, bytes] = None, b""
        """The last that were offered, and their JSON. They are most of every request."""
        workspace = settings.anthropic_workspace_id
        self._client = anthropic.AsyncAnthropic(
            api_key=api_key,
            base_url=settings.anthropic_base_url,
            default_headers={"anthropic-workspace-id": workspace} if workspace else None,
            http_client=anthropic.DefaultAioHttpClient(),
            open_telemetry=False,
        )

    async def complete(self, request: Request, usage: Usage) -> Completion:
        assembly = _Assembly(usage, request.on_text)
        try:
            # `messages.create` would copy the whole request and make a model of each event.
            stream = await self._client.post(
                "/v1/messages",
                content=self._body(request),
                cast_to=object,
                stream=True,
                stream_cls=anthropic.AsyncStream[object],
            )
            async with stream:
                async for event in stream:
                    assembly.add(cast(Event, event))
            return assembly.finish()
        except anthropic.APIStatusError as error:
            raise _explain(error) from error
        except anthropic.APIError as error:
            raise ModelError(
                f"{type(error).__name__}: {error}", retryable=assembly.begun
            ) from error
        except (httpx2.HTTPError, ValueError, LookupError, TypeError) as error:
            raise ModelError(f"the stream broke: {type(error).__name__}", retryable=True) from error

    def _body(self, request: Request) -> bytes:
        cached = {"cache_control": {"type": "ephemeral"}} if request.cached else {}
        schema = {"format": {"type": "json_schema", "schema": request.schema}}
        body = {
            "model": self._settings.model,
            "max_tokens": request.max_tokens or self._settings.limits.answer_tokens,
            "output_config": {"effort": self._settings.effort} | (schema if request.schema else {}),
            "stream": True,
            "system": [{"type": "text", "text": request.system} | cached],  # for every user
            "messages": request.messages,
        }
        encoded = to_json(body | cached)  # and for this conversation, as it grows
        if not request.tools:
            return encoded
        if self._tools[0] is not request.tools:
            self._tools = request.tools, to_json(request.tools)
        return b'{"tools":%b,%b' % (self._tools[1], encoded[1:])

    async def close(self) -> None:
        await self._client.close()


def _explain(error: anthropic.APIStatusError) -> ModelError:
    reason = f"HTTP {error.status_code}: {error.message}"
    if error.status_code == 400 and "bound to a different conversation" in error.message:
        return HistoryRefused(reason)
    if error.status_code == 413 or "prompt is too long" in error.message:
        return TooLong(reason)
    # The SDK retries by itself, but not an error that arrives in mid-stream, with status 200.
    return ModelError(reason, retryable=error.status_code == 200)


class _Assembly:
    """Joins raw events. The SDK's own helper would make whole arguments out of half of them."""

    def __init__(self, usage: Usage, on_text: Callable[[str], None]) -> None:
        self._usage = usage
        self._on_text = on_text
        self._blocks: dict[int, Block] = {}
        self._inputs: dict[int, str] = {}
        self._stop_reason: str | None = None
        self._ended = False
        self.begun = False

    def add(self, event: Event) -> None:
        match event["type"]:
            case "message_start":
                self.begun = True
                self._count(event["message"]["usage"])
            case "content_block_start":
                fields = event["content_block"].items()
                self._blocks[event["index"]] = {k: v for k, v in fields if v is not None}
            case "content_block_delta":
                self._extend(event["index"], event["delta"])
            case "message_delta":
                self._stop_reason = event["delta"].get("stop_reason")
                self._count(event["usage"])
            case "message_stop":
                self._ended = True

    def _extend(self, index: int, delta: Event) -> None:
        block, name = self._blocks[index], delta["type"].removesuffix("_delta")
        self._usage.output += _TOKENS_IN_A_DELTA
        if name == "input_json":
            self._inputs[index] = self._inputs.get(index, "") + delta["partial_json"]
        elif name in ("text", "thinking", "signature"):
            block[name] = block.get(name, "") + delta[name]
        if name == "text":
            self._on_text(storable(delta["text"]))

    def _count(self, reported: Event) -> None:
        for theirs, ours in _USAGE_FIELDS.items():
            if tokens := reported.get(theirs):
                setattr(self._usage, ours, tokens)

    def finish(self) -> Completion:
        if not self._ended or self._stop_reason is None:
            raise ModelError("the stream ended early", retryable=True)
        if self._stop_reason == "tool_use":
            for index, text in self._inputs.items():
                self._blocks[index]["input"] = json.loads(text or "{}", parse_constant=str)
        return Completion(_storable(list(self._blocks.values())), self._stop_reason)


def _storable(blocks: Sequence[Block]) -> list[Block]:
    text = json.dumps(blocks, ensure_ascii=False).encode(errors="replace")
    cleaned: list[Block] = json.loads(text, parse_constant=str)
    # The API sends empty text blocks, but refuses them in a request.
    return [block for block in cleaned if block["type"] != "text" or block["text"].strip()]
