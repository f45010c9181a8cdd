"""What `setup` asks about Telegram."""

import typer

from bots.setup.tokens import Token, ask_for
from bots.telegram.checkup import check_token
from config.settings import Settings

_BOT_TOKEN = Token("telegram_bot_token", "Bot token", r"\d+:[\w-]+", "123456789:AAE…", check_token)


async def ask_for_the_token(settings: Settings) -> dict[str, str]:
    typer.echo("\nTelegram: send /newbot to https://t.me/BotFather, which gives you a token.")
    return await ask_for(_BOT_TOKEN, settings)
