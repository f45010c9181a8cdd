"""Messages that change after they are sent: by Slack's streaming calls, or by edits."""

from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bots.slack.errors import code_of, is_final
from bots.slack.incoming import message_id
from bots.slack.rendering import blocks, fallback_text, literal_markdown
from messaging.replies import DraftPost, Post

_TITLE_LENGTH = 256


class Editor:
    """Streams, edits and deletes the bot's Slack messages."""

    def __init__(self, client: AsyncWebClient) -> None:
        self._client = client
        self._streamed: dict[str, str] = {}
        """The text so far of each message that is streaming."""

    async def start_stream(self, channel: str, sketch: DraftPost) -> str | None:
        """None where Slack will not stream, as outside a thread."""
        if not (thread := sketch.conversation.address.thread):
            return None
        _, team, user = sketch.conversation.user.split(":")
        try:
            started = await self._client.chat_startStream(
                channel=channel,
                thread_ts=thread,
                recipient_team_id=team,
                recipient_user_id=user,
                chunks=_chunks(sketch.text.text, sketch.status),
            )
        except SlackApiError as error:
            if is_final(error):
                return None
            raise
        stream = message_id(started["channel"], started["ts"])
        self._streamed[stream] = sketch.text.text
        return stream

    async def redraw(self, sketch: DraftPost) -> None:
        """A stream can only grow. Once its text changes, or Slack ends it, edits take over."""
        text, so_far = sketch.text.text, self._streamed.get(sketch.replaces)
        if so_far is not None and text.startswith(so_far):
            channel, ts = sketch.replaces.split()
            chunks = _chunks(text.removeprefix(so_far), sketch.status)
            try:
                await self._client.chat_appendStream(channel=channel, ts=ts, chunks=chunks)
            except SlackApiError as error:
                if not is_final(error):
                    raise
            else:
                self._streamed[sketch.replaces] = text
                return
        await self.edit(sketch.replaces, sketch.post)

    async def edit(self, message: str, post: Post) -> None:
        channel, ts = message.split()
        content: dict[str, Any] = {"text": fallback_text(post.body.text), "blocks": blocks(post)}
        if message in self._streamed:
            await self._stop_stream(message)
        try:
            await self._client.chat_update(channel=channel, ts=ts, **content)
        except SlackApiError as error:
            if code_of(error) != "streaming_state_conflict":
                raise
            await self._stop_stream(message)  # it was begun before a restart
            await self._client.chat_update(channel=channel, ts=ts, **content)

    async def delete(self, message: str) -> None:
        channel, ts = message.split()
        if message in self._streamed:
            await self._stop_stream(message)
        await self._client.chat_delete(channel=channel, ts=ts)

    async def _stop_stream(self, message: str) -> None:
        """Slack ends a stream by itself after a few minutes, and then refuses this."""
        channel, ts = message.split()
        self._streamed.pop(message, None)
        try:
            await self._client.chat_stopStream(channel=channel, ts=ts)
        except SlackApiError as error:
            if not is_final(error):
                raise


def _chunks(text: str, status: str) -> list[dict[str, Any]]:
    task = {"type": "task_update", "id": "turn", "title": status[:_TITLE_LENGTH]}
    words = [{"type": "markdown_text", "text": literal_markdown(text)}] if text else []
    return [task | {"status": "in_progress"}, *words]
