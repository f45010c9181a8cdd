"""Slack's Web API and Socket Mode. It has no rate limits, and answers any method."""

import asyncio
import html
import json
from collections.abc import Mapping
from typing import Any, TypeAlias

from aiohttp import web
from aiohttp.typedefs import Handler

from benchmarks.standins.chats import Chats, Shown

Json: TypeAlias = dict[str, Any]

_TEAM = "T01"


class Slack(Chats):
    """User 7 is `U7`, and writes in the channel `D7`."""

    def __init__(self) -> None:
        super().__init__()
        self._envelopes: asyncio.Queue[Json] = asyncio.Queue()
        self._url = ""

    @property
    def routes(self) -> dict[str, Handler]:
        return {"/api/{method}": self._call, "/socket": self._socket, "/files/{id}": self._file}

    def say(self, user: int, text: str) -> None:
        if not text.startswith("/"):
            self._message(user, text=html.escape(text, quote=False))
            return
        command = {"command": "/mitra", "text": text[1:], "trigger_id": str(next(self._ids))}
        sender = {"team_id": _TEAM, "user_id": f"U{user}", "channel_id": f"D{user}"}
        self._push("slash_commands", command | sender)

    def send_file(self, user: int, name: str, content: bytes) -> None:
        file_id = self._keep(content)
        url = f"{self._url}/files/{file_id}"
        file = {"id": file_id, "name": name, "size": len(content), "url_private_download": url}
        self._message(user, text="", subtype="file_share", files=[file])

    def _press(self, user: int, card: Shown, label: str) -> None:
        value, now = card.buttons[label], _timestamp(next(self._ids))
        action = {"type": "button", "action_id": value, "value": value, "action_ts": now}
        payload = {
            "type": "block_actions",
            "team": {"id": _TEAM},
            "user": {"id": f"U{user}"},
            "channel": {"id": f"D{user}"},
            "message": {"ts": _timestamp(card.id)},
            "actions": [action],
        }
        self._push("interactive", payload)

    def _message(self, user: int, **content: object) -> None:
        number = next(self._ids)
        event = {"type": "message", "channel_type": "im", "ts": _timestamp(number), **content}
        event |= {"user": f"U{user}", "channel": f"D{user}"}
        callback = {"type": "event_callback", "team_id": _TEAM, "event_id": f"Ev{number}"}
        self._push("events_api", callback | {"event": event})

    def _push(self, kind: str, payload: Json) -> None:
        envelope = {"envelope_id": str(next(self._ids)), "type": kind, "payload": payload}
        self._envelopes.put_nowait(envelope)

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.connected.set()
        sending = asyncio.create_task(self._send_envelopes(socket))
        try:
            async for _acknowledgement in socket:
                pass
        finally:
            sending.cancel()
        return socket

    async def _send_envelopes(self, socket: web.WebSocketResponse) -> None:
        while True:
            await socket.send_json(await self._envelopes.get())

    async def _file(self, request: web.Request) -> web.Response:
        if request.method == "GET":
            return web.Response(body=self._files.pop(request.match_info["id"]))
        self._files[request.match_info["id"]] = await request.read()
        return web.Response(text="OK")

    async def _call(self, request: web.Request) -> web.Response:
        self._url = str(request.url.origin())
        is_json = request.content_type == "application/json"
        fields = {**request.query, **await (request.json() if is_json else request.post())}
        return web.json_response({"ok": True} | self._answer(request.match_info["method"], fields))

    def _answer(self, method: str, fields: Mapping[str, Any]) -> Json:
        match method:
            case "auth.test":
                return {"team_id": _TEAM, "user_id": "UBOT", "bot_id": "B01"}
            case "apps.connections.open":
                return {"url": f"{self._url.replace('http', 'ws')}/socket"}
            case "users.info":
                return {"user": {"id": fields["user"], "team_id": _TEAM}}
            case "conversations.open":
                return {"channel": {"id": f"D{fields['users'][1:]}"}}
            case "chat.postMessage":
                shown = _shown(next(self._ids), fields["blocks"])
                self._sent(int(fields["channel"][1:]), shown)
                return {"channel": fields["channel"], "ts": _timestamp(shown.id)}
            case "chat.update":
                self._edited(_shown(int(fields["ts"].replace(".", "")), fields["blocks"]))
                return {"channel": fields["channel"], "ts": fields["ts"]}
            case "files.getUploadURLExternal":
                file_id = self._keep(b"")
                return {"file_id": file_id, "upload_url": f"{self._url}/files/{file_id}"}
            case "files.completeUploadExternal":
                [file] = json.loads(fields["files"])
                blocks, content = json.loads(fields["blocks"]), self._files.pop(file["id"])
                self._sent(int(fields["channel_id"][1:]), _shown(next(self._ids), blocks, content))
                return {"files": [file]}
        return {}


def _timestamp(microseconds: int) -> str:
    return "{}.{:06}".format(*divmod(microseconds, 1_000_000))


def _shown(number: int, blocks: list[Json], file: bytes = b"") -> Shown:
    parts = [part for block in blocks for part in block["elements"]]
    text = "".join(run["text"] for part in parts for run in part.get("elements", ()))
    buttons = {part["text"]["text"]: part["value"] for part in parts if part["type"] == "button"}
    return Shown(number, text, buttons, file)
