"""An MCP server that the operator attaches."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, model_validator

_LONGEST_TOOL_NAME = 42
"""Anthropic allows 64 characters, and the server's name and the separator take up to 22."""
_SHORTEST_SECRET = 8
"""To hide a value such as `1` or `true` would garble every line of the log."""
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def offered_name(server: str, tool: str) -> str:
    """No server's name has an underscore and no built-in tool's has two in a row, so none clash."""
    return f"{server}__{re.sub(r'[^A-Za-z0-9_-]', '_', tool)}"


class OutsideServer(BaseModel):
    """How to reach an attached MCP server, and which of its tools may be offered."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    command: tuple[str, ...] = ()
    env: dict[str, SecretStr] = {}
    url: HttpUrl | None = None
    headers: dict[str, SecretStr] = {}
    tools: tuple[Annotated[str, Field(pattern=rf"^[!-~]{{1,{_LONGEST_TOOL_NAME}}}$")], ...] = ()
    risk: dict[str, Literal["low", "medium", "high"]] = {}
    """By tool. One that is not named here is high risk."""

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        if (self.env and self.url) or (self.headers and self.command):
            raise ValueError("env goes with a command, and headers go with a url")
        if self.url and self.url.scheme == "http" and self.url.host not in _LOOPBACK:
            raise ValueError("a url on another machine must begin with https")
        return self

    @model_validator(mode="after")
    def _tools_can_be_told_apart(self) -> Self:
        if len({offered_name("", tool) for tool in self.tools}) < len(self.tools):
            raise ValueError("two of the tools would be offered under one name")
        if unlisted := self.risk.keys() - set(self.tools):
            raise ValueError(f"risk names what is not in tools: {', '.join(sorted(unlisted))}")
        return self

    @property
    def secrets(self) -> tuple[str, ...]:
        texts = [value.get_secret_value() for value in (*self.env.values(), *self.headers.values())]
        # A server may quote the token of "Bearer TOKEN" by itself.
        texts += [value.get_secret_value().rpartition(" ")[2] for value in self.headers.values()]
        if self.url:
            texts += [self.url.password or "", self.url.query or ""]
        return tuple(text for text in dict.fromkeys(texts) if len(text) >= _SHORTEST_SECRET)
