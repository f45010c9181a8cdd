"""Which addresses a push may be posted to. A browser names one, and it could name any."""

import re

from bots.web.settings import WebSettings, is_loopback
from config.settings import Settings

_KNOWN = (
    "fcm.googleapis.com",  # Chrome, Opera and Samsung Internet
    "jmt17.google.com",  # Chromium
    "updates.push.services.mozilla.com",
    "*.push.apple.com",
    "*.notify.windows.com",
)
# Narrower than any URL parser, so that ours and the HTTP client's cannot read different hosts.
_ENDPOINT = re.compile(
    r"(?P<origin>(?P<scheme>https?)://(?P<place>(?P<host>[a-z0-9.-]{1,253})(?::\d{1,5})?))"
    r"/[!-~]{0,2000}",
    re.ASCII,
)


def is_allowed(endpoint: str, settings: Settings) -> bool:
    """A port must be listed with its host. Only this machine may be reached without HTTPS."""
    match = _ENDPOINT.fullmatch(endpoint)
    if match is None or (match["scheme"] != "https" and not is_loopback(match["host"])):
        return False
    return any(
        match["place"].endswith(listed[1:]) if listed.startswith("*.") else match["place"] == listed
        for listed in (*_KNOWN, *WebSettings.of(settings).web_push_hosts)
    )


def origin_of(endpoint: str) -> str:
    """Of an endpoint that was once allowed."""
    return "/".join(endpoint.split("/")[:3])
