"""Slack's Web API, its two ways of delivering events, and the people in the workspace."""

import hashlib
import hmac
import html
import json
import re
import socket
import time
from copy import copy
from functools import cache
from itertools import count
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from config.files import read_text
from tests.fakes.server import Refused, Server, Shown, check
from tests.shared import DATA

BOT_TOKEN, APP_TOKEN, SECRET = "xoxb-test-0123456789", "xapp-test-0123456789", "signing-secret-01"
TEAM, BOT_USER, CHANNEL = "T01", "UBOT", "C01"

_MANIFEST = json.loads(read_text("slack-manifest.json"))
_SUBSCRIBED = _MANIFEST["settings"]["event_subscriptions"]["bot_events"]
_GRANTED = set(_MANIFEST["oauth_config"]["scopes"]["bot"])
_SCOPES = {"chat": "chat:write", "conversations": "im:write", "files": "files:write"}
_SCOPES |= {"users": "users:read"}
_PING = re.compile(r"<[!@#]")


class Declined(Exception):
    """An error that is no fault of the bot's."""

    def __init__(self, code, retry_after=None):
        self.code, self.retry_after = code, retry_after


@cache
def _specified_arguments(method):
    path = DATA / "specs" / "slack" / f"{method}.json"
    return json.loads(path.read_text(encoding="utf-8"))["args"] if path.exists() else None


class FakeSlack(Server):
    name = "slack"
    group = CHANNEL
    slash = "/mitra "

    def __init__(self, mode="socket"):
        super().__init__()
        self.app.router.add_route("*", "/api/{method}", self._call)
        self.app.router.add_get("/socket", self._socket)
        self.app.router.add_post("/upload/{file}", self._upload)
        self.app.router.add_get("/files/{file}", self._download)
        self.mode, self.bot_port = mode, self.reserve_port()
        self.shown, self.notices, self.calls = [], [], []
        self.ever_seen = []
        """Each version of each message."""
        self.streams = {}
        """The Markdown so far of each message that is streaming, by its ts."""
        self.faults, self.profiles, self.files = {}, {}, {}
        self.gates = {}
        """For each method, an event that its calls wait for."""
        self.closed_chats = set()
        self.homes = {}
        self.unacknowledged = {}
        self._sockets = []
        self._ids = count(1)

    def settings(self):
        way = {"slack_app_token": APP_TOKEN}
        if self.mode == "http":
            way = {"slack_signing_secret": SECRET, "http_port": self.bot_port}
        return {"slack_bot_token": BOT_TOKEN, "slack_url": f"{self.url}/api/"} | way

    # What people do

    def user(self, person):
        return f"slack:{TEAM}:U{person}"

    def direct(self, person):
        return f"D{person}"

    def event(self, person, text, *, group=False, **more):
        event = {"user": f"U{person}", "ts": self._ts(), "text": text.replace("<", "&lt;")}
        if group:
            mention = f"<@{BOT_USER}> {event['text']}"
            return event | {"type": "app_mention", "channel": CHANNEL, "text": mention} | more
        return event | {"type": "message", "channel": f"D{person}", "channel_type": "im"} | more

    async def say(self, person, text, **more):
        return await self.push(self.event(person, text, **more))

    async def push(self, event, retry=0):
        body = {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{next(self._ids)}"}
        await self.deliver("events_api", body | {"event": event}, retry)
        return event

    async def upload(self, person, name, content, *, size=None, group=False):
        file_id = f"F{next(self._ids)}"
        self.files[file_id] = content
        file = {"id": file_id, "name": name, "size": size or len(content)}
        file["url_private_download"] = f"{self.url}/files/{file_id}"
        await self.say(person, "", group=group, subtype="file_share", files=[file])

    async def command(self, person, line, *, group=False, channel=None):
        body = {
            "command": "/mitra",
            "text": line,  # the manifest asks for no escaping
            "team_id": TEAM,
            "user_id": f"U{person}",
        }
        body["channel_id"] = channel or (CHANNEL if group else f"D{person}")
        await self.deliver("slash_commands", body | {"trigger_id": f"{next(self._ids)}.trigger"})

    async def tap(self, person, shown, action):
        message = {"ts": shown.id} | ({"thread_ts": shown.thread} if shown.thread else {})
        pressed = {"type": "button", "action_id": action, "value": action, "action_ts": self._ts()}
        body = {"type": "block_actions", "team": {"id": TEAM}, "user": {"id": f"U{person}"}}
        body |= {"channel": {"id": shown.chat}, "message": message, "actions": [pressed]}
        await self.deliver("interactive", body)

    async def send_media(self, person, kind):
        name, mimetype = {"photo": ("a.png", "image/png"), "voice": ("a.m4a", "audio/mp4")}[kind]
        file = {"id": "F0", "name": name, "mimetype": mimetype, "size": 9_000_000}
        await self.say(person, "", subtype="file_share", files=[file])

    async def open_home(self, person, tab="home"):
        if "app_home_opened" in _SUBSCRIBED:
            event = {"type": "app_home_opened", "user": f"U{person}", "channel": f"D{person}"}
            await self.push(event | {"tab": tab})

    async def tap_in_home(self, person, action):
        pressed = {"type": "button", "action_id": action, "value": action, "action_ts": self._ts()}
        body = {"type": "block_actions", "team": {"id": TEAM}, "user": {"id": f"U{person}"}}
        await self.deliver("interactive", body | {"view": {"type": "home"}, "actions": [pressed]})

    def close_direct_chat(self, person):
        self.closed_chats.add(f"D{person}")

    @property
    def idle(self):
        return not self.unacknowledged

    @property
    def on_screen(self):
        return self.shown

    @property
    def connected(self):
        if self.mode == "http":
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.bot_port)) == 0
        return bool(self._sockets)

    # Delivery. Whatever is not acknowledged is sent again, as Slack does.

    async def deliver(self, kind, payload, retry=0):
        envelope = {"envelope_id": f"e{next(self._ids)}", "type": kind, "payload": payload}
        self.unacknowledged[envelope["envelope_id"]] = envelope | {"retry_attempt": retry}
        await self._send(self.unacknowledged[envelope["envelope_id"]])

    async def retry(self):
        for envelope in list(self.unacknowledged.values()):
            envelope["retry_attempt"] += 1
            await self._send(envelope)

    async def _send(self, envelope):
        try:
            if self.mode == "socket" and self._sockets:
                await self._sockets[-1].send_json(envelope)
            elif self.mode == "http":
                status, _ = await self.post(
                    envelope["type"], envelope["payload"], envelope["retry_attempt"]
                )
                if status == 200:
                    del self.unacknowledged[envelope["envelope_id"]]
        except (aiohttp.ClientError, ConnectionError):
            pass

    async def post(self, kind, payload, retry=0, secret=SECRET):
        body, form = json.dumps(payload), "application/x-www-form-urlencoded"
        if kind != "events_api":
            body = urlencode({"payload": body} if kind == "interactive" else payload)
        now = str(int(time.time()))
        digest = hmac.new(secret.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256).hexdigest()
        headers = {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": f"v0={digest}"}
        headers["Content-Type"] = "application/json" if kind == "events_api" else form
        headers |= {"X-Slack-Retry-Num": str(retry)} if retry else {}
        url = f"http://127.0.0.1:{self.bot_port}/slack/events"
        async with aiohttp.request("POST", url, data=body, headers=headers) as response:
            return response.status, await response.text()

    async def _socket(self, request):
        connection = web.WebSocketResponse()
        await connection.prepare(request)
        await connection.send_json({"type": "hello"})
        self._sockets.append(connection)
        try:
            await self.retry()
            async for message in connection:
                self.unacknowledged.pop(message.json()["envelope_id"], None)
        finally:
            self._sockets.remove(connection)
        return connection

    # The Web API

    async def _call(self, request):
        method = request.match_info["method"]
        given = await (request.json() if request.content_type.endswith("json") else request.post())
        fields = {**request.query, **given}
        fields.pop("token", None)
        self.calls.append((method, fields))
        try:
            token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
            if request.headers.get("Authorization") != f"Bearer {token}":
                raise Declined("invalid_auth")
            if method in self.gates:
                await self.gates[method].wait()
            if self.faults.get(method):
                raise self.faults[method].pop(0)
            _check_against_specification(method, fields)
            answer = getattr(self, f"_{method.replace('.', '_')}", None)
            check(answer, f"unknown_method: {method}")
            return web.json_response({"ok": True} | answer(**fields))
        except Refused as refusal:
            self.violations.append(str(refusal))
            return web.json_response({"ok": False, "error": "invalid_arguments"})
        except Declined as declined:
            wait = {"Retry-After": str(declined.retry_after)} if declined.retry_after else {}
            body = {"ok": False, "error": declined.code}
            return web.json_response(body, status=429 if wait else 200, headers=wait)

    def _auth_test(self):
        return {"team_id": TEAM, "user_id": BOT_USER, "bot_id": "B01"}

    def _apps_connections_open(self):
        return {"url": f"{self.url.replace('http', 'ws')}/socket"}

    def _users_info(self, user):
        return {"user": {"id": user, "team_id": TEAM} | self.profiles.get(user, {})}

    def _conversations_open(self, users):
        return {"channel": {"id": f"D{users[1:]}"}}

    def _chat_postMessage(self, channel, text, blocks, thread_ts="", **fields):
        check(fields.get("unfurl_links") is False, "previews must be off")
        check(fields.get("unfurl_media") is False, "previews must be off")
        self._check_channel(channel)
        shown = Shown(self._ts(), channel, thread_ts, *_read(text, blocks), sent={"blocks": blocks})
        self.shown.append(shown)
        self.ever_seen.append(copy(shown))
        return {"channel": channel, "ts": shown.id}

    def _chat_update(self, channel, ts, text, blocks):
        check(len(text.encode()) <= 4000, "msg_too_long")  # bytes, though it says characters
        shown = self._find(channel, ts)
        if ts in self.streams:
            raise Declined("streaming_state_conflict")
        shown.edit(*_read(text, blocks))
        self.ever_seen.append(copy(shown))
        return {"channel": channel, "ts": ts}

    def _chat_delete(self, channel, ts):
        self.shown.remove(self._find(channel, ts))
        return {}

    def _chat_startStream(
        self, channel, chunks, thread_ts="", recipient_team_id="", recipient_user_id=""
    ):
        check(thread_ts, "a streamed message must be a reply")
        check(channel[0] == "D" or recipient_team_id == TEAM, "missing_recipient_team_id")
        check(channel[0] == "D" or recipient_user_id, "missing_recipient_user_id")
        self._check_channel(channel)
        self.shown.append(shown := Shown(self._ts(), channel, thread_ts, ""))
        self.streams[shown.id] = ""
        return self._chat_appendStream(channel, shown.id, chunks)

    def _chat_appendStream(self, channel, ts, chunks):
        shown, status = self._find(channel, ts), ""
        if ts not in self.streams:
            raise Declined("message_not_in_streaming_state")
        for chunk in chunks:
            check(chunk["type"] in ("markdown_text", "task_update"), "invalid_chunks")
            if chunk["type"] == "task_update":
                check(chunk["id"] and 0 < len(chunk["title"]) <= 256, "invalid_chunks")
                check(chunk["status"] in ("pending", "in_progress", "complete", "error"), "status")
                status = chunk["title"]
            else:
                check(0 < len(chunk["text"]) <= 12_000, "invalid_chunks")
                self.streams[ts] += chunk["text"]
        text = _read_markdown(self.streams[ts])
        shown.edit(f"{text}\n\n{status}".strip(), {}, re.findall(r"\w+://\S+", text))
        self.ever_seen.append(copy(shown))
        return {"channel": channel, "ts": ts}

    def _chat_stopStream(self, channel, ts):
        self._find(channel, ts)
        if self.streams.pop(ts, None) is None:
            raise Declined("message_not_in_streaming_state")
        return {"channel": channel, "ts": ts}

    def _find(self, channel, ts):
        for shown in self.shown:
            if (shown.chat, shown.id) == (channel, ts):
                return shown
        raise Declined("message_not_found")

    def _views_publish(self, user_id, view):
        check(_MANIFEST["features"]["app_home"]["home_tab_enabled"], "not_enabled")
        check(view["type"] == "home" and len(json.dumps(view)) <= 250_000, "view_too_large")
        self.homes[user_id] = Shown("", user_id, "", *_read("A view", view["blocks"], most=100))
        return {}

    def _chat_postEphemeral(self, channel, user, text, thread_ts=""):
        self.notices.append(text)
        return {}

    def _files_getUploadURLExternal(self, filename, length, **fields):
        file_id = f"F{next(self._ids)}"
        return {"file_id": file_id, "upload_url": f"{self.url}/upload/{file_id}"}

    async def _upload(self, request):
        self.files[request.match_info["file"]] = await request.read()
        return web.Response(text="OK")

    async def _download(self, request):
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}":
            return web.Response(text="<html>Sign in</html>", content_type="text/html")
        return web.Response(body=self.files[request.match_info["file"]])

    def _files_completeUploadExternal(self, files, channel_id, blocks="", thread_ts="", **fields):
        self._check_channel(channel_id)
        check("initial_comment" not in fields, "a comment is read as markup, and hides the blocks")
        [file] = json.loads(files)
        said, content = _read("A file", json.loads(blocks)), self.files[file["id"]]
        self.shown.append(Shown(self._ts(), channel_id, thread_ts, *said, file=content))
        return {"files": [file]}

    def _check_channel(self, channel):
        check(channel[0] in "CDG", "channel_not_found")
        if channel in self.closed_chats:
            raise Declined("messages_tab_disabled" if channel[0] == "D" else "not_in_channel")

    def _ts(self):
        return f"1780000000.{next(self._ids):06}"


def _check_against_specification(method, fields):
    scope = _SCOPES.get(method.partition(".")[0])
    check(scope is None or scope in _GRANTED, f"missing_scope: the manifest lacks {scope}")
    if (known := _specified_arguments(method)) is not None:
        unknown = fields.keys() - known.keys()
        check(not unknown, f"invalid_arg_name: {unknown}")
        # Slack's own streamer sends chunks alone, though the reference requires markdown_text.
        check(not {"chunks", "markdown_text"} <= fields.keys(), "cannot_provide_both")
        given = fields.keys() | ({"markdown_text"} if "chunks" in fields else set())
        check(all(name in given for name in known if known[name]["required"]), "missing argument")


def _read_markdown(markdown):
    """All the chunks together, as Slack reads them."""
    unescaped = re.sub(r"\\.", "", markdown)
    check(not re.search(r"[<\[*_`~]", unescaped), "markup could be injected")
    return html.unescape(re.sub(r"\\(.)", r"\1", markdown))


def _read(fallback, blocks, most=50):
    """The text, buttons and links that a client would show."""
    check(
        fallback and not _PING.search(fallback), "the fallback text is empty or would ping people"
    )
    check(0 < len(blocks) <= most, "invalid_blocks")
    text, buttons, links = "", {}, re.findall(r"\w+://\S+", fallback)
    for block in blocks:
        check(block["type"] in ("rich_text", "actions") and block["elements"], "invalid_blocks")
        for element in block["elements"]:
            if block["type"] == "actions":
                label = element["text"]
                check(label["type"] == "plain_text" and len(label["text"]) <= 75, "invalid_blocks")
                check(element.get("style", "primary") in ("primary", "danger"), "invalid_blocks")
                check(element["value"] not in buttons.values(), "action_id is not unique")
                buttons[label["text"]] = element["value"]
                continue
            check(element["type"] in ("rich_text_section", "rich_text_preformatted"), "bad section")
            for run in element["elements"]:
                check(run["type"] in ("text", "link") and run["text"], "invalid_blocks")
                check(run.get("style", {}).keys() <= {"bold", "italic", "strike", "code"}, "style")
                text += run["text"]
                links += [run["url"]] if "url" in run else []
    return text, buttons, links
