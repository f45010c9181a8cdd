"""One streamed request to Claude. The SDK is slow to import, so import this only to use it."""

import json
from collections.abc import Callable, Sequence
from typing import Any, cast

import anthropic
import httpx2
from anthropic.types import RawMessageStreamEvent

from agent.model import Block, Completion, HistoryRefused, ModelError, Request, TooLong, Usage
from config.settings import Settings
from messaging.events import storable

_TOKENS_IN_A_DELTA = 5
"""A guess, which stands only if the stream breaks before it gives the real count."""
_USAGE_FIELDS = {
    "input_tokens": "input",
    "output_tokens": "output",
    "cache_creation_input_tokens": "cache_write",
    "cache_read_input_tokens": "cache_read",
}


class Claude:
    def __init__(self, settings: Settings, api_key: str) -> None:
        self._settings = settings
        self._client = anthropic.AsyncAnthropic(
            api_key=api_key,
            base_url=settings.anthropic_base_url,
            http_client=anthropic.DefaultAioHttpClient(),
            open_telemetry=False,
        )

    async def complete(self, request: Request, usage: Usage) -> Completion:
        assembly = _Assembly(usage, request.on_text)
        try:
            stream = await self._client.messages.create(
                model=self._settings.model,
                max_tokens=self._settings.limits.answer_tokens,
                output_config={"effort": self._settings.effort},
                # One cache entry serves every user, and one follows this conversation as it grows.
                system=[
                    {"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}
                ],
                cache_control={"type": "ephemeral"},
                tools=cast(Any, request.tools),
                messages=cast(Any, request.messages),
                stream=True,
            )
            async with stream:
                async for event in stream:
                    assembly.add(event)
            return assembly.finish()
        except anthropic.APIStatusError as error:
            raise _explain(error) from error
        except anthropic.APIError as error:
            raise ModelError(f"{type(error).__name__}: {error}", passing=assembly.begun) from error
        except (httpx2.HTTPError, ValueError, LookupError) as error:
            raise ModelError(f"the stream broke: {type(error).__name__}", passing=True) from error

    async def close(self) -> None:
        await self._client.close()


def _explain(error: anthropic.APIStatusError) -> ModelError:
    reason = f"HTTP {error.status_code}: {error.message}"
    if error.status_code == 400 and "bound to a different conversation" in error.message:
        return HistoryRefused(reason)
    if error.status_code == 413 or "prompt is too long" in error.message:
        return TooLong(reason)
    # The SDK retries by itself, but not an error that arrives in mid-stream, with status 200.
    return ModelError(reason, passing=error.status_code == 200)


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

    def add(self, event: RawMessageStreamEvent) -> None:
        if event.type == "message_start":
            self.begun = True
            self._count(event.message.usage)
        elif event.type == "content_block_start":
            self._blocks[event.index] = event.content_block.to_dict(exclude_none=True)
        elif event.type == "content_block_delta":
            block, delta = self._blocks[event.index], event.delta
            self._usage.output += _TOKENS_IN_A_DELTA
            if delta.type == "input_json_delta":
                self._inputs[event.index] = self._inputs.get(event.index, "") + delta.partial_json
            elif (name := delta.type.removesuffix("_delta")) in ("text", "thinking", "signature"):
                block[name] = block.get(name, "") + getattr(delta, name)
            if delta.type == "text_delta":
                self._on_text(storable(delta.text))
        elif event.type == "message_delta":
            self._stop_reason = event.delta.stop_reason
            self._count(event.usage)
        elif event.type == "message_stop":
            self._ended = True

    def _count(self, reported: object) -> None:
        for theirs, ours in _USAGE_FIELDS.items():
            if tokens := getattr(reported, theirs, None):
                setattr(self._usage, ours, tokens)

    def finish(self) -> Completion:
        if not self._ended or self._stop_reason is None:
            raise ModelError("the stream ended early", passing=True)
        if self._stop_reason == "tool_use":
            for index, text in self._inputs.items():
                self._blocks[index]["input"] = json.loads(text or "{}", parse_constant=str)
        return Completion(_storable(list(self._blocks.values())), self._stop_reason)


def _storable(blocks: Sequence[Block]) -> list[Block]:
    text = json.dumps(blocks, ensure_ascii=False).encode(errors="replace")
    cleaned: list[Block] = json.loads(text, parse_constant=str)
    # The API sends empty text blocks, but refuses them in a request.
    return [block for block in cleaned if block["type"] != "text" or block["text"].strip()]
