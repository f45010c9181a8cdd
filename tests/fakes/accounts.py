"""The platforms as an operator meets them: a bot's options, its rivals, and an app's scopes."""

import asyncio
import json

from config.files import read_text
from tests.fakes.server import check
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import Declined, FakeTelegram


class TelegramAccount(FakeTelegram):
    def __init__(self):
        super().__init__()
        self.abilities = {"can_join_groups": True, "can_read_all_group_messages": False}
        self.webhook_info = {"url": ""}
        self.has_a_rival = False
        """Another program polls. It takes what the last poll saw, or ends one that waits."""

    async def _getMe(self):
        return await super()._getMe() | self.abilities

    async def _getWebhookInfo(self):
        usual = {"has_custom_certificate": False, "pending_update_count": len(self.updates)}
        return usual | self.webhook_info

    async def _getUpdates(self, offset=None, timeout=0, **fields):  # noqa: ASYNC109
        check((offset or 0) >= 0, "a negative offset would forget earlier updates")
        if self.webhook_info["url"]:
            raise Declined(409, "Conflict: can't use getUpdates method while webhook is active")
        if self.has_a_rival and timeout and not self.updates:
            raise Declined(409, "Conflict: terminated by other getUpdates request")
        batch = await super()._getUpdates(offset, min(timeout, 0.1), **fields)
        if self.has_a_rival:
            asyncio.get_running_loop().call_soon(self.updates.clear)
        return batch


class SlackAccount(FakeSlack):
    def __init__(self, mode="socket"):
        super().__init__(mode)
        self.scopes = json.loads(read_text("slack-manifest.json"))["oauth_config"]["scopes"]["bot"]
        self.app.on_response_prepare.append(self._list_scopes)

    async def _list_scopes(self, request, response):
        response.headers["X-OAuth-Scopes"] = ",".join(self.scopes)
