"""What `setup` asks about Slack."""

from importlib.resources import files

import typer

from bots.setup.tokens import Token, ask_for
from bots.slack.checkup import check_bot_token, check_delivery
from bots.slack.settings import SlackSettings
from config.settings import Settings

_BOT_TOKEN = Token("slack_bot_token", "Bot token", r"xoxb-[\w-]+", "xoxb-…", check_bot_token)
_APP_TOKEN = Token("slack_app_token", "App-level token", r"xapp-[\w-]+", "xapp-…", check_delivery)
_SIGNING_SECRET = Token(
    "slack_signing_secret",
    "Signing secret, for HTTP instead",
    r"(?!xox|xapp-|sk-)[\w-]+",
    "32 letters and digits",
    check_delivery,
)


async def ask_for_the_tokens(settings: Settings) -> dict[str, str]:
    """A bot token is saved only with a way for events to arrive, or the settings would be bad."""
    typer.echo(
        "\nSlack: at https://api.slack.com/apps, create an app from this manifest, and install it:"
        f"\n{files('config') / 'slack-manifest.json'}"
        "\nThen make it an app-level token with the scope connections:write."
    )
    values = await ask_for(_BOT_TOKEN, settings)
    if not (values or SlackSettings.of(settings).slack_bot_token):
        return {}
    for way in (_APP_TOKEN, _SIGNING_SECRET):
        values |= await ask_for(way, settings)
        if way.setting in values or getattr(settings, way.setting):
            return values
    typer.echo("Slack needs one of those two, so its bot token was not saved.")
    return {}


def say_who_is_admitted() -> None:
    typer.echo("\nOn Slack, every full member of the workspace is let in.")
