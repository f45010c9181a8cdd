"""Telegram's description, and how it is started, set up and checked."""

from typing import TYPE_CHECKING

from bots.platforms import ServedPlatform
from bots.telegram.settings import TelegramSettings
from messaging.platforms import Admission

if TYPE_CHECKING:
    from aiohttp import web

    from bots.checkup.findings import Findings
    from config.settings import Settings
    from messaging.channel import Channel


class Telegram(ServedPlatform):
    """Anyone can find a Telegram bot, so a private one admits only those who were let in."""

    name = "telegram"
    title = "Telegram"
    order = 1

    id_pattern = r"-?[0-9]{1,20}"
    example_id = "telegram:42"
    admission = Admission.INVITED

    edits = True
    drafts = True
    keeps_files = True
    threads_are_topics = True
    chatty_loggers = ("telegram",)

    def is_configured(self, settings: "Settings") -> bool:
        return bool(TelegramSettings.of(settings).telegram_bot_token)

    def open_channel(self, settings: "Settings", http: "web.Application") -> "Channel":
        from bots.telegram.channel import TelegramChannel

        token = TelegramSettings.of(settings).telegram_bot_token
        return TelegramChannel(token.get_secret_value() if token else "", settings, http)

    def check(self, settings: "Settings", *, running: bool) -> "Findings":
        from bots.telegram.checkup import check_telegram

        return check_telegram(settings, running=running)

    async def ask_for_settings(self, settings: "Settings") -> dict[str, str]:
        from bots.telegram.setup import ask_for_the_token

        return await ask_for_the_token(settings)

    async def finish_setup(self, settings: "Settings") -> None:
        from bots.telegram.admission import admit_the_operator

        await admit_the_operator(settings)


PLATFORM = Telegram()
