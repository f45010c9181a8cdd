"""Slack's payloads as the agent's events, each with the key that its copies share."""

import re
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import unescape

from messaging.events import HOME, Address, Attachment, AttachmentKind, Conversation, Message, Tap

PLATFORM = "slack"

# Only mentions and links. A slash command's text comes unescaped, as in "price<300 change>2".
_MARKUP = re.compile(
    r"<(?P<target>[@#][A-Z][A-Z0-9]*|![a-z][^<>|\s]*(?=\|)|(?:[a-z]+://|mailto:|tel:)[^<>|\s]+)"
    r"(?:\|(?P<label>[^<>]*))?>"
)
_FROM_PEOPLE = (None, "file_share", "thread_broadcast")
_KINDS: dict[str, AttachmentKind] = {"image": "picture", "video": "other", "audio": "voice"}


@dataclass(frozen=True)
class Workspace:
    """Translates one Slack workspace's payloads into events."""

    team: str
    bot_user: str

    def translate(self, body: dict[str, Any]) -> tuple[str, Message | Tap] | None:
        if body.get("type") == "event_callback":
            event = body["event"]
            if event.get("type") == "app_home_opened" and event.get("tab") == HOME:
                return self._home(event["user"], body["event_id"])
            return self._message(event)
        if body.get("type") == "block_actions":
            return self._tap(body)
        if "command" in body:
            message = Message(
                conversation=self._conversation(body["channel_id"], "", body["user_id"]),
                text=self._plain(body.get("text", "")),
                slash_implied=True,
            )
            return f"{PLATFORM} {self.team} {body['trigger_id']}", message
        return None

    def _conversation(self, channel: str, thread: str, user: str) -> Conversation:
        # A direct chat goes by its user. So a slash command typed in a direct chat with another
        # person, where the bot is not, is answered in the user's own chat with the bot.
        direct = channel.startswith("D")
        address = Address(
            platform=PLATFORM, chat=user if direct else channel, thread=thread, shared=not direct
        )
        return Conversation(address=address, user=f"{PLATFORM}:{self.team}:{user}")

    def _message(self, event: dict[str, Any]) -> tuple[str, Message] | None:
        if (
            event.get("type") not in ("message", "app_mention")
            or event.get("subtype") not in _FROM_PEOPLE
            or event.get("bot_id")
            or event.get("edited")
            or event.get("user") in (None, self.bot_user)
        ):
            return None
        channel, text = event["channel"], event.get("text") or ""
        direct = channel.startswith("D")
        if not (direct or event["type"] == "app_mention" or f"<@{self.bot_user}" in text):
            return None
        thread = event.get("thread_ts") or ("" if direct else event["ts"])
        message = Message(
            conversation=self._conversation(channel, thread, event["user"]),
            text=self._plain(text),
            attachments=tuple(
                Attachment(
                    reference=f.get("url_private_download") or f.get("url_private", ""),
                    name=f.get("name") or "",
                    size=f.get("size") or 0,
                    kind=_KINDS.get((f.get("mimetype") or "").partition("/")[0], "file"),
                )
                for f in event.get("files", ())
            ),
        )
        # One mention can come as two events, with different event ids.
        return f"{PLATFORM} {self.team} {channel} {event['ts']}", message

    def _tap(self, body: dict[str, Any]) -> tuple[str, Tap] | None:
        if body.get("view", {}).get("type") == HOME:  # whose one button is Refresh
            return self._home(body["user"]["id"], body["actions"][0]["action_ts"])
        if "channel" not in body or "message" not in body:
            return None
        action, shown, user = body["actions"][0], body["message"], body["user"]["id"]
        channel = body["channel"]["id"]
        tap = Tap(
            conversation=self._conversation(channel, shown.get("thread_ts", ""), user),
            action=action.get("value", ""),
            message_id=message_id(channel, shown["ts"]),
            sender_name=body["user"].get("username", ""),
        )
        return f"{PLATFORM} {self.team} {user} {action['action_ts']}", tap

    def _home(self, user: str, occasion: str) -> tuple[str, Tap]:
        address = Address(platform=PLATFORM, chat=user, thread=HOME)
        conversation = Conversation(address=address, user=f"{PLATFORM}:{self.team}:{user}")
        return f"{PLATFORM} {self.team} {user} {occasion}", Tap(
            conversation=conversation, action=""
        )

    def _plain(self, text: str) -> str:
        def words(markup: re.Match[str]) -> str:
            if markup["target"] == f"@{self.bot_user}":
                return ""
            return markup["label"] or markup["target"]

        return unescape(_MARKUP.sub(words, text)).strip()  # Slack escapes only &, < and >


def message_id(channel: str, ts: str) -> str:
    return f"{channel} {ts}"
