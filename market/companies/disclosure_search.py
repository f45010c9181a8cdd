"""Finds stored disclosures by their words, in Devanagari or Latin letters."""

import asyncio
import unicodedata
from dataclasses import dataclass
from functools import cache

import regex

from config.files import read_toml
from market.companies import announcements
from market.symbols.spelling import is_devanagari, skeleton
from market.values import Disclosure
from messaging.heavy_work import one_at_a_time
from store.database import Database

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ALIKE = str.maketrans("ीूईवशषँ", "िुइबससं", ".'’्\u200c\u200d")
_FILLER = "a about and any for in of on period regarding the ko ka ra bare को का र बारे अवधि"
_SHORTEST_STEM = 4
_FEWEST_CONSONANTS = 3
"""With fewer, too many words of the other script sound the same. With more, one may go on."""
_READ_AT_ONCE = 500


def fold(text: str) -> list[str]:
    """Its words, without the differences that writers do not mean. S.G.M becomes sgm."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    plain = plain.replace("ाे", "ो").replace("ाै", "ौ")  # as old keyboards type these two signs
    return _WORD.findall(plain.translate(_ALIKE))


@dataclass(frozen=True)
class _Spelling:
    """A word or a phrase, which may be only the start of what is written."""

    text: str
    is_stem: bool

    def is_in(self, padded: str) -> bool:
        """`padded` is folded words, with a space on both sides of each."""
        endings = ("",) if self.is_stem else (" ", "s ")
        return any(f" {self.text}{ending}" in padded for ending in endings)


@cache
def _topics() -> list[tuple[_Spelling, tuple[_Spelling, ...]]]:
    """Each spelling with all that it finds, longest first."""
    table = dict(read_toml("disclosure_topics.toml"))
    includes = table.pop("includes")
    spellings = {
        topic: [
            _Spelling(" ".join(fold(word)), word.endswith("*") or is_devanagari(word))
            for word in listed.split()
        ]
        for topic, listed in table.items()
    }
    found = []
    for topic, own in spellings.items():
        topics = (topic, *includes.get(topic, "").split())
        found += [(one, tuple(s for name in topics for s in spellings[name])) for one in own]
    return sorted(found, key=lambda entry: -len(entry[0].text))


def _topic_at(words: list[str]) -> tuple[int, tuple[_Spelling, ...]]:
    """How many of the first words name a topic, and its spellings. 0 if none do."""
    for spelling, all_of_it in _topics():
        count = spelling.text.count(" ") + 1
        if spelling.is_in(f" {' '.join(words[:count])} "):
            return count, all_of_it
    return 0, ()


def split_off_topics(text: str) -> tuple[str, str]:
    """The typed words that name topics, and the others, which may name a company."""
    typed, topics, others = text.split(), list[str](), list[str]()
    while typed:
        count, _ = _topic_at(fold(" ".join(typed[:4])))
        if not count:
            others.append(typed.pop(0))
        while count > 0:
            count -= len(fold(typed[0]))
            topics.append(typed.pop(0))
    filler = fold(_FILLER) if topics else ()
    return " ".join(topics), " ".join(w for w in others if "".join(fold(w)) not in filler)


class Search:
    """What was asked for. A disclosure must have each topic and each other word."""

    def __init__(self, text: str) -> None:
        self._topics: list[tuple[_Spelling, ...]] = []
        self._words: list[str] = []
        words, filler = fold(text), fold(_FILLER)
        while words:
            count, spellings = _topic_at(words)
            if count:
                self._topics.append(spellings)
            elif words[0] not in filler:
                self._words.append(words[0])
            del words[: count or 1]

    @property
    def is_empty(self) -> bool:
        return not (self._topics or self._words)

    def matches(self, disclosure: Disclosure) -> bool:
        words = fold(f"{disclosure.symbol or ''} {disclosure.headline} {disclosure.body}")
        padded = f" {' '.join(words)} "
        if not all(any(one.is_in(padded) for one in topic) for topic in self._topics):
            return False
        return all(
            _Spelling(word, len(word) >= _SHORTEST_STEM).is_in(padded) or _is_heard(word, words)
            for word in self._words
        )


def _is_heard(asked: str, words: list[str]) -> bool:
    """Whether a word of the other script sounds like it, as समिति does like samiti."""
    consonants, script = skeleton(asked), asked.isascii()
    if len(consonants) < _FEWEST_CONSONANTS:
        return False
    others = (skeleton(word) for word in words if word.isascii() != script)
    if len(consonants) == _FEWEST_CONSONANTS:
        return consonants in others
    return any(other.startswith(consonants) for other in others)


async def find(
    database: Database, search: Search, symbol: str | None, count: int
) -> list[Disclosure]:
    """Up to `count` of those that match, newest first."""
    found: dict[str, Disclosure] = {}  # one that arrives meanwhile makes another be read twice
    skip = 0
    async with one_at_a_time("disclosures"):
        while len(found) < count:
            batch = await announcements.disclosures(database, symbol, _READ_AT_ONCE, skip)
            matching = await asyncio.to_thread(list, filter(search.matches, batch))
            found |= {disclosure.id: disclosure for disclosure in matching}
            if len(batch) < _READ_AT_ONCE:
                break
            skip += _READ_AT_ONCE
    return list(found.values())[:count]
