"""The random tokens in sign-in links and cookies. Only their hashes are stored."""

import secrets
from hashlib import sha256

from config.redaction import SIGN_IN_MARK


def new_token() -> str:
    return secrets.token_hex(24)  # chat apps read _ and - at the end of a link as punctuation


def hash_of(token: str) -> bytes:
    return sha256(token.encode(errors="replace")).digest()


def link_with(site: str, token: str) -> str:
    """A browser sends a fragment to no server, so no preview, log or referrer has the token."""
    return f"{site}/{SIGN_IN_MARK}{token}"
