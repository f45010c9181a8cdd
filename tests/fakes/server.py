"""What the fakes have in common."""

import asyncio
from contextlib import ExitStack
from dataclasses import dataclass, field

from aiohttp import web

from tests.ports import reserved_port


async def until(condition, seconds=40):
    """Waits for something to become true. The time-out only turns a hang into a failure."""
    pause = 0.01
    async with asyncio.timeout(seconds):
        while not (found := condition()):
            await asyncio.sleep(pause)
            pause = min(1.05 * pause, 0.05)
    return found


class Refused(Exception):
    """The real service would refuse this request."""


class Server:
    """Listens on a free loopback port. A test fails if it leaves anything in `violations`."""

    def __init__(self):
        self.app = web.Application(client_max_size=2**25)
        self.violations = []
        self.tls = None
        self._ports = ExitStack()

    def reserve_port(self):
        """For the program to listen on. Nobody else is given it until this server stops."""
        return self._ports.enter_context(reserved_port())

    async def __aenter__(self):
        self._runner = web.AppRunner(
            self.app, access_log=None, shutdown_timeout=0.05, handler_cancellation=True
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self.tls).start()
        self.url = f"{'https' if self.tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self._runner.cleanup()
        self._ports.close()
        assert self.violations == []


def check(condition, reason):
    if not condition:
        raise Refused(reason)


@dataclass
class Shown:
    """A message as people see it."""

    id: str
    chat: str
    thread: str
    text: str
    buttons: dict[str, str] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    file: bytes | None = None
    sent: dict = field(default_factory=dict)
    versions: list[str] = field(default_factory=list)

    def edit(self, text, buttons, links):
        self.versions.append(self.text)
        self.text, self.buttons, self.links = text, buttons, links
