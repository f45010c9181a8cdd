"""Detects a message's language, if its script or its words give that away."""

import regex

from config.files import read_toml
from messaging.words import Language

_DEVANAGARI_LETTER = regex.compile(r"[\p{Devanagari}&&\p{L}]", regex.V1)
_MARKERS = {name: frozenset(words.split()) for name, words in read_toml("markers.toml").items()}


def detect_language(text: str) -> Language | None:
    if _DEVANAGARI_LETTER.search(text):
        return "ne"
    words = regex.findall(r"[a-z]+", text.casefold())
    nepali = sum(word in _MARKERS["nepali"] for word in words)
    english = sum(word in _MARKERS["english"] for word in words)
    if nepali and nepali >= english:
        return "ne-Latn"
    return "en" if english else None
