"""Slack, over Socket Mode or HTTP."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any

import aiohttp
import structlog
from aiohttp import web
from slack_bolt import BoltResponse
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bots.slack.editing import Editor
from bots.slack.errors import NETWORK_ERRORS, WRONG_TOKEN, code_of, is_final, meaning
from bots.slack.files import Files
from bots.slack.incoming import PLATFORM, Workspace, message_id
from bots.slack.rendering import blocks, fallback_text, home_view
from bots.slack.settings import SlackSettings
from config.problems import OperatorError
from config.settings import Settings
from messaging.channel import Accept, Pace
from messaging.events import HOME, Address, Attachment, Conversation, Tap
from messaging.queues.lanes import backoff
from messaging.replies import DraftPost, Outgoing, Post

log = structlog.get_logger()

EVENTS_PATH = "/slack/events"
SLOW_SECONDS = 3.0

_MEMBERSHIP_SECONDS = 300
_ADMIN_FLAGS = ("is_admin", "is_owner", "is_primary_owner")
_GUEST_FLAGS = ("is_restricted", "is_ultra_restricted", "is_stranger", "is_bot", "deleted")


class SlackChannel:
    """Translates between Slack's APIs and the agent's events and posts."""

    platform = PLATFORM
    # chat.update is in Tier 3, of 50 calls a minute, and the answers themselves need some of them.
    pace = Pace(direct_chat=1, shared_chat=1, overall=0, redraws=60 / 30)

    def __init__(self, token: str, settings: Settings, http: web.Application) -> None:
        own = SlackSettings.of(settings)
        self._session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=30))
        self._client = AsyncWebClient(token, f"{own.slack_url}/", session=self._session)
        self._editor = Editor(self._client)
        self._files = Files(self._client, self._session)
        self._app_token = own.slack_app_token
        secret = own.slack_signing_secret
        self._app = AsyncApp(
            name="nepse-mitra",
            client=self._client,
            signing_secret=secret.get_secret_value() if secret else "",
            request_verification_enabled=self._app_token is None,  # a socket carries no signatures
            before_authorize=self._store_then_acknowledge,
        )
        if self._app_token is None:
            http.router.add_post(EVENTS_PATH, self._receive_over_http)
        self._listener: asyncio.Future[tuple[Workspace, Accept]] = asyncio.Future()
        self._direct_channels: dict[str, str] = {}
        self._members: dict[str, tuple[bool, float]] = {}

    async def assist(self, accept: Accept) -> None:
        await self._connect(accept)
        await asyncio.Event().wait()

    async def _connect(self, accept: Accept) -> None:
        identity = await _until_connected("SLACK_BOT_TOKEN", self._client.auth_test)
        workspace = Workspace(identity["team_id"], identity["user_id"])
        if not self._listener.done():  # it is when listening begins again after a failure
            self._listener.set_result((workspace, accept))
        log.info("connected to Slack", workspace=workspace.team)

    async def listen(self, accept: Accept) -> None:
        await self._connect(accept)
        if self._app_token is None:
            await asyncio.Event().wait()
            return
        token = self._app_token.get_secret_value()
        # Asked for here, because Bolt would retry a bad token for ever.
        opened = await _until_connected(
            "SLACK_APP_TOKEN", lambda: self._client.apps_connections_open(app_token=token)
        )
        socket = AsyncSocketModeHandler(self._app, token)
        socket.client.wss_uri = opened["url"]
        try:
            await socket.client.connect()  # type: ignore[no-untyped-call]
            await asyncio.Event().wait()
        finally:
            await socket.client.close()  # type: ignore[no-untyped-call]

    async def _receive_over_http(self, request: web.Request) -> web.Response:
        return await to_aiohttp_response(
            await self._app.async_dispatch(await to_bolt_request(request))
        )

    async def _store_then_acknowledge(self, body: dict[str, Any]) -> BoltResponse:
        """Middleware, since Bolt acknowledges an event before any listener has finished with it.

        It runs after the signature check. If it raises, Slack gets no acknowledgement and retries.
        """
        if body.get("type") == "url_verification":
            return BoltResponse(status=200, body={"challenge": body.get("challenge")})
        workspace, accept = await asyncio.shield(self._listener)
        event = body.get("event", {})
        if event.get("channel_type") == "im" and "user" in event:
            self._direct_channels[event["user"]] = event["channel"]
        if translated := workspace.translate(body):
            await accept([translated])
        return BoltResponse(status=200, body="")

    async def send(self, outgoing: Outgoing) -> str:
        try:
            return await self._send(outgoing)
        except NETWORK_ERRORS as error:
            raise meaning(error) from error

    async def _send(self, outgoing: Outgoing) -> str:
        post, address = outgoing.post, outgoing.address
        if address.thread == HOME:
            await self._client.views_publish(user_id=address.chat, view=home_view(post))
            return ""
        if outgoing.replaces and await self._may_edit(address, outgoing.replaces):
            await self._editor.edit(outgoing.replaces, post)
            return outgoing.replaces
        if outgoing.draft:
            await self.retract(address, outgoing.draft)
        if post.file:
            await self._files.upload(post.file, post, await self._channel(address), address.thread)
            return ""
        return await self._post(address, post)

    async def _may_edit(self, address: Address, message: str) -> bool:
        """What is meant for one user's direct chat goes into no other, whatever they tapped."""
        return address.shared or message.split()[0] == await self._channel(address)

    async def _post(self, address: Address, post: Post) -> str:
        sent = await self._client.chat_postMessage(
            channel=await self._channel(address),
            thread_ts=address.thread or None,
            text=fallback_text(post.body.text),
            blocks=blocks(post),
            mrkdwn=False,
            unfurl_links=False,
            unfurl_media=False,
        )
        return message_id(sent["channel"], sent["ts"])

    async def draft(self, sketch: DraftPost) -> str:
        address = sketch.conversation.address
        try:
            if sketch.replaces:
                await self._editor.redraw(sketch)
                return sketch.replaces
            stream = await self._editor.start_stream(await self._channel(address), sketch)
            return stream or await self._post(address, sketch.post)
        except NETWORK_ERRORS as error:
            raise meaning(error) from error

    async def retract(self, address: Address, message_id: str) -> None:
        try:
            await self._editor.delete(message_id)
        except NETWORK_ERRORS as error:
            if not is_final(error):
                raise meaning(error) from error

    async def _channel(self, address: Address) -> str:
        if address.shared:
            return address.chat
        if address.chat not in self._direct_channels:
            opened = await self._client.conversations_open(users=address.chat)
            self._direct_channels[address.chat] = opened["channel"]["id"]
        return self._direct_channels[address.chat]

    async def keep_typing(self, conversation: Conversation) -> None:
        """Slack has no typing sign for apps. A notice stays until a reload, so it comes late."""
        await asyncio.sleep(SLOW_SECONDS)
        if conversation.address.thread != HOME:
            await self._whisper(await self._channel(conversation.address), conversation, "⏳")

    async def answer_tap(self, tap: Tap, notice: str) -> None:
        if notice and tap.message_id:
            await self._whisper(tap.message_id.split()[0], tap.conversation, notice)

    async def _whisper(self, channel: str, conversation: Conversation, text: str) -> None:
        await self._client.chat_postEphemeral(
            channel=channel,
            user=conversation.user.rpartition(":")[2],
            thread_ts=conversation.address.thread or None,
            text=fallback_text(text),
        )

    async def vouches_for(self, user: str) -> bool:
        """Full members of the workspace that installed the app: not guests, nor other companies."""
        member, until = self._members.get(user, (False, 0.0))
        if time.monotonic() < until:
            return member
        member = await self._member_profile(user) is not None
        self._members[user] = member, time.monotonic() + _MEMBERSHIP_SECONDS
        return member

    async def is_chat_admin(self, conversation: Conversation) -> bool:
        """Slack does not tell an app who manages a channel, so the workspace's admins count."""
        profile = await self._member_profile(conversation.user) or {}
        return any(map(profile.get, _ADMIN_FLAGS))

    async def _member_profile(self, user: str) -> dict[str, Any] | None:
        """None unless they are a full member of the workspace."""
        _, team, own_id = user.split(":")
        try:
            profile: dict[str, Any] = (await self._client.users_info(user=own_id))["user"]
        except NETWORK_ERRORS as error:
            if code_of(error) not in ("user_not_found", "user_not_visible"):
                raise meaning(error) from error
            return None
        teams = (profile.get("team_id"), *profile.get("enterprise_user", {}).get("teams", ()))
        return profile if team in teams and not any(map(profile.get, _GUEST_FLAGS)) else None

    async def download(self, attachment: Attachment, most: int) -> bytes:
        return await self._files.download(attachment.reference, most)

    async def close(self) -> None:
        await self._session.close()


async def _until_connected(setting: str, call: Callable[[], Awaitable[Any]]) -> Any:
    failures = 0
    while True:
        try:
            return await call()
        except NETWORK_ERRORS as error:
            failures += 1
            if code_of(error) in WRONG_TOKEN:
                raise OperatorError(f"Slack refused {setting}: {code_of(error)}.") from error
            log.warning("Slack cannot be reached", reason=code_of(error) or repr(error))
            await asyncio.sleep(backoff(failures))
