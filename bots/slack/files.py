"""Files, to and from Slack."""

import json
from urllib.parse import urlsplit

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bots.slack.errors import NETWORK_ERRORS, code_of
from bots.slack.rendering import blocks
from messaging.channel import Unreachable
from messaging.replies import File, Post


class Files:
    """Uploads files to Slack, and downloads those that users send."""

    def __init__(self, client: AsyncWebClient, session: aiohttp.ClientSession) -> None:
        self._client = client
        self._session = session

    async def upload(self, file: File, post: Post, channel: str, thread: str) -> None:
        """Slack's reference promises only rich text with a file, so buttons may be refused."""
        try:
            await self._upload(file, post, channel, thread)
        except SlackApiError as error:
            if code_of(error) != "invalid_blocks" or not post.buttons:
                raise
            await self._upload(file, Post(body=post.body), channel, thread)

    async def _upload(self, file: File, post: Post, channel: str, thread: str) -> None:
        """Not `files_upload_v2`, which puts the caption in a URL, at nine bytes a Nepali letter."""
        client = self._client
        ticket = await client.files_getUploadURLExternal(
            filename=file.name, length=len(file.content)
        )
        async with self._session.post(
            ticket["upload_url"], data=file.content, proxy=client.proxy
        ) as response:
            response.raise_for_status()
        form = {
            "files": json.dumps([{"id": ticket["file_id"], "title": file.name}]),
            "blocks": json.dumps(blocks(post)),
            "channel_id": channel,
        }
        form |= {"thread_ts": thread} if thread else {}
        await client.api_call("files.completeUploadExternal", data=form)

    async def download(self, url: str, most: int) -> bytes:
        host = urlsplit(url).hostname or ""
        if not host.endswith(".slack.com") and host != urlsplit(self._client.base_url).hostname:
            raise Unreachable("the file is not on Slack, and our token must go nowhere else")
        token, content = {"Authorization": f"Bearer {self._client.token}"}, bytearray()
        try:
            async with self._session.get(url, headers=token, proxy=self._client.proxy) as response:
                response.raise_for_status()
                if response.content_type == "text/html":  # its sign-in page
                    raise Unreachable("Slack would not give the file; is files:read granted?")
                while chunk := await response.content.read(most - len(content)):
                    content += chunk
        except NETWORK_ERRORS as error:
            raise Unreachable(type(error).__name__) from error
        return bytes(content)
