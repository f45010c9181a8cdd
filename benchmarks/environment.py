"""The environment of every process that is measured. It inherits no setting, key or proxy."""

import os
from pathlib import Path

from benchmarks.checkouts import CHECKOUT
from benchmarks.standins.serving import LOOPBACK, free_port
from config.settings import Settings

_NOWHERE = f"http://{LOOPBACK}:9"
NO_ADDRESSES = {
    name: _NOWHERE
    for name, field in Settings.model_fields.items()
    if name.endswith("_url") and field.default
}
_RAISED_LIMITS = (
    "MESSAGES_PER_MINUTE",
    "TAPS_PER_MINUTE",
    "CONVERSATION_TOOL_CALLS_PER_HOUR",
    "USER_TOOL_CALLS_PER_HOUR",
    "APPROVED_ACTIONS",
    "USER_DAILY_SPEND_USD",
    "DAILY_SPEND_USD",
)
"""Each is still counted and checked, but never reached."""


def environment(home: Path, telegram: str = _NOWHERE, anthropic: str = _NOWHERE) -> dict[str, str]:
    return {
        **{f"MITRA_{name.upper()}": nowhere for name, nowhere in NO_ADDRESSES.items()},
        **{f"MITRA_LIMITS__{name}": "1000000" for name in _RAISED_LIMITS},
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(CHECKOUT),
        "PYTHONUTF8": "1",
        "ANTHROPIC_API_KEY": "sk-ant-benchmark",
        "ANTHROPIC_BASE_URL": anthropic,
        "TELEGRAM_BOT_TOKEN": "1000:benchmark",
        "MITRA_TELEGRAM_URL": telegram,
        "MITRA_HOME": str(home),
        "MITRA_HTTP_PORT": str(free_port()),
        "MITRA_ACCESS": "open",
        "MITRA_MARKET": "demo",
        "MITRA_PACE_SENDING": "false",
    }


def slack_settings(url: str) -> dict[str, str]:
    return {
        "SLACK_BOT_TOKEN": "xoxb-benchmark",
        "SLACK_APP_TOKEN": "xapp-benchmark",
        "MITRA_SLACK_URL": f"{url}/api/",
    }


def web_settings(port: int) -> dict[str, str]:
    return {"MITRA_HTTP_PORT": str(port), "MITRA_WEB_URL": f"http://{LOOPBACK}:{port}"}
