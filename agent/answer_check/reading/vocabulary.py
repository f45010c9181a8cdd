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
    r"[\p{L}\p{M}](?:[a-zA-Z]++|(?!(?:बाट|भन्दा|देखि|सम्म)\b)[\p{L}\p{M}\u200c\u200d])*"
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
def _forms(word: str) -> tuple[str, ...]:
    """A normalised word as it is, and without a postposition or the 's of English."""
    return tuple(dict.fromkeys((word, _POSTPOSITION.sub("", word))))


def words_in(text: str, start: int, end: int) -> list[Word]:
    return [Word(normalised(word[0]), *word.span()) for word in _WORD.finditer(text, start, end)]


class _Spellings(NamedTuple):
    """What may stand at one place in a phrase."""

    whole: frozenset[str]
    stems: tuple[str, ...]
    endings: tuple[str, ...]

    def fit(self, word: str) -> bool:
        if not self.whole.isdisjoint(_forms(word)):
            return True
        return word.startswith(self.stems) or word.endswith(self.endings)


class _Phrase(NamedTuple):
    name: str
    opens_a_clause: bool
    rest: tuple[_Spellings | None, ...]
    """After its first word. None is a gap."""


class _Begun(NamedTuple):
    """The phrases that one word begins. "Is" begins dozens, so they go by their second word."""

    by_second_word: dict[str, list[_Phrase]]
    others: list[_Phrase]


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
        for at, word in enumerate(clause, start=1):
            by_second_word, phrases = self._begun_by(word.text)
            if by_second_word and at < len(clause):
                for form in _forms(clause[at].text):
                    phrases = phrases + by_second_word.get(form, [])
            for name, opens_a_clause, rest in phrases:
                if at > 1 and opens_a_clause:
                    continue
                if not rest:
                    yield Tag(name, word.start, word.end)
                elif after := _end_of(rest, clause, at):
                    yield Tag(name, word.start, clause[after - 1].end)

    def _look_up(self, word: str) -> _Begun:
        begun = _Begun({}, [])
        for phrase in self._starting_with(word):
            second = phrase.rest[0] if phrase.rest else None
            if second is None or second.stems or second.endings:
                begun.others.append(phrase)
            else:
                for spelling in second.whole:
                    begun.by_second_word.setdefault(spelling, []).append(phrase)
        return begun

    def _starting_with(self, word: str) -> list[_Phrase]:
        lengths = range(1, min(len(word), _LONGEST_STEM) + 1)
        return [
            *(phrase for form in _forms(word) for phrase in self._by_word.get(form, ())),
            *(phrase for n in lengths for phrase in self._by_stem.get(word[:n], ())),
            *(phrase for n in lengths for phrase in self._by_ending.get(word[-n:], ())),
        ]


def _end_of(parts: Sequence[_Spellings | None], words: Sequence[Word], at: int) -> int:
    """The position after the parts, if the words from `at` fit them; otherwise 0."""
    for done, part in enumerate(parts, start=1):
        if part is None:
            for start in range(at, min(at + _LONGEST_GAP, len(words)) + 1):
                if end := _end_of(parts[done:], words, start):
                    return end
            return 0
        if at >= len(words) or not part.fit(words[at].text):
            return 0
        at += 1
    return at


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
