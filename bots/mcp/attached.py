"""Keeps an outside server at hand: started when first needed, and again after it fails."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import anyio

from config.mcp_servers import OutsideServer
from config.settings import Settings
from tools.mcp.protocol import Listing, NoAnswer, Returned
from tools.results import Json

if TYPE_CHECKING:
    from bots.mcp.client import Connection


class _HeldConnection:
    """A connection in a task of its own, since the SDK cancels whichever task holds a bad one."""

    def __init__(self, server: OutsideServer) -> None:
        self.connection: Connection | None = None
        self._trouble = "it did not answer in time"
        self._settled = asyncio.Event()
        self._scope = anyio.CancelScope()
        self.task = asyncio.create_task(self._hold(server))

    async def _hold(self, server: OutsideServer) -> None:
        try:
            with self._scope:
                await asyncio.to_thread(import_module, "bots.mcp.client")
                from bots.mcp.client import connect

                async with connect(server) as self.connection:
                    self._settled.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self._trouble = _reason(error)
        finally:
            self.connection = None
            self._settled.set()

    async def listing(self) -> Listing:
        await self._settled.wait()
        if (connection := self.connection) is None:
            raise NoAnswer(self._trouble)
        return Listing(await connection.definitions(), partial(_call, connection))

    def disconnect(self) -> None:
        """Cancels through anyio, since a plain cancel would interrupt the SDK's clean-up."""
        self._scope.cancel()


class AttachedServer:
    """An attached MCP server, connected when first needed and again after a failure."""

    def __init__(self, server: OutsideServer, seconds: float) -> None:
        self._server = server
        self._seconds = seconds
        self._held: _HeldConnection | None = None
        self._closed = False
        self._tasks: set[asyncio.Task[object]] = set()

    async def listing(self) -> Listing:
        # It goes on if the caller gives up, so that a server that hangs is always found out.
        asking = asyncio.create_task(self._ask())
        self._keep(asking)
        answer = await asyncio.shield(asking)
        if isinstance(answer, NoAnswer):
            raise answer
        return answer

    async def _ask(self) -> Listing | NoAnswer:
        if self._held and self._held.connection:
            with suppress(NoAnswer):  # it may have died since it was last used
                return await self._list_on(self._held)
        try:
            return await self._list_on(self._held or self._connect())
        except NoAnswer as failure:
            return failure

    def _connect(self) -> _HeldConnection:
        if self._closed:
            raise NoAnswer("the program is stopping")
        held = self._held = _HeldConnection(self._server)
        self._keep(held.task)
        held.task.add_done_callback(lambda _: self._drop(held))
        return held

    async def _list_on(self, held: _HeldConnection) -> Listing:
        try:
            async with asyncio.timeout(self._seconds):
                return await held.listing()
        except Exception as error:
            self._drop(held)
            raise NoAnswer(_reason(error)) from error

    def _drop(self, held: _HeldConnection) -> None:
        held.disconnect()
        if self._held is held:
            self._held = None

    def _keep(self, task: asyncio.Task[object]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        self._closed = True
        if self._held:
            self._drop(self._held)
        if self._tasks:
            await asyncio.wait(self._tasks)


async def _call(connection: "Connection", name: str, arguments: Json) -> Returned:
    try:
        return await connection.call(name, arguments)
    except Exception as error:
        raise NoAnswer(_reason(error)) from error


def _reason(error: BaseException) -> str:
    """For the log, and so never in the server's words, which may quote a user or a secret."""
    match error:
        case BaseExceptionGroup():
            return _reason(error.exceptions[0])
        case NoAnswer():
            return str(error)
        case TimeoutError():
            return "it did not answer in time"
        case OSError(strerror=str(text)):
            return text
    return type(error).__name__


@asynccontextmanager
async def attach(settings: Settings) -> AsyncIterator[dict[str, AttachedServer]]:
    """Starts nothing. On the way out, it stops whatever was started."""
    seconds = settings.limits.tool_seconds
    servers = {name: AttachedServer(each, seconds) for name, each in settings.mcp_servers.items()}
    try:
        yield servers
    finally:
        await asyncio.gather(*(server.close() for server in servers.values()))
