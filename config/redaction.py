"""Keeps tokens out of logs."""

import re
from collections.abc import Iterable

_TOKEN = re.compile(
    r"\d{5,16}(?::|%3A)[A-Za-z0-9_-]{30,}"  # Telegram, also as it appears in a URL
    r"|(?:xox[a-z]|xapp|sk-ant)-[A-Za-z0-9_-]{6,}"  # Slack and Anthropic
)
_HIDDEN = "[redacted]"

SIGN_IN_MARK = "#signin="
"""What comes before the token in a link that signs in to the web chat."""
_SIGN_IN_TOKEN = re.compile(rf"(?:(?<={SIGN_IN_MARK})|(?<=%23signin%3D))[0-9a-f]{{10,}}")


def without_sign_in_tokens(text: str) -> str:
    return _SIGN_IN_TOKEN.sub(_HIDDEN, text)


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Hides the given secrets, and anything else that is shaped like a token."""
    for secret in secrets:
        text = text.replace(secret, _HIDDEN)
    return _TOKEN.sub(_HIDDEN, without_sign_in_tokens(text))
