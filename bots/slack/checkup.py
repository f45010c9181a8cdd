"""Checks a Slack app's tokens and scopes. It opens no socket, since Slack would send it events."""

import json

from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bots.checkup.findings import Finding, Findings, failure, note, ok, warning
from bots.slack.errors import NETWORK_ERRORS, WRONG_TOKEN, code_of
from bots.slack.settings import SlackSettings
from config.files import read_text
from config.settings import Settings

_WHERE = {
    "SLACK_BOT_TOKEN": "Copy the Bot User OAuth Token from the app's OAuth & Permissions page",
    "SLACK_APP_TOKEN": "Make an app-level token with the scope connections:write on the app's "
    "Basic Information page",
}


def _client(settings: Settings) -> AsyncWebClient:
    own = SlackSettings.of(settings)
    token = own.slack_bot_token
    return AsyncWebClient(token.get_secret_value() if token else None, f"{own.slack_url}/")


async def check_slack(settings: Settings) -> Findings:
    if not SlackSettings.of(settings).slack_bot_token:
        yield note("With no SLACK_BOT_TOKEN, the bot is not on Slack.")
        return
    for check in (check_bot_token, check_delivery):
        async for finding in check(settings):
            yield finding


async def check_bot_token(settings: Settings) -> Findings:
    try:
        identity = await _client(settings).auth_test()
    except NETWORK_ERRORS as error:
        yield _failure("SLACK_BOT_TOKEN", error)
        return
    if not identity.get("bot_id"):
        yield _refusal("SLACK_BOT_TOKEN", "it is a person's token, not a bot's")
        return
    team = identity["team_id"]
    yield ok(f"The bot is in {identity.get('team', team)}, where ids are slack:{team}:MEMBER_ID.")
    yield _scopes(identity)


def _scopes(identity: AsyncSlackResponse) -> Finding:
    needed = json.loads(read_text("slack-manifest.json"))["oauth_config"]["scopes"]["bot"]
    headers = {name.casefold(): value for name, value in identity.headers.items()}
    mend = "On the app's OAuth & Permissions page, add {} as bot scopes, and reinstall the app."
    if "x-oauth-scopes" not in headers:
        return warning("Slack did not list the token's scopes.", mend.format(", ".join(needed)))
    granted = headers["x-oauth-scopes"].replace(",", " ").split()
    if missing := ", ".join(scope for scope in needed if scope not in granted):
        return failure(f"The token lacks scopes: {missing}.", mend.format("them"))
    return ok("It has every scope that it needs.")


async def check_delivery(settings: Settings) -> Findings:
    app_token = SlackSettings.of(settings).slack_app_token
    if app_token is None:
        yield note("Events come over HTTP. Only one from Slack can prove SLACK_SIGNING_SECRET.")
        return
    token = app_token.get_secret_value()
    try:
        await _client(settings).apps_connections_open(app_token=token)
    except NETWORK_ERRORS as error:
        yield _failure("SLACK_APP_TOKEN", error)
    else:
        yield ok("The app token can open a Socket Mode connection.")


def _failure(setting: str, error: Exception) -> Finding:
    if (code := code_of(error)) in WRONG_TOKEN:
        return _refusal(setting, code)
    return failure(
        f"Slack did not answer for {setting}: {code or str(error) or type(error).__name__}",
        "Check this machine's network, and MITRA_SLACK_URL if you set it. Then try again.",
    )


def _refusal(setting: str, reason: str) -> Finding:
    mend = f"{_WHERE[setting]}, and give it to `nepse-mitra setup`."
    return failure(f"Slack refused {setting}: {reason}.", mend, refused=True)
