import asyncio
import re
import socket
from itertools import count

import aiohttp
import pytest

from agent.notifications.notifier import Notifier
from tests.conftest import PLATFORMS
from tests.fakes.server import until
from tests.harness import ASHA
from users import people
from users.web import invitations

ANDROID = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/140.0 Mobile Safari/537.36"
_keys = (f"signing-in-{number}" for number in count())


def token_of(text):
    return re.search(r"/#signin=(\w+)", text)[1]


class Browser:
    """It keeps its cookie, and names the page's origin in each write."""

    def __init__(self, program, session):
        self._program, self._session = program, session
        self.cookie, self.headers = "", {"User-Agent": ANDROID}

    def request(self, method, path, body=None, headers=None, **more):
        origin = {} if method == "GET" else {"Origin": self._program.settings.web_url}
        given = {"Cookie": self.cookie} | origin | self.headers | (headers or {})
        sent = {name: value for name, value in given.items() if value}
        url = self._program.url + path
        return self._session.request(method, url, json=body, headers=sent, **more)

    async def call(self, method, path, body=None, headers=None, **more):
        """The status and the JSON. The whole response is left in `last`."""
        async with self.request(method, path, body, headers, **more) as self.last:
            for name, cookie in self.last.cookies.items():
                self.cookie = f"{name}={cookie.value}" if cookie.value else ""
            is_json = self.last.content_type == "application/json"
            return self.last.status, await self.last.json() if is_json else await self.last.read()

    async def get(self, path):
        status, body = await self.call("GET", path)
        assert status == 200, body
        return body

    async def post(self, path, **body):
        return await self.call("POST", path, body)

    async def error(self, path, **body):
        return (await self.post(path, **body))[1].get("error")

    async def use(self, link, **more):
        status, body = await self.post("/api/sign-in/link", token=token_of(link), **more)
        assert status == 200, body
        return self

    async def user(self):
        account = (await self.get("/api/session"))["account"]
        return account and account["user"]

    async def new_link(self):
        return (await self.post("/api/devices/link"))[1]["url"]

    async def say(self, text):
        """The text of the first answer."""
        _, sent = await self.post("/api/chat/messages", key=next(_keys), text=text)
        async with asyncio.timeout(40):
            while True:
                last = (await self.get("/api/chat"))["messages"][-1]
                if last != sent["message"]:
                    return "".join(run["text"] for run in last["body"])
                await asyncio.sleep(0.02)


class Site:
    """The running bot, with the web chat beside its platform. It is private unless changed."""

    def __init__(self, bot, session):
        self.bot, self.program, self._session = bot, bot.program, session
        self.program.options |= {"web_url": self.program.url, "access": "private"}

    async def browser(self):
        await self.bot.start()
        await until(self._is_listening)
        return Browser(self.program, self._session)

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.program.options["http_port"])) == 0

    async def invite(self, name="Sita"):
        await self.bot.start()
        database, site = self.bot.assistant.services.database, self.program.settings.web_url
        async with database.write() as tx:
            made = await invitations.invite(database, tx, site, "web", name, self.program.clock())
        return made.link

    async def member(self, name="Sita"):
        return await (await self.browser()).use(await self.invite(name))

    async def set_role(self, user, role):
        await self.bot.start()
        database = self.bot.assistant.services.database
        async with database.write() as tx:
            await people.set_role(database, tx, user, role)

    async def asha(self, role="member"):
        """Her browser, signed in from her chat on the other platform."""
        await self.set_role(self.bot.chat.user(ASHA), role)
        link, _ = await self.bot.command("web")
        return await (await self.browser()).use(link.text)


@pytest.fixture
async def chat(request):
    """Telegram alone, unless a test names its platforms."""
    async with PLATFORMS[getattr(request, "param", "telegram")]() as fake:
        yield fake


@pytest.fixture
async def site(bot, monkeypatch):
    def keep_the_notifier(*arguments):
        running.notifier = Notifier(*arguments)
        return running.notifier

    monkeypatch.setattr("bots.service.Notifier", keep_the_notifier)
    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
        running = Site(bot, session)
        yield running
