"""Slack's settings."""

from typing import Self

from pydantic import Field, SecretStr, model_validator

from config.platform_settings import PlatformSettings, Url


class SlackSettings(PlatformSettings):
    """The bot's token, and what brings it events: an app-level token or a signing secret."""

    slack_bot_token: SecretStr | None = Field(None, validation_alias="slack_bot_token")
    slack_app_token: SecretStr | None = Field(None, validation_alias="slack_app_token")
    slack_signing_secret: SecretStr | None = Field(None, validation_alias="slack_signing_secret")
    slack_url: Url = "https://slack.com/api/"

    @model_validator(mode="after")
    def _slack_can_be_heard(self) -> Self:
        if self.slack_bot_token and not (self.slack_app_token or self.slack_signing_secret):
            raise ValueError("SLACK_BOT_TOKEN needs SLACK_APP_TOKEN or SLACK_SIGNING_SECRET too")
        return self


SETTINGS = SlackSettings
