"""Debian's Chromium, the real process in the demo market, and a line between them."""

import asyncio
import shutil
from pathlib import Path

import pytest
from filelock import AsyncFileLock
from playwright.async_api import async_playwright

from agent.notifications.notifier import Notifier
from bots.wiring import open_assistant
from messaging.replies import plain
from tests.browser.network import Network
from tests.browser.phone import SMALL_PHONE, Phone
from tests.shared import require

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
ONLY_LOOPBACK = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
)


@pytest.hookimpl(tryfirst=True)  # before -m selects by the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.slow)
            item.add_marker(pytest.mark.sqlite)
            item.add_marker(pytest.mark.timeout(900))  # with the wait for others' browsers


class Site:
    """`nepse-mitra web`, as a browser reaches it. It starts when a test first needs it."""

    def __init__(self, program, network):
        self.program, self.url, self._process = program, network.url, None
        program.options |= {"market": "demo", "web_url": self.url, "log_level": "error"}
        program.options.pop("access")
        program.limits |= {"messages_per_minute": 1000, "taps_per_minute": 1000}

    async def start(self):
        """Returns the link that signs the operator in."""
        self._process = await self.program.spawn("web", stdout=asyncio.subprocess.PIPE)
        link = (await self._process.stdout.readline()).decode().strip()
        assert link.startswith(self.url)
        return link

    async def notify_the_operator(self, text):
        """Queues a notice as the jobs do, since a test cannot make the demo's prices move."""
        async with open_assistant(self.program.settings) as assistant:
            notifier = Notifier(assistant.services, lambda _: None)
            async with notifier.addressing("web:operator") as context:
                context.turn.say(plain(text))

    async def kill(self):
        if self._process and self._process.returncode is None:
            self._process.kill()
            await self._process.wait()


@pytest.fixture
async def network(program):
    async with Network(program.options["http_port"]) as line:
        yield line


@pytest.fixture
async def site(program, network):
    running = Site(program, network)
    yield running
    await running.kill()


@pytest.fixture
async def browser(tmp_path_factory, worker_id):
    """One at a time, however many processes run tests."""
    require(CHROMIUM, "Chromium")
    own = tmp_path_factory.getbasetemp()
    lock = AsyncFileLock((own if worker_id == "master" else own.parent) / "chromium.lock")
    async with lock, async_playwright() as playwright:
        flags = [*ONLY_LOOPBACK, "--disable-gpu"]
        async with await playwright.chromium.launch(executable_path=CHROMIUM, args=flags) as opened:
            yield opened


@pytest.fixture
async def new_phone(browser, site):
    """Each has cookies and storage of its own. A script's error in any fails the test."""
    faults = []

    async def new_phone(**options):
        context = await browser.new_context(**SMALL_PHONE | options)
        return Phone(await context.new_page(), site, faults)

    yield new_phone
    assert faults == []


@pytest.fixture
async def phone(new_phone, site):
    """The operator's, signed in."""
    link, operators = await asyncio.gather(site.start(), new_phone())
    await operators.sign_in(link)
    return operators
