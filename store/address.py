"""Reads MITRA_DATABASE_URL. No message quotes it, since it may hold a password."""

from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from config.problems import OperatorError

_EXAMPLES = "sqlite:///mitra.db or postgresql://mitra@localhost/mitra"


def locate(text: str) -> Path | URL:
    """An SQLite file, or a PostgreSQL database."""
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise OperatorError(f"MITRA_DATABASE_URL is not a URL like {_EXAMPLES}") from None
    kind = url.get_backend_name()
    if kind == "sqlite" and url.database and url.database != ":memory:":
        return Path(url.database)
    if kind not in ("postgresql", "postgres"):
        raise OperatorError(f"MITRA_DATABASE_URL must name a file or a server: {_EXAMPLES}")
    if text.count("@") > 1:  # the rest of the password would be taken for the host, and shown
        raise OperatorError("In MITRA_DATABASE_URL, write an @ in a name or password as %40.")
    return url


def passwords_in(text: str) -> list[str]:
    try:
        url = locate(text)
    except OperatorError:
        return []
    if isinstance(url, Path):
        return []
    return list(filter(None, (url.password, *url.normalized_query.get("password", ()))))
