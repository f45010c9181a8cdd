"""Detects a message's language, if its script or its words give that away."""

import regex

from agent.parsing.command_values import take_account
from config.files import read_toml
from messaging.words import Language

_DEVANAGARI_WORD = regex.compile(r"[\p{Devanagari}&&\p{L}][\p{Devanagari}\u200c\u200d]*", regex.V1)
_MARKERS = {name: frozenset(words.split()) for name, words in read_toml("markers.toml").items()}
_SENTENCE = 3
"""So many words in Latin letters, symbols apart, are more than one Nepali word can speak for."""


def detect_language(text: str) -> Language | None:
    """None if the text does not tell, as when it has one word of each language."""
    devanagari = len(_DEVANAGARI_WORD.findall(text))
    typed = regex.findall(r"[A-Za-z]+", text)
    words = [word.casefold() for word in typed]
    markers = [word for word in words if word in _MARKERS["nepali"]]
    nepali = devanagari + len(markers)
    english = sum(word in _MARKERS["english"] for word in words)
    if english > nepali:
        return "en"
    if nepali == 1:
        may_be_borrowed = devanagari or markers[0] in _MARKERS["borrowed"]
        in_a_sentence = sum(not word.isupper() for word in typed) >= _SENTENCE
        if english or (may_be_borrowed and in_a_sentence):
            return None
    if devanagari:
        return "ne"
    return "ne-Latn" if nepali else None


def without_account_name(text: str) -> str:
    """A sentence less the account that it names, which can be in any language.

    "account kasari kholne" reads like a long name, so one goes only if the rest is English.
    """
    name, rest = take_account(text)
    if name is None or (" " in name and detect_language(rest) != "en"):
        return text
    return text.replace(name, " ", 1)
