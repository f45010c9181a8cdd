"""Asks for each token, checks it, and saves it at once, so that stopping half way loses nothing."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files

import typer
from pydantic import SecretStr

from bots.checkup.findings import Finding, Findings, contained, failure
from bots.checkup.model import check_model
from bots.setup.admission import admit_the_operator
from bots.setup.asking import agrees, ask_secret
from bots.slack import checkup as slack
from bots.telegram import checkup as telegram
from config.saving import save_settings, variable_of, variables_given
from config.settings import Settings


@dataclass(frozen=True)
class _Token:
    setting: str
    label: str
    shape: str
    """So that one service's token, pasted at another's question, is not sent to the other."""
    looks: str
    check: Callable[[Settings], Findings]


_TELEGRAM = _Token(
    "telegram_bot_token", "Bot token", r"\d+:[\w-]+", "123456789:AAE…", telegram.check_token
)
_SLACK_BOT = _Token("slack_bot_token", "Bot token", r"xoxb-[\w-]+", "xoxb-…", slack.check_bot_token)
_SLACK_APP = _Token(
    "slack_app_token", "App-level token", r"xapp-[\w-]+", "xapp-…", slack.check_delivery
)
_SLACK_SECRET = _Token(
    "slack_signing_secret",
    "Signing secret, for HTTP instead",
    r"(?!xox|xapp-|sk-)[\w-]+",
    "32 letters and digits",
    slack.check_delivery,
)
_ANTHROPIC = _Token(
    "anthropic_api_key", "API key", r"(?!xox|xapp-|\d+:)[!-~]+", "sk-ant-…", check_model
)
_WORKSPACE = _Token(
    "anthropic_workspace_id", "Workspace id", r"wrkspc_\w+", "wrkspc_…", check_model
)


async def interview(settings: Settings) -> None:
    typer.echo("What you paste is not shown. Enter skips a token, or keeps the one that is set.")

    typer.echo("\nTelegram: send /newbot to https://t.me/BotFather, which gives you a token.")
    settings = _saved(settings, await _ask(_TELEGRAM, settings))

    typer.echo(
        "\nSlack: at https://api.slack.com/apps, create an app from this manifest, and install it:"
        f"\n{files('config') / 'slack-manifest.json'}"
        "\nThen make it an app-level token with the scope connections:write."
    )
    settings = _saved(settings, await _ask_for_slack(settings))

    typer.echo("\nAnthropic: optional. Commands and plain price questions work without a key.")
    settings = _saved(settings, await _ask(_ANTHROPIC, settings))

    if settings.telegram_bot_token:
        await admit_the_operator(settings)
    if settings.slack_bot_token:
        typer.echo("\nOn Slack, every full member of the workspace is let in.")
    has_a_bot = settings.telegram_bot_token or settings.slack_bot_token
    typer.echo(
        f"\nNow start {'the bot' if has_a_bot else 'a chat in the terminal'} with `nepse-mitra run`"
        ", and ask it: NABIL price\nIf anything is amiss, `nepse-mitra doctor` says what."
    )


async def _ask_for_slack(settings: Settings) -> dict[str, str]:
    """A bot token is saved only with a way for events to arrive, or the settings would be bad."""
    values = await _ask(_SLACK_BOT, settings)
    if not (values or settings.slack_bot_token):
        return {}
    for way in (_SLACK_APP, _SLACK_SECRET):
        values |= await _ask(way, settings)
        if way.setting in values or getattr(settings, way.setting):
            return values
    typer.echo("Slack needs one of those two, so its bot token was not saved.")
    return {}


async def _ask(token: _Token, settings: Settings) -> dict[str, str]:
    """The settings to change, if there are any."""
    if values := await _ask_for_a_new(token, settings):
        return values
    if getattr(settings, token.setting) and _needs_a_workspace(await _failures(token, settings)):
        return await _ask_for_a_new(_WORKSPACE, settings)
    return {}


async def _ask_for_a_new(token: _Token, settings: Settings) -> dict[str, str]:
    variable = variable_of(token.setting)
    if place := variables_given().get(variable):
        typer.echo(f"{variable} is set in {place}, which wins over what is saved. Change it there.")
        return {}
    enter = "keeps it" if getattr(settings, token.setting) else "skips"
    while typed := ask_secret(f"{token.label} (Enter {enter})"):
        if values := await _checked(token, typed, settings):
            return values
    return {}


async def _checked(token: _Token, typed: str, settings: Settings) -> dict[str, str]:
    """What to save, which is nothing if the token is no good."""
    if not re.fullmatch(token.shape, typed, re.ASCII):
        typer.echo(failure(f"That is not like {token.looks}", "").shown(()))
        return {}
    values = {token.setting: typed}
    settings = _with(settings, values)
    failures = await _failures(token, settings)
    if _needs_a_workspace(failures):
        workspace = {} if token is _WORKSPACE else await _ask_for_a_new(_WORKSPACE, settings)
        return values | workspace if workspace else {}
    if any(found.refused for found in failures):
        return {}
    return values if not failures or agrees("Save it all the same?", usually=False) else {}


def _needs_a_workspace(failures: list[Finding]) -> bool:
    return any(found.needs == _WORKSPACE.setting for found in failures)


async def _failures(token: _Token, settings: Settings) -> list[Finding]:
    findings = [finding async for finding in contained(token.check(settings))]
    for finding in findings:
        here = finding.mend.replace("give it to `nepse-mitra setup`", "paste it here")
        typer.echo(replace(finding, mend=here).shown(settings.secrets))
    return [finding for finding in findings if finding.level == "FAIL"]


def _with(settings: Settings, values: dict[str, str]) -> Settings:
    typed = {
        name: value if name == _WORKSPACE.setting else SecretStr(value)
        for name, value in values.items()
    }
    return settings.model_copy(update=typed)


def _saved(settings: Settings, values: dict[str, str]) -> Settings:
    if values:
        typer.echo(f"Saved in {save_settings(settings.home, values)}, which only you can read.")
    return _with(settings, values)
