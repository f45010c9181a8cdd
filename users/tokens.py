"""The random tokens in sign-in links and cookies. Only their hashes are stored."""

import re
import secrets
from hashlib import sha256

_LINK_MARK = "#signin="
_IN_A_LINK = re.compile(rf"{_LINK_MARK}[\w-]+", re.ASCII)


def new_token() -> str:
    return secrets.token_hex(24)  # chat apps read _ and - at the end of a link as punctuation


def hash_of(token: str) -> bytes:
    return sha256(token.encode(errors="replace")).digest()


def link_with(site: str, token: str) -> str:
    """A browser sends a fragment to no server, so no preview, log or referrer has the token."""
    return f"{site}/{_LINK_MARK}{token}"


def without_link_tokens(text: str) -> str:
    return _IN_A_LINK.sub(f"{_LINK_MARK}…", text)
