"""The Bot API. It has no flood limits, and answers any method."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, TypeAlias

from aiohttp import web

Json: TypeAlias = dict[str, Any]

PATH = "/bot{token}/{method}"
_BOT = {"id": 1000, "is_bot": True, "first_name": "Mitra", "username": "mitra_bot"}
_SENDS = ("sendMessage", "sendPhoto", "sendDocument")


@dataclass(frozen=True)
class Shown:
    id: int
    text: str
    buttons: dict[str, str]
    """Callback data, by label."""


class Telegram:
    def __init__(self) -> None:
        self.polled = asyncio.Event()
        self.unconfirmed: deque[Json] = deque()
        self._arrival = asyncio.Event()
        self._chats: dict[int, asyncio.Queue[Shown]] = {}
        self._edits: dict[int, asyncio.Future[Shown]] = {}
        self._ids = count(time.time_ns() // 1000)  # a store may remember an earlier run's

    @contextmanager
    def watching(self, user: int) -> Iterator[asyncio.Queue[Shown]]:
        """What is sent to a chat that nobody watches is dropped."""
        self._chats[user] = asyncio.Queue()
        try:
            yield self._chats[user]
        finally:
            del self._chats[user]

    def say(self, user: int, text: str) -> None:
        self._push(message=_message(next(self._ids), user, _person(user), text))

    async def tap(self, user: int, card: Shown, label: str) -> Shown:
        """Returns the card once the bot has edited it."""
        query = {
            "id": str(next(self._ids)),
            "chat_instance": str(user),
            "from": _person(user),
            "message": _message(card.id, user, _BOT, card.text),
            "data": card.buttons[label],
        }
        self._edits[card.id] = edited = asyncio.get_running_loop().create_future()
        self._push(callback_query=query)
        return await edited

    def _push(self, **content: Json) -> None:
        self.unconfirmed.append({"update_id": next(self._ids), **content})
        self._arrival.set()

    async def handle(self, request: web.Request) -> web.Response:
        method = request.match_info["method"]
        is_json = request.content_type == "application/json"
        fields = await (request.json() if is_json else request.post())
        result: object = True
        if method == "getUpdates":
            result = await self._updates(fields)
        elif method == "getMe":
            result = _BOT
        elif method in _SENDS or method.startswith("editMessage"):
            result = self._show(method, fields)
        return web.json_response({"ok": True, "result": result})

    async def _updates(self, fields: Mapping[str, Any]) -> list[Json]:
        self.polled.set()
        offset = int(fields.get("offset") or 0)
        while self.unconfirmed and self.unconfirmed[0]["update_id"] < offset:
            self.unconfirmed.popleft()
        if not self.unconfirmed:
            self._arrival.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(float(fields.get("timeout") or 0)):
                    await self._arrival.wait()
        return list(islice(self.unconfirmed, int(fields.get("limit") or 100)))

    def _show(self, method: str, fields: Mapping[str, Any]) -> Json:
        chat, number = int(fields["chat_id"]), int(fields.get("message_id") or next(self._ids))
        text = fields.get("text") or fields.get("caption") or ""
        shown = Shown(number, text, _buttons(fields.get("reply_markup") or {}))
        if method in _SENDS and chat in self._chats:
            self._chats[chat].put_nowait(shown)
        elif method == "editMessageText" and number in self._edits:
            edited = self._edits.pop(number)
            if not edited.cancelled():
                edited.set_result(shown)
        return _message(number, chat, _BOT, text)


def _person(user: int) -> Json:
    return {"id": user, "is_bot": False, "first_name": "Investor"}


def _message(number: int, chat: int, sender: Json, text: str) -> Json:
    return {
        "message_id": number,
        "date": int(time.time()),
        "chat": {"id": chat, "type": "private"},
        "from": sender,
        "text": text,
    }


def _buttons(markup: str | Json) -> dict[str, str]:
    keyboard = json.loads(markup) if isinstance(markup, str) else markup
    rows = keyboard.get("inline_keyboard", ())
    return {key["text"]: key.get("callback_data", "") for row in rows for key in row}
