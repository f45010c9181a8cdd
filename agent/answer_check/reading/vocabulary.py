"""Tags the words of a text by the phrase lists in config/answer_check/.

Phrases are looked up by their first word, so the time grows only with the length of the text.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from config.files import read_toml

_WORD = regex.compile(
    r"[\p{L}\p{M}](?:(?!(?:बाट|भन्दा|देखि|सम्म)\b)[\p{L}\p{M}\u200c\u200d])*"
    r"(?:['’/&]\p{Latin}+)?"
    r"|\d+(?:[.,]\d+)*|[?=+]"
)
_SAME_SOUND = str.maketrans("ीूईऊँ’शषणवऽ", "िुइउं'ससनब'", "\u200c\u200d\u093c")
# After an "e", it is a verb's ending: घटेको is "fallen", but घटे is "if it falls".
_POSTPOSITION = regex.compile(
    r"(?<=\w\w)(?<![ेए])(?:क[ोािै]|मा|मै|ले|लाइ|संग)$|(?<=\w{4})(?<!e)(?:k[oa]|ma|le)$|'s$"
)
_LONGEST_STEM = 20
_LONGEST_GAP = 3


class Word(NamedTuple):
    """A word or a number, in a spelling that is the same for its usual variants."""

    text: str
    start: int
    end: int


class Tag(NamedTuple):
    """Where a phrase of the named list stands in the text."""

    name: str
    start: int
    end: int


@lru_cache(maxsize=20_000)
def normalised(word: str) -> str:
    plain = word.casefold().translate(_SAME_SOUND).replace("chh", "ch").replace("aa", "a")
    return plain.replace("ङ्", "ं").removesuffix("्")


@lru_cache(maxsize=20_000)
def _without_ending(word: str) -> str:
    """Of a normalised word: without a postposition, or the 's of English."""
    return _POSTPOSITION.sub("", word)


def words_in(text: str, start: int, end: int) -> list[Word]:
    return [Word(normalised(word[0]), *word.span()) for word in _WORD.finditer(text, start, end)]


class _Spellings(NamedTuple):
    """What may stand at one place in a phrase."""

    whole: frozenset[str]
    stems: tuple[str, ...]
    endings: tuple[str, ...]

    def fit(self, word: str) -> bool:
        if word in self.whole or _without_ending(word) in self.whole:
            return True
        return word.startswith(self.stems) or word.endswith(self.endings)


class _Phrase(NamedTuple):
    name: str
    opens_a_clause: bool
    rest: tuple[_Spellings | None, ...]
    """After its first word. None is a gap."""


def _spellings(part: str) -> _Spellings:
    choices = part.split("|")
    return _Spellings(
        frozenset(normalised(choice) for choice in choices if "*" not in choice),
        tuple(normalised(choice[:-1]) for choice in choices if choice.endswith("*")),
        tuple(normalised(choice[1:]) for choice in choices if choice.startswith("*")),
    )


class Vocabulary:
    """Named lists of phrases. config/answer_check/signals.toml explains how to write them."""

    def __init__(self, lists: Iterable[tuple[str, str]]) -> None:
        self._by_word: defaultdict[str, list[_Phrase]] = defaultdict(list)
        self._by_stem: defaultdict[str, list[_Phrase]] = defaultdict(list)
        self._by_ending: defaultdict[str, list[_Phrase]] = defaultdict(list)
        self._begun_by = lru_cache(maxsize=20_000)(self._look_up)
        for name, phrases in lists:
            for written in filter(str.strip, regex.split(r"[,\n]", phrases)):
                first, *rest = written.replace("^", "").split()
                later = tuple(None if part == "~" else _spellings(part) for part in rest)
                phrase, opening = _Phrase(name, "^" in written, later), _spellings(first)
                for word in opening.whole:
                    self._by_word[word].append(phrase)
                for stem in opening.stems:
                    self._by_stem[stem].append(phrase)
                for ending in opening.endings:
                    self._by_ending[ending].append(phrase)

    def tags_of(self, clause: Sequence[Word]) -> Iterator[Tag]:
        for position, word in enumerate(clause):
            for phrase in self._begun_by(word.text):
                if position and phrase.opens_a_clause:
                    continue
                if after := _end_of(phrase.rest, clause, position + 1):
                    yield Tag(phrase.name, word.start, clause[after - 1].end)

    def _look_up(self, word: str) -> list[_Phrase]:
        forms = dict.fromkeys((word, _without_ending(word)))
        lengths = range(1, min(len(word), _LONGEST_STEM) + 1)
        return [
            *(phrase for form in forms for phrase in self._by_word.get(form, ())),
            *(phrase for n in lengths for phrase in self._by_stem.get(word[:n], ())),
            *(phrase for n in lengths for phrase in self._by_ending.get(word[-n:], ())),
        ]


def _end_of(parts: Sequence[_Spellings | None], words: Sequence[Word], at: int) -> int:
    """The position after the parts, if the words from `at` fit them; otherwise 0."""
    if not parts:
        return at
    if parts[0] is None:
        ends = (_end_of(parts[1:], words, at + gap) for gap in range(_LONGEST_GAP + 1))
        return next(filter(None, ends), 0)
    fits = at < len(words) and parts[0].fit(words[at].text)
    return _end_of(parts[1:], words, at + 1) if fits else 0


@cache
def vocabulary() -> Vocabulary:
    """A measure's phrases all give its name. A label also gives a tag such as "price:before"."""
    lists = [
        *read_toml("answer_check/signals.toml").items(),
        *read_toml("answer_check/statements.toml").items(),
    ]
    for name, measure in read_toml("answer_check/measures.toml").items():
        lists += [(name, measure.get(kind, "")) for kind in ("words", "before", "after")]
        lists += [(f"{name}:{side}", measure.get(side, "")) for side in ("before", "after")]
    return Vocabulary(lists)
