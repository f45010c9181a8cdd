"""The Bot API. It has no flood limits, and answers any method."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, TypeAlias

from aiohttp import web
from aiohttp.typedefs import Handler

from benchmarks.standins.chats import Chats, Shown

Json: TypeAlias = dict[str, Any]

_BOT = {"id": 1000, "is_bot": True, "first_name": "Mitra", "username": "mitra_bot"}
_SENDS = ("sendMessage", "sendPhoto", "sendDocument")


class Telegram(Chats):
    """Delivers updates by long polling."""

    def __init__(self) -> None:
        super().__init__()
        self.unconfirmed: deque[Json] = deque()
        self._arrival = asyncio.Event()

    @property
    def routes(self) -> dict[str, Handler]:
        return {"/bot{token}/{method}": self._call, "/file/bot{token}/{id}": self._download}

    def say(self, user: int, text: str) -> None:
        self._push(message=_message(next(self._ids), user, _person(user), text))

    def send_file(self, user: int, name: str, content: bytes) -> None:
        document = _file(self._keep(content)) | {"file_name": name, "file_size": len(content)}
        message = _message(next(self._ids), user, _person(user), "")
        del message["text"]
        self._push(message=message | {"document": document})

    def _press(self, user: int, card: Shown, label: str) -> None:
        query = {
            "id": str(next(self._ids)),
            "chat_instance": str(user),
            "from": _person(user),
            "message": _message(card.id, user, _BOT, card.text),
            "data": card.buttons[label],
        }
        self._push(callback_query=query)

    def _push(self, **content: Json) -> None:
        self.unconfirmed.append({"update_id": next(self._ids), **content})
        self._arrival.set()

    async def _download(self, request: web.Request) -> web.Response:
        return web.Response(body=self._files.pop(request.match_info["id"]))

    async def _call(self, request: web.Request) -> web.Response:
        method = request.match_info["method"]
        is_json = request.content_type == "application/json"
        fields = await (request.json() if is_json else request.post())
        result: object = True
        if method == "getUpdates":
            result = await self._updates(fields)
        elif method == "getMe":
            result = _BOT
        elif method == "getFile":
            result = _file(fields["file_id"]) | {"file_path": fields["file_id"]}
        elif method in _SENDS or method.startswith("editMessage"):
            result = self._show(method, fields)
        return web.json_response({"ok": True, "result": result})

    async def _updates(self, fields: Mapping[str, Any]) -> list[Json]:
        self.connected.set()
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
        upload = fields.get("document") or fields.get("photo")
        file = upload.file.read() if isinstance(upload, web.FileField) else b""
        shown = Shown(number, text, _buttons(fields.get("reply_markup") or {}), file)
        if method in _SENDS:
            self._sent(chat, shown)
        elif method == "editMessageText":
            self._edited(shown)
        return _message(number, chat, _BOT, text)


def _file(file_id: str) -> Json:
    return {"file_id": file_id, "file_unique_id": file_id}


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
