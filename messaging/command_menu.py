"""The commands that a platform's menu lists, read from the same lines as /help."""

import re
from collections.abc import Iterable

from messaging.words import Words

_LINE = re.compile(r"^/(?P<name>\w++).*?: (?P<does>.+)$", re.MULTILINE)


def described_commands(words: Words, groups: Iterable[str]) -> dict[str, str]:
    """What each command of /help's groups does, by its name."""
    first: dict[str, str] = {}
    for line in _LINE.finditer("\n".join(map(words, ("help.menu", *groups)))):
        first.setdefault(line["name"], line["does"])
    return first
