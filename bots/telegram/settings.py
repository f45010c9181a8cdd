"""Telegram's settings."""

import re
from typing import Self

from pydantic import Field, SecretStr, model_validator

from config.platform_settings import PlatformSettings, Url


class TelegramSettings(PlatformSettings):
    """The bot's token, and its webhook if it does not poll."""

    telegram_bot_token: SecretStr | None = Field(None, validation_alias="telegram_bot_token")
    telegram_url: Url = "https://api.telegram.org"
    telegram_webhook_url: Url | None = None
    telegram_webhook_secret: SecretStr | None = None

    @model_validator(mode="after")
    def _a_webhook_has_a_secret(self) -> Self:
        secret = self.telegram_webhook_secret
        strong = secret and re.fullmatch(r"[\w-]{16,256}", secret.get_secret_value(), re.ASCII)
        if self.telegram_webhook_url and not strong:
            raise ValueError(
                "MITRA_TELEGRAM_WEBHOOK_URL needs MITRA_TELEGRAM_WEBHOOK_SECRET too: "
                "16 to 256 letters, digits, _ or -"
            )
        return self


SETTINGS = TelegramSettings
