"""Slack's description, and how it is started, set up and checked."""

from typing import TYPE_CHECKING

from bots.platforms import ServedPlatform
from bots.slack.settings import SlackSettings
from messaging.platforms import Admission

if TYPE_CHECKING:
    from aiohttp import web

    from bots.checkup.findings import Findings
    from config.settings import Settings
    from messaging.channel import Channel


class Slack(ServedPlatform):
    """An app in one workspace, which vouches for its full members."""

    name = "slack"
    title = "Slack"
    order = 2

    id_pattern = r"[A-Z0-9]{2,30}:[A-Z0-9]{2,30}"
    example_id = "slack:T01:U02"
    admission = Admission.VOUCHED

    command_prefix = "/mitra "  # Slack keeps any other slash command for itself
    edits = True
    drafts = True
    keeps_files = True
    chatty_loggers = ("slack",)

    def is_configured(self, settings: "Settings") -> bool:
        return bool(SlackSettings.of(settings).slack_bot_token)

    def open_channel(self, settings: "Settings", http: "web.Application") -> "Channel":
        from bots.slack.channel import SlackChannel

        token = SlackSettings.of(settings).slack_bot_token
        return SlackChannel(token.get_secret_value() if token else "", settings, http)

    def check(self, settings: "Settings", *, running: bool) -> "Findings":
        from bots.slack.checkup import check_slack

        return check_slack(settings)

    async def ask_for_settings(self, settings: "Settings") -> dict[str, str]:
        from bots.slack.setup import ask_for_the_tokens

        return await ask_for_the_tokens(settings)

    async def finish_setup(self, settings: "Settings") -> None:
        from bots.slack.setup import say_who_is_admitted

        say_who_is_admitted()


PLATFORM = Slack()
