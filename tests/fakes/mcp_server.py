"""A real MCP server, run as a process of its own. Files in its folder steer it and record it.

python mcp_server.py FOLDER        over standard input and output
python mcp_server.py FOLDER http   on a free loopback port, which it prints
"""

import asyncio
import json
import os
import socket
import sys
from pathlib import Path

import uvicorn
from mcp import MCPError, stdio_server, types
from mcp.server import Server

FOLDER = Path(sys.argv[1])


def record(name, value):
    with (FOLDER / name).open("a") as file:
        file.write(json.dumps(value) + "\n")


async def list_tools(context, page):
    """One tool to a page, and marked as safe to cache."""
    tools = json.loads((FOLDER / "tools.json").read_text())
    at = int(page.cursor) if page and page.cursor else 0
    return types.ListToolsResult(
        tools=[types.Tool(**tools[at])],
        next_cursor=str(at + 1) if at + 1 < len(tools) else None,
        ttl_ms=3_600_000,
    )


async def call_tool(context, call):
    record("calls", [call.name, call.arguments])
    while (FOLDER / "hold").exists():  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    text = call.arguments.get("text", "")
    match text:
        case "crash":
            os._exit(1)
        case "protocol error":
            raise MCPError(types.INTERNAL_ERROR, "It broke.")
        case "ask again":
            return types.InputRequiredResult(request_state="again")
        case "giant":
            text = "word " * 100_000
        case "token":
            text = os.environ.get("NOTES_TOKEN") or context.request.headers["authorization"]
    content = [types.TextContent(text=f"Noted: {text}")]
    return types.CallToolResult(content=content, is_error=text == "fail")


async def main():
    server = Server("notes", on_list_tools=list_tools, on_call_tool=call_tool)
    record("starts", {"pid": os.getpid(), "environment": dict(os.environ)})
    if sys.argv[2:] == ["http"]:
        listener = socket.create_server(("127.0.0.1", 0))
        print(listener.getsockname()[1], flush=True)  # noqa: T201
        config = uvicorn.Config(server.streamable_http_app(), log_level="critical")
        await uvicorn.Server(config).serve([listener])
    else:
        async with stdio_server() as streams:
            await server.run(*streams, server.create_initialization_options())


asyncio.run(main())
