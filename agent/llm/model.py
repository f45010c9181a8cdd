"""What the loop needs of a model, in the Messages API's own shapes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

Block: TypeAlias = dict[str, Any]
ModelMessage: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Request:
    """All that is sent to the model to get one reply."""

    system: str
    tools: Sequence[dict[str, Any]]
    messages: Sequence[ModelMessage]
    on_text: Callable[[str], None] = lambda delta: None
    """Is given each piece of the reply's text as it arrives."""
    schema: dict[str, Any] | None = None
    """A JSON schema that the reply's text must follow."""
    max_tokens: int | None = None
    """In place of the setting for answers."""
    cached: bool = True
    """Whether Anthropic should cache it for the requests that follow."""


@dataclass
class Usage:
    """A request's token counts, filled in as they arrive so that a broken stream is counted too."""

    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0


@dataclass(frozen=True)
class Completion:
    """One whole reply from the model, and why it stopped."""

    blocks: list[Block]
    stop_reason: str

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.blocks if block["type"] == "text")

    @property
    def tool_uses(self) -> list[Block]:
        return [block for block in self.blocks if block["type"] == "tool_use"]


class ModelError(Exception):
    """A request to the model failed."""

    def __init__(self, reason: str, *, retryable: bool = False) -> None:
        super().__init__(reason)
        self.retryable = retryable
        """Asking again may work, and the SDK has not already tried that."""


class HistoryRefused(ModelError):
    """The thinking blocks were signed for a prompt or a history that has since changed."""


class TooLong(ModelError):
    """The conversation does not fit the model's context."""


class Model(Protocol):
    """A language model that the loop can ask for replies."""

    async def complete(self, request: Request, usage: Usage) -> Completion: ...

    async def close(self) -> None: ...
