"""The Telegram Bot API, and the people on the other side of it."""

import asyncio
import json
import re
import time
from contextlib import suppress
from copy import copy
from functools import cache
from itertools import count
from urllib.parse import urlsplit

import aiohttp
from aiohttp import web

from tests.fakes.server import Refused, Server, Shown, check, until
from tests.shared import DATA

TOKEN = "7000000001:AAtest_token_0123456789_abcdefghijk"
BOT = {"id": 7000000001, "is_bot": True, "first_name": "Mitra", "username": "mitra_test_bot"}
GROUP = -1001234567890123
WEBHOOK_URL = "https://mitra.example/telegram/webhook"
"""Nothing connects to it. The fake also plays the proxy, and posts to the bot on loopback."""
SECRET = "webhook-secret-0123456789"

_TEXT_FIELDS = {"text", "caption", "action", "callback_query_id", "url", "secret_token"}
_TEXT_FIELDS |= {"language_code"}
_ENTITIES = {"bold", "italic", "strikethrough", "code", "pre", "text_link"}
_AUTOMATIC_LINK = re.compile(r"\w+://\S+|\b[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|np|io|example)\S*")


class Declined(Exception):
    """An error that is no fault of the bot's."""

    def __init__(self, status, description, **parameters):
        self.status, self.description, self.parameters = status, description, parameters


@cache
def _specified_methods():
    path = DATA / "specs" / "telegram-bot-api.json"
    return json.loads(path.read_text(encoding="utf-8"))["methods"] if path.exists() else {}


def _units(text):
    return text.encode("utf-16-le")


class FakeTelegram(Server):
    name = "telegram"
    group = str(GROUP)
    slash = "/"

    def __init__(self, mode="polling"):
        super().__init__()
        self.mode, self.bot_port = mode, self.reserve_port()
        self.webhook, self.menus = None, {}
        self._posting = None
        self.app.router.add_post("/bot{token}/{method}", self._call)
        self.app.router.add_get("/file/bot{token}/{path}", self._download)
        self.shown, self.notices, self.calls = [], [], []
        self.drafts = {}
        """By chat. A draft is there until the bot sends a message."""
        self.ever_seen = []
        """Each version of each message and draft."""
        self.updates = []
        self.faults = {}
        """For each method, the errors that its next calls get."""
        self.gates = {}
        """For each method, an event that its calls wait for."""
        self.closed_chats = set()
        self.admins = set()
        """Of the group."""
        self.files = {}
        self.enforces_flood_limits = False
        self._arrival = asyncio.Event()
        self._ids = count(100)
        self._last_sent = {}

    def settings(self):
        settings = {"telegram_bot_token": TOKEN, "telegram_url": self.url}
        if self.mode == "webhook":
            settings |= {"telegram_webhook_url": WEBHOOK_URL, "telegram_webhook_secret": SECRET}
            settings |= {"http_port": self.bot_port}
        return settings

    async def __aexit__(self, *error):
        if self._posting:
            self._posting.cancel()
        await super().__aexit__(*error)

    # What people do

    def user(self, person):
        return f"telegram:{person}"

    def direct(self, person):
        return str(person)

    async def say(self, person, text, *, group=False, **more):
        if group and not text.startswith("/"):
            text = f"@{BOT['username']} {text}"
        return self.push(message=self.message(person, text, group=group, **more))

    async def command(self, person, line, *, group=False):
        return await self.say(person, f"/{line}", group=group)

    async def upload(self, person, name, content, *, size=None, group=False):
        file_id = f"file{next(self._ids)}"
        self.files[file_id] = content
        document = {"file_id": file_id, "file_unique_id": file_id, "file_name": name}
        document["file_size"] = size or len(content)
        caption = {"caption": f"@{BOT['username']}"} if group else {}
        self.push(message=self.message(person, None, group=group, document=document, **caption))

    async def send_media(self, person, kind, **more):
        file = {"file_id": "m", "file_unique_id": "m", "file_size": 9_000_000}
        size = {"width": 9, "height": 9}
        still = {"type": "regular", "is_animated": False, "is_video": False}
        media = {"photo": [file | size], "voice": file | {"duration": 3}}
        media["sticker"] = file | size | still
        self.push(message=self.message(person, None, **{kind: media[kind]}, **more))

    def message(self, person, text, *, group=False, **more):
        chat = {"id": GROUP, "type": "supergroup"} if group else {"id": person, "type": "private"}
        message = {"message_id": next(self._ids), "date": int(time.time()), "chat": chat}
        message["from"] = {"id": person, "is_bot": False, "first_name": "Investor"}
        return message | ({"text": text} if text else {}) | more

    async def tap(self, person, shown, action):
        query = {"id": str(next(self._ids)), "chat_instance": "1", "data": action}
        query["from"] = {"id": person, "is_bot": False, "first_name": "Investor"}
        return self.push(callback_query=query | {"message": self.as_message(shown)})

    def push(self, **content):
        return self.redeliver({"update_id": next(self._ids)} | content)

    def redeliver(self, update):
        self.updates.append(update)
        self._arrival.set()
        return update

    def close_direct_chat(self, person):
        self.closed_chats.add(person)

    @property
    def idle(self):
        return not self.updates

    @property
    def connected(self):
        return any(method in ("getUpdates", "setWebhook") for method, _ in self.calls)

    @property
    def on_screen(self):
        return [*self.shown, *self.drafts.values()]

    def as_message(self, shown):
        chat = {"id": int(shown.chat), "type": "supergroup" if int(shown.chat) < 0 else "private"}
        message = {"message_id": int(shown.id), "date": 1, "chat": chat, "from": BOT}
        if shown.thread:
            message |= {"message_thread_id": int(shown.thread), "is_topic_message": True}
        keys = [[{"text": label, "callback_data": data}] for label, data in shown.buttons.items()]
        markup = {"reply_markup": {"inline_keyboard": keys}} if keys else {}
        return message | {"text": shown.text} | markup

    # The API

    async def _call(self, request):
        method = request.match_info["method"]
        try:
            if request.match_info["token"] != TOKEN:
                raise Declined(401, "Unauthorized")
            fields = {name: _decoded(name, value) for name, value in (await request.post()).items()}
            self.calls.append((method, fields))
            if method in self.gates:
                await self.gates[method].wait()
            if self.faults.get(method):
                raise self.faults[method].pop(0)
            _check_against_specification(method, fields)
            check(hasattr(self, f"_{method}"), f"method not found: {method}")
            result = await getattr(self, f"_{method}")(**fields)
            return web.json_response({"ok": True, "result": result})
        except Refused as refusal:
            self.violations.append(str(refusal))
            error = Declined(400, f"Bad Request: {refusal}")
        except Declined as declined:
            error = declined
        body = {"ok": False, "error_code": error.status, "description": error.description}
        body |= {"parameters": error.parameters} if error.parameters else {}
        return web.json_response(body, status=error.status)

    async def _download(self, request):
        return web.Response(body=self.files[request.match_info["path"]])

    async def _getFile(self, file_id):
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": file_id}

    async def _getChatAdministrators(self, chat_id):
        check(chat_id < 0, "there are no administrators in the private chat")
        people = ({"id": n, "is_bot": False, "first_name": "Admin"} for n in self.admins)
        return [{"status": "creator", "user": user, "is_anonymous": False} for user in people]

    async def _getMe(self):
        return BOT

    async def _deleteWebhook(self, drop_pending_updates=False):
        check(not drop_pending_updates, "messages sent while the bot was down would be lost")
        self.webhook = None
        return True

    async def _setWebhook(self, url, secret_token, allowed_updates, drop_pending_updates=False):
        check(not drop_pending_updates, "messages sent while the bot was down would be lost")
        check(re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret_token), "secret token is invalid")
        if not url.startswith("https://"):
            raise Declined(400, "Bad Request: bad webhook: An HTTPS URL must be provided")
        self.webhook = {"path": urlsplit(url).path, "secret": secret_token}
        self._posting = self._posting or asyncio.create_task(self._keep_posting())
        return True

    async def _keep_posting(self):
        """Each update, again and again until it is answered with 200."""
        while True:
            await until(lambda: self.webhook and self.updates, None)
            with suppress(aiohttp.ClientError):
                if await self.post(json.dumps(self.updates[0]), self.webhook["secret"]) == 200:
                    del self.updates[0]
                    continue
            await asyncio.sleep(0.05)

    async def post(self, body, secret):
        url = f"http://127.0.0.1:{self.bot_port}{self.webhook['path']}"
        headers = {"X-Telegram-Bot-Api-Secret-Token": secret} if secret else {}
        async with aiohttp.request("POST", url, data=body, headers=headers) as response:
            return response.status

    async def _setMyCommands(self, commands, language_code=""):
        check(len(commands) <= 100, "BOT_COMMANDS_TOO_MUCH")
        check(re.fullmatch(r"([a-z]{2})?", language_code), "invalid language code specified")
        for command in commands:
            check(re.fullmatch(r"[a-z0-9_]{1,32}", command["command"]), "BOT_COMMAND_INVALID")
            check(1 <= len(command["description"]) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
        self.menus[language_code] = {c["command"]: c["description"] for c in commands}
        return True

    async def _getUpdates(self, offset=None, timeout=0, limit=100, allowed_updates=None):  # noqa: ASYNC109
        if self.webhook:
            raise Declined(409, "Conflict: can't use getUpdates method while webhook is active")
        confirmed = [u for u in self.updates if u.get("_sent") and u["update_id"] < (offset or 0)]
        self.updates = [update for update in self.updates if update not in confirmed]
        for update in confirmed:
            del update["_sent"]
        if not self.updates:
            self._arrival.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    await self._arrival.wait()
        batch = [{k: v for k, v in u.items() if k != "_sent"} for u in self.updates[:limit]]
        for update in self.updates[:limit]:
            update["_sent"] = True
        return batch

    async def _sendChatAction(self, chat_id, action, message_thread_id=None):
        return True

    async def _answerCallbackQuery(self, callback_query_id, text=""):
        check(len(text) <= 200, "MESSAGE_TOO_LONG")
        self.notices.append(text)
        return True

    async def _sendMessage(self, chat_id, text, entities=(), **fields):
        check(fields.get("link_preview_options") == {"is_disabled": True}, "previews must be off")
        return self._show(chat_id, text, _check_text(text, entities, 4096), fields)

    async def _sendMessageDraft(self, chat_id, draft_id, text, entities=(), message_thread_id=""):
        check(chat_id > 0, "TEXTDRAFT_PEER_INVALID")
        check(draft_id, "RANDOM_ID_INVALID")
        self._check_chat(chat_id)
        links = _check_text(text, entities, 4096)
        draft = Shown(str(draft_id), str(chat_id), str(message_thread_id), text, {}, links)
        self.drafts[draft.chat] = draft
        self.ever_seen.append(draft)
        return True

    async def _deleteMessage(self, chat_id, message_id):
        self.shown.remove(self._find(chat_id, message_id, "delete"))
        return True

    async def _sendDocument(self, chat_id, document, caption="", caption_entities=(), **fields):
        links = _check_text(caption, caption_entities, 1024)
        return self._show(chat_id, caption, links, fields, document)

    async def _sendPhoto(self, chat_id, photo, **fields):
        check(photo.startswith(b"\x89PNG") and len(photo) <= 10_000_000, "IMAGE_PROCESS_FAILED")
        return await self._sendDocument(chat_id, photo, picture=True, **fields)

    async def _editMessageText(self, chat_id, message_id, text, entities=(), **fields):
        self._check_chat(chat_id)
        links, buttons = _check_text(text, entities, 4096), _buttons(fields)
        shown = self._find(chat_id, message_id, "edit")
        check(shown.file is None, "there is no text in the message to edit")
        if (shown.text, shown.buttons) == (text, buttons):
            raise Declined(400, "Bad Request: message is not modified")
        shown.edit(text, buttons, links)
        self.ever_seen.append(copy(shown))
        return self.as_message(shown)

    def _find(self, chat_id, message_id, verb):
        for shown in self.shown:
            if (shown.chat, shown.id) == (str(chat_id), str(message_id)):
                return shown
        raise Declined(400, f"Bad Request: message to {verb} not found")

    def _show(self, chat_id, text, links, fields, file=None):
        self._check_chat(chat_id)
        check("parse_mode" not in fields, "markup could be injected")
        thread, number = str(fields.get("message_thread_id", "")), str(next(self._ids))
        shown = Shown(number, str(chat_id), thread, text, _buttons(fields), links, file, fields)
        self.shown.append(shown)
        self.ever_seen.append(copy(shown))
        self.drafts.pop(shown.chat, None)
        return self.as_message(shown)

    def _check_chat(self, chat_id):
        if chat_id in self.closed_chats:
            raise Declined(403, "Forbidden: bot can't initiate conversation with a user")
        now, gap = time.monotonic(), 3 if chat_id < 0 else 1
        if self.enforces_flood_limits:
            check(now - self._last_sent.get(chat_id, -gap) >= gap, "Too Many Requests")
        self._last_sent[chat_id] = now


def _decoded(name, value):
    if isinstance(value, web.FileField):
        return value.file.read()
    return value if name in _TEXT_FIELDS or name == "file_id" else json.loads(value)


def _check_against_specification(method, fields):
    if specified := _specified_methods():
        check(method in specified, f"method not found: {method}")
        known = {field["name"]: field["required"] for field in specified[method].get("fields", ())}
        check(fields.keys() <= known.keys(), f"unknown fields: {fields.keys() - known.keys()}")
        check(all(name in fields for name in known if known[name]), f"{method} lacks a field")


def _check_text(text, entities, limit):
    """Returns the links that a client would make live."""
    units = _units(text)
    check(text.strip(), "message text is empty")
    check(len(units) // 2 <= limit, "message is too long")
    check(len(entities) <= 100, "entities past the hundredth are dropped")
    for entity in entities:
        start, end = 2 * entity["offset"], 2 * (entity["offset"] + entity["length"])
        check(entity["type"] in _ENTITIES, f"unexpected entity: {entity['type']}")
        check(0 <= start < end <= len(units), "entity is out of range")
        check(_units(units[start:end].decode("utf-16-le", "replace")) == units[start:end], "split")
    return [e["url"] for e in entities if "url" in e] + _AUTOMATIC_LINK.findall(text)


def _buttons(fields):
    keys = [key for row in fields.get("reply_markup", {}).get("inline_keyboard", ()) for key in row]
    for key in keys:
        check(("url" in key) != ("callback_data" in key), "a button needs exactly one action")
        check(len(key.get("callback_data", "").encode()) <= 64, "BUTTON_DATA_INVALID")
        check(key.get("style", "primary") in ("success", "danger", "primary"), "bad button style")
    return {key["text"]: key.get("callback_data") or key["url"] for key in keys}
