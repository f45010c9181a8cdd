"""One connection to an outside server. The SDK is slow to import, so import this only to use it."""

import logging
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TextIO

import httpx2
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from pydantic import SecretStr

from config.mcp_servers import OutsideServer
from tools.mcp.pins import Definition
from tools.mcp.protocol import Returned
from tools.results import Json, dumps

_MOST_PAGES = 50

# These quote what a server sends, as often as it cares to. Each failure is logged once, by us.
for _logger in ("mcp.client", "mcp.shared", "client"):
    logging.getLogger(_logger).setLevel(logging.CRITICAL)


class Connection:
    """An open session with an MCP server, which lists and calls its tools."""

    def __init__(self, client: Client) -> None:
        self._client = client

    async def definitions(self) -> dict[str, Definition]:
        found, cursor = {}, None
        for _ in range(_MOST_PAGES):
            page = await self._client.list_tools(cursor=cursor)
            for tool in page.tools:
                found[tool.name] = Definition(tool.description or "", tool.input_schema)
            if not (cursor := page.next_cursor):
                break
        return found

    async def call(self, name: str, arguments: Json) -> Returned:
        # Not the client's own call_tool, which sends the call again if the server asks it to.
        result = await self._client.session.call_tool(name, arguments)
        texts = [text for part in result.content if (text := _text_of(part)) is not None]
        others = len(result.content) - len(texts)
        if not texts and result.structured_content is not None:
            texts = [dumps(result.structured_content)]
        return Returned("\n".join(texts), result.is_error, others)


def _text_of(part: types.ContentBlock) -> str | None:
    match part:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
    return None


@asynccontextmanager
async def connect(server: OutsideServer) -> AsyncIterator[Connection]:
    """The server is offered nothing in return: no sampling, no questions to the user, no files."""
    async with AsyncExitStack() as stack:
        if server.url:
            http = httpx2.AsyncClient(headers=_revealed(server.headers), timeout=None)
            transport = streamable_http_client(
                str(server.url), http_client=await stack.enter_async_context(http)
            )
        else:
            # Of our environment, the SDK passes on only PATH, HOME and the like.
            program, *arguments = server.command
            launch = StdioServerParameters(
                command=program, args=arguments, env=_revealed(server.env)
            )
            # Its standard error would reach our log unredacted, and of any size.
            nowhere = stack.enter_context(_nowhere())
            transport = stdio_client(launch, errlog=nowhere)
        # A cached listing would hide a change.
        client = Client(transport, cache=None, validate_tool_results=False)
        yield Connection(await stack.enter_async_context(client))


def _nowhere() -> TextIO:
    return Path(os.devnull).open("w")


def _revealed(values: dict[str, SecretStr]) -> dict[str, str]:
    return {name: value.get_secret_value() for name, value in values.items()}
