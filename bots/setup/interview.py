"""Asks for each token, checks it, and saves it at once, so that stopping half way loses nothing."""

import typer

from bots import platforms
from bots.checkup.model import check_model
from bots.setup.tokens import Token, ask_for, with_values
from config.saving import save_settings
from config.settings import Settings

_ANTHROPIC = Token(
    "anthropic_api_key", "API key", r"(?!xox|xapp-|\d+:)[!-~]+", "sk-ant-…", check_model
)


async def interview(settings: Settings) -> None:
    typer.echo("What you paste is not shown. Enter skips a token, or keeps the one that is set.")

    for platform in platforms.served():
        settings = _saved(settings, await platform.ask_for_settings(settings))

    typer.echo("\nAnthropic: optional. Commands and everyday questions work without a key.")
    settings = _saved(settings, await ask_for(_ANTHROPIC, settings))

    for platform in platforms.configured(settings):
        await platform.finish_setup(settings)
    for platform in platforms.served():
        settings = _saved(settings, platform.ask_at_the_end(settings))
    what = "the bot" if platforms.configured(settings) else "a chat in the terminal"
    typer.echo(
        f"\nNow start {what} with `nepse-mitra run`"
        ", and ask it: NABIL price\nIf anything is amiss, `nepse-mitra doctor` says what."
    )


def _saved(settings: Settings, values: dict[str, str]) -> Settings:
    if values:
        typer.echo(f"Saved in {save_settings(settings.home, values)}, which only you can read.")
    return with_values(settings, values)
