"""Matches what a user typed to the names of their accounts."""

from collections.abc import Collection

import regex

from market.symbols.spelling import sound
from portfolio.entries import account_name

_EVERY_ACCOUNT = regex.compile(
    r"(?:all|every|everyone|everybody|both|sab|sabai|सब|सबै|दुवै)(?:ko|को)?"
    r"(?:\ (?:accounts?|khata|खाता))?"
)
_PUNCTUATION = regex.compile(r"[,;]")
_ANY_JOINER = regex.compile(r"[,;&+]|(?<!\S)(?:and|ra|ani|र|अनि)(?!\S)")
_WORD_OR_NUMBER = regex.compile(r"[\p{L}\p{M}]+|\d+")


def means_all(name: str) -> bool:
    return _EVERY_ACCOUNT.fullmatch(name) is not None


def spelt_alike(name: str, known: Collection[str]) -> list[str]:
    """The accounts that sound the same in either script, as ama, aama and आमा do."""
    key = _spoken(name)
    return [other for other in known if key and other != name and _spoken(other) == key]


def _spoken(name: str) -> str:
    parts = _WORD_OR_NUMBER.findall(name)
    return "".join(str(int(part)) if part.isdecimal() else sound(part) for part in parts)


def existing(name: str, known: Collection[str]) -> str | None:
    """The account of that name, or else the only one that sounds like it."""
    if name in known:
        return name
    alike = spelt_alike(name, known)
    return alike[0] if len(alike) == 1 else None


def names_in(typed: str, known: Collection[str]) -> list[str]:
    """The one name in "aama", or the two in "buwa, didi". An account's own name is never split.

    A word such as "and" makes a list only if one side is an account, so "ram and sons" is one name.
    """
    name = account_name(typed)
    if name in known:
        return [name]
    parts = _split(_ANY_JOINER, name)
    if not any(existing(part, known) for part in parts):
        parts = _split(_PUNCTUATION, name)
    return parts or [name]


def _split(joiner: regex.Pattern[str], text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, joiner.split(text)))))
