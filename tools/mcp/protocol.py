"""What the tools need of an outside server."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from tools.mcp.pins import Definition
from tools.results import Json


class NoAnswer(Exception):
    """The server is down or slow, or what it sent was not an answer."""


@dataclass(frozen=True)
class Returned:
    """What an outside tool answered: its text, and how many other parts were left out."""

    text: str
    is_error: bool
    other_parts: int
    """How many pictures, sounds and files came too. They are dropped."""


@dataclass(frozen=True)
class Listing:
    """What a server says that its tools are, just now."""

    tools: Mapping[str, Definition]
    call: Callable[[str, Json], Awaitable[Returned]]
    """Sends one request, on the connection that gave this listing. It never tries again."""


class Server(Protocol):
    """An attached MCP server, as the tools that call it see it."""

    async def listing(self) -> Listing:
        """Starts the server, or connects to it, if need be."""
