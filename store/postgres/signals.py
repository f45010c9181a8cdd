"""Signals between processes as NOTIFY payloads, of which each holds under 8,000 bytes."""

import json
from typing import Any, NamedTuple

EVERYONE = "mitra"
NOTIFY = "SELECT pg_notify(%(channel)s, part) FROM unnest(%(parts)s::text[]) AS part"
"""One transaction's notifications arrive together and in order."""

_PART = 7900


class Signal(NamedTuple):
    """One message, with the member that sent it."""

    sender: int
    topic: str
    value: Any


def channel_of(member: int | None) -> str:
    return EVERYONE if member is None else f"{EVERYONE}_{member}"


def split(signal: Signal) -> list[str]:
    """Each part begins with how many follow it, since PostgreSQL drops a repeated payload."""
    text = json.dumps(signal)  # in ASCII, so that characters are bytes
    parts = [text[start : start + _PART] for start in range(0, len(text), _PART)]
    return [f"{len(parts) - number} {part}" for number, part in enumerate(parts, 1)]


class Joiner:
    """Puts the parts of each signal together again."""

    def __init__(self) -> None:
        self._parts: list[str] = []

    def add(self, payload: str) -> Signal | None:
        """The signal, once this is its last part."""
        following, _, part = payload.partition(" ")
        self._parts.append(part)
        if following != "0":
            return None
        text, self._parts = "".join(self._parts), []
        return Signal(*json.loads(text))
