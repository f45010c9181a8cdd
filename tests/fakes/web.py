"""People's browsers, which use the web chat's routes as the page does, and check each answer."""

import asyncio
import json
import mimetypes
import socket
from contextlib import suppress
from copy import copy
from itertools import count

import aiohttp

from bots.web.signin.cookies import cookie_name
from messaging.words import Words
from store.database import Database
from store.scopes import of_user
from tests.fakes.server import Shown
from users.web import sign_ins

_MESSAGE = {"id", "sequence", "author", "key", "at", "notice", "body", "buttons", "file"}
_MESSAGE |= {"attachments", "rewritten", "section"}
_STYLES = {"bold", "italic", "strikethrough", "code", "pre", "link"}
_DROPPED = (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError)
_keys = (f"key-{number:08}" for number in count())


def text_in(runs):
    for run in runs:
        assert run.keys() == {"text", "styles", "url"}
        assert run["text"]
        assert set(run["styles"]) <= _STYLES
        assert bool(run["url"]) == ("link" in run["styles"])
    return "".join(run["text"] for run in runs)


def form(key, text="", files=()):
    """`files` are pairs of a name and its bytes."""
    data = aiohttp.FormData({"key": key, "text": text}, quote_fields=False)
    for name, content in files:
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        data.add_field("file", content, filename=name, content_type=kind)
    return data


async def events_of(response):
    """A stream's events, each as its name and its data."""
    assert response.content_type == "text/event-stream"
    unread = b""
    async for chunk in response.content.iter_any():
        *whole, unread = (unread + chunk).split(b"\n\n")
        for event in whole:
            fields = dict(line.split(": ", 1) for line in event.decode().split("\n"))
            name, data = fields["event"], json.loads(fields["data"])
            assert fields.get("id") == (str(data["sequence"]) if name == "message" else None)
            yield name, data


class Device:
    """One signed-in browser's requests."""

    def __init__(self, session, program, user, token):
        self.user, self._session, self._program = user, session, program
        self._cookie = f"{cookie_name(program.settings)}={token}"

    def request(self, method, path, headers=None, **more):
        headers = {"Cookie": self._cookie, "Origin": self._program.options["web_url"]} | (
            headers or {}
        )
        return self._session.request(method, self._program.url + path, headers=headers, **more)

    async def call(self, method, path, **more):
        """The status, and the JSON or else the bytes."""
        async with self.request(method, path, **more) as response:
            is_json = response.content_type == "application/json"
            return response.status, await (response.json() if is_json else response.read())

    async def get(self, path=""):
        status, body = await self.call("GET", f"/api/chat{path}")
        assert status == 200, body
        return body

    async def post(self, route, **fields):
        return await self.call("POST", f"/api/chat/{route}", json={"key": next(_keys)} | fields)

    def stream(self, after=0):
        return self.request("GET", "/api/chat/stream", headers={"Last-Event-ID": str(after)})


class _Page:
    """One person's open page. It retries what it sends, resumes its stream and signs in again."""

    def __init__(self, web, person):
        self._web, self._person = web, person
        self._device, self._sequence, self._visit = None, 0, 0
        self._is_streaming, self._tapped, self._language = False, None, "en"
        self._signing_in = asyncio.Lock()
        self.unsent, self.sending = asyncio.Queue(), 0
        self.tasks = [asyncio.create_task(self._keep_sending())]

    @property
    def idle(self):
        if self.sending or self._device is None:
            return not self.sending
        query = "SELECT sequence FROM web_chats WHERE user_id = ?"
        stored = self._web.program.sql(query, self._device.user)
        return self._is_streaming and (stored or [(0,)])[0][0] == self._sequence

    async def _signed_in(self):
        async with self._signing_in:
            if self._device is None:
                self._device = await self._web.sign_in(self._web.user(self._person))
                self._sequence, self._visit = 0, self._visit + 1
                self.tasks.append(asyncio.create_task(self._keep_listening(self._device)))
        return self._device

    async def _keep_sending(self):
        while True:
            route, body, self._tapped = await self.unsent.get()
            await self._send(route, body)
            self.sending -= 1

    async def _send(self, route, body):
        while True:
            with suppress(*_DROPPED):
                device = await self._signed_in()
                status, answer = await device.call("POST", f"/api/chat/{route}", **body())
                is_anothers = self._tapped and self._tapped.chat != self._web.direct(self._person)
                if status in (200, 202, 429) or (status == 404 and is_anothers):
                    return
                assert status in (401, 503), (status, answer)
                assert status == 503 or self._sequence, "they are not let in"
            await asyncio.sleep(0.05)

    async def _keep_listening(self, device):
        while self._device is device:
            with suppress(*_DROPPED):
                async with device.stream(self._sequence) as response:
                    assert response.status in (200, 401, 503), await response.text()
                    if response.status == 401:
                        self._device = None
                    elif response.status == 200:
                        self._is_streaming = True
                        async for name, data in events_of(response):
                            await getattr(self, f"_on_{name}")(data)
            self._is_streaming = False
            await asyncio.sleep(0.02)

    async def _on_message(self, message):
        assert message.keys() == _MESSAGE
        assert message["sequence"] > self._sequence, "an event came twice"
        if message["author"] == "bot":
            shown = await self._as_shown(message)
            if message["section"]:
                self._web.homes.setdefault(self._person, {})[message["section"]] = shown
            else:
                self._show(shown)
        self._sequence = message["sequence"]

    async def _as_shown(self, message):
        text, file = text_in(message["body"]), message["file"]
        assert text.strip()
        buttons = {button["label"]: button["action"] for button in message["buttons"]}
        links = [run["url"] for run in message["body"] if run["url"]]
        content = file and await self._device.get(file["url"].removeprefix("/api/chat"))
        if file:
            assert len(content) == file["size"]
            assert content.startswith(b"\x89PNG") == file["picture"]
        number = f"{self._person}/{self._visit}/{message['id']}"
        sent = message | {"picture": bool(file and file["picture"])}
        return Shown(
            number, self._web.direct(self._person), "", text, buttons, links, content, sent
        )

    def _show(self, shown):
        earlier = next((each for each in self._web.shown if each.id == shown.id), None)
        if earlier:
            earlier.edit(shown.text, shown.buttons, shown.links)
        else:
            self._web.shown.append(shown)
        self._web.ever_seen.append(copy(shown))

    async def _on_progress(self, progress):
        chat, draft = self._web.direct(self._person), progress["draft"]
        self._web.typing[chat] = progress["typing"]
        self._web.drafts.pop(chat, None)
        if draft:
            text = "\n\n".join(filter(None, (text_in(draft["body"]), draft["status"])))
            links = [run["url"] for run in draft["body"] if run["url"]]
            self._web.drafts[chat] = Shown("draft", chat, "", text, {}, links)
            self._web.ever_seen.append(self._web.drafts[chat])

    async def _on_toast(self, toast):
        self._web.notices.append(toast["text"])

    async def _on_language(self, language):
        assert language.keys() == {"language", "language_pinned"}
        self._language = language["language"] or self._language

    async def _on_ping(self, _):
        pass

    async def _on_end(self, end):
        """What the page says of a deletion goes on the card that asked, where the tests look."""
        assert end["reason"] in ("signed_out", "deleted")
        if end["reason"] == "deleted" and self._tapped:
            self._tapped.edit(Words(self._language)("web_page.data_deleted"), {}, [])
        self._device = None


class FakeWeb:
    """The same people as on the other platforms. Each opens the page when they first act."""

    name = "web"
    slash = "/"
    group = None

    def __init__(self, program):
        self.program = program
        self.shown, self.notices, self.ever_seen = [], [], []
        self.drafts, self.typing = {}, {}
        """By chat."""
        self.homes = {}
        """By person, and then by section."""
        self._pages = {}

    async def __aenter__(self):
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout()
        )
        return self

    async def __aexit__(self, *error):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._session.close()
        self._raise_what_a_page_found()

    def settings(self):
        return {"web_url": self.program.url}

    async def sign_in(self, user):
        """A new device of any user's."""
        where = self.program.settings.database
        async with Database.open(where) as database, database.write(of_user(user)) as tx:
            token = await sign_ins.start(tx, user, "Test", self.program.clock())
        return Device(self._session, self.program, user, token)

    @property
    def connected(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.program.options["http_port"])) == 0

    @property
    def idle(self):
        self._raise_what_a_page_found()
        return all(page.idle for page in self._pages.values())

    @property
    def on_screen(self):
        return [*self.shown, *self.drafts.values()]

    @property
    def _tasks(self):
        return [task for page in self._pages.values() for task in page.tasks]

    def _raise_what_a_page_found(self):
        for task in self._tasks:
            if task.done() and not task.cancelled():
                task.result()

    # What people do

    def user(self, person):
        return f"web:p{person}"

    def direct(self, person):
        return f"p{person}"

    async def say(self, person, text, *, group=False):
        assert not group, "the web chat has no groups"
        return self._post(person, "messages", text=text)

    async def command(self, person, line, *, group=False):
        return await self.say(person, f"/{line}", group=group)

    async def upload(self, person, name, content, *, size=None):
        key, files = next(_keys), [(name, content.ljust(size or 0))]
        self._queue(person, "messages", lambda: {"data": form(key, files=files)})

    async def send_media(self, person, kind):
        name = {"photo": "a.png", "voice": "a.mp3"}[kind]
        await self.upload(person, name, b"", size=9_000_000)

    async def tap(self, person, shown, action):
        return self._post(person, "taps", shown, message=shown.sent["id"], action=action)

    async def open_home(self, person):
        self._post(person, "home")

    def redeliver(self, sent):
        self._queue(*sent)

    def _post(self, person, route, tapped=None, **fields):
        fields["key"] = next(_keys)
        sent = (person, route, lambda: {"json": fields}, tapped)
        self._queue(*sent)
        return sent

    def _queue(self, person, route, body, tapped=None):
        if person not in self._pages:
            self._pages[person] = _Page(self, person)
        self._pages[person].sending += 1
        self._pages[person].unsent.put_nowait((route, body, tapped))
