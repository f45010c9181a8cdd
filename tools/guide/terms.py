"""Reads a question's words as the terms of config/guide/terms.toml, in any of the three scripts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from config.files import read_toml

FILLER = "filler"
"""The term of words that say nothing of a question's subject."""
_WORD = regex.compile(r"[\p{L}\p{M}]+|\d+")
_SAME_LETTERS = str.maketrans("xvीूईऊशषणँ", "cbिुइउससनं", "\u200c\u200d")
_OPTIONAL_LETTERS = regex.compile(r"(?<=[bcdgjpst])h+|(?<=([a-mo-z]))\1+")
_SHORTEST_CORRECTED = 6
"""In a shorter word, one letter makes another word."""


@dataclass(frozen=True)
class Word:
    """A word or phrase of a question."""

    spelling: str
    term: str | None


@dataclass(frozen=True)
class _Vocabulary:
    """The term for each spelling."""

    phrases: dict[tuple[str, ...], str]
    stems: dict[str, str]
    words: frozenset[str]
    """Each word of any phrase."""
    correctable: tuple[str, ...]
    endings: tuple[str, ...]
    longest_phrase: int


def spellings(text: str) -> list[str]:
    """Its words, each in a form that its usual spellings share: chha, cha and xa."""
    plain = _OPTIONAL_LETTERS.sub("", text.casefold().translate(_SAME_LETTERS))
    return _WORD.findall(plain)


def read_words(text: str) -> Iterator[Word]:
    """The longest known phrase wins, so "book close" is not read as "book" and "close"."""
    vocabulary = _vocabulary()
    typed = spellings(text)
    known = [_known_form(word) for word in typed]
    at = 0
    while at < len(known):
        phrases = (tuple(known[at : at + n]) for n in range(vocabulary.longest_phrase, 0, -1))
        phrase = next((phrase for phrase in phrases if phrase in vocabulary.phrases), None)
        if phrase:
            yield Word(" ".join(phrase), vocabulary.phrases[phrase])
        else:
            yield Word(typed[at], _term_by_stem(typed[at]))
        at += len(phrase) if phrase else 1


@lru_cache(maxsize=10_000)
def _known_form(word: str) -> str:
    """Without its postposition or plural, or with one slip mended, if that makes a known word."""
    vocabulary = _vocabulary()
    if word in vocabulary.words:
        return word
    for stripped in (word.removesuffix(ending) for ending in vocabulary.endings):
        if len(stripped) > 1 and stripped in vocabulary.words:
            return stripped
    if len(word) < _SHORTEST_CORRECTED or _term_by_stem(word):
        return word
    near = process.extractOne(word, vocabulary.correctable, scorer=OSA.distance, score_cutoff=1)
    return near[0] if near else word


def _term_by_stem(word: str) -> str | None:
    stems = _vocabulary().stems
    return next((stems[word[:n]] for n in range(len(word), 1, -1) if word[:n] in stems), None)


@cache
def _vocabulary() -> _Vocabulary:
    data = read_toml("guide/terms.toml")
    phrases, stems = {}, {}
    for term, listed in (*data["terms"].items(), *data["broad_terms"].items()):
        for phrase in map(str.strip, listed.split(",")):
            if phrase.endswith("*"):
                stems["".join(spellings(phrase))] = term
            else:
                phrases[tuple(spellings(phrase))] = term
    for word in data[FILLER].split():
        if word.endswith("*"):
            stems.setdefault("".join(spellings(word)), FILLER)
        else:
            phrases.setdefault(tuple(spellings(word)), FILLER)
    words = frozenset(word for phrase in phrases for word in phrase)
    return _Vocabulary(
        phrases=phrases,
        stems=stems,
        words=words,
        correctable=tuple(sorted(word for word in words if len(word) >= _SHORTEST_CORRECTED)),
        endings=tuple(spellings(data["endings"])),
        longest_phrase=max(map(len, phrases)),
    )


def is_broad(term: str) -> bool:
    """Whether it turns up in questions on many subjects, as "MeroShare" and "how" do."""
    return term in read_toml("guide/terms.toml")["broad_terms"]
