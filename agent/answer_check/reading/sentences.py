"""Splits a text into sentences and clauses, each with its words, figures, dates and tags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import regex

from agent.answer_check.reading.dates import Period, WrittenDate, dates_in, periods_in
from agent.answer_check.reading.figures import Figure, figures_in
from agent.answer_check.reading.vocabulary import Tag, Word, vocabulary, words_in
from agent.answer_check.reading.word_lists import one_of
from agent.parsing.command_values import LATIN_DIGITS, PLAIN_LETTERS

_FLAGS = regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE
_WITHOUT_MARKUP = PLAIN_LETTERS | str.maketrans("*_\u00a0\u202f", "    ")
_LIST_MARK = regex.compile(r"^ [ \t>]{0,12} (?: [-•] | \d\d?[.)] ) (?=\s)", _FLAGS)
_SENTENCE_END = regex.compile(
    r"""
    (?=[.!?।])  # or the look behind is tried at every letter
    (?<! \b (?: rs | nrs | e\.g | i\.e | vs | approx | ltd | no(?=\.\s(?:\d|broker))
              | रु | रू | आ\.व | आ | वि\.सं | नं )
       | ^[ \t>]{0,12} \d\d? )
    [.!?।] ["'”’)*_]{0,4} [^\S\n] | \n
    """,
    _FLAGS,
)
_THEN = one_of(["भने", "bhane", "vane", "तो"])
_AND = one_of(["and", "र", "अनि", "ra", "ani", "aur", "और"])
_BUT = one_of([
    "but", "while", "whereas", "so", "against", "versus", "vs", "because", "yet", "तर", "जबकि",
    "त्यसैले", "किनभने", "किनकि", "tara", "jabaki", "jabki", "tyasaile", "kinabhane", "kinaki",
    "lekin", "kyunki",
])  # fmt: skip
_CLAUSE_END = regex.compile(
    rf"""
      [,;] \s | \s [—–] \s | —
    | \b (?: {_THEN} (?!\w)
           | (?= {_BUT} (?!\w) )
           | (?= {_AND} (?!\w) ) (?<! \b between \b [^,;]{{1,30}} ) )
    """,
    _FLAGS,
)

_LONGEST_SENTENCE = 500
"""Each figure is read against the rest of its sentence, which costs the square of its length."""

Placed = TypeVar("Placed", Figure, WrittenDate, Period)


@dataclass(frozen=True)
class Clause:
    """A part of a sentence that says one thing."""

    start: int
    end: int
    text: str
    words: list[Word]
    tags: list[Tag]
    figures: list[Figure]
    dates: list[WrittenDate]
    periods: list[Period]

    @cached_property
    def says(self) -> frozenset[str]:
        """The names of its tags."""
        return frozenset(tag.name for tag in self.tags)

    @cached_property
    def has_unknown_words(self) -> bool:
        """Whether a word is in no phrase list, figure or date, and so might be a name."""
        known: list[Tag | Figure | WrittenDate | Period] = [*self.tags, *self.figures]
        known += (*self.dates, *self.periods)
        covered = {at for each in known for at in range(each.start, each.end)}
        return any(word.start not in covered for word in self.words)


@dataclass(frozen=True)
class Sentence:
    """A sentence, or else a line that has no full stop."""

    start: int
    end: int
    clauses: list[Clause]
    opens_a_line: bool
    is_an_item: bool
    """Whether it opens an item of a list."""

    @cached_property
    def says(self) -> frozenset[str]:
        return frozenset[str]().union(*(clause.says for clause in self.clauses))

    @cached_property
    def figures(self) -> list[Figure]:
        return [figure for clause in self.clauses for figure in clause.figures]

    @cached_property
    def words(self) -> list[Word]:
        return [word for clause in self.clauses for word in clause.words]


def sentences_in(text: str) -> list[Sentence]:
    """Splits the whole text into sentences. An empty line is a sentence with no clauses."""
    plain = text.translate(_WITHOUT_MARKUP)
    ends = [found.end() for found in _SENTENCE_END.finditer(text.translate(LATIN_DIGITS))]
    bounds = dict.fromkeys([0, *ends, len(text)])
    edges = [edge for start, end in pairwise(bounds) for edge in _starts(text, start, end)]
    return [_read(text, plain, start, end) for start, end in pairwise([*edges, len(text)])]


def _starts(text: str, start: int, end: int) -> Iterator[int]:
    """Where a sentence starts, and each later part of one that is too long to read whole."""
    yield start
    while end - start > _LONGEST_SENTENCE:
        limit = start + _LONGEST_SENTENCE
        gaps = (text.rfind(gap, limit - _LONGEST_SENTENCE // 2, limit) for gap in (", ", " "))
        start = next((at + 1 for at in gaps if at >= 0), limit)
        yield start


def whole_sentences(text: str) -> str:
    """The finished sentences of a partial text. Space must follow a stop: "5." may become 5.5."""
    ends = _SENTENCE_END.finditer(text.translate(LATIN_DIGITS))
    return text[: max((found.end() for found in ends), default=0)]


def _read(text: str, plain: str, start: int, end: int) -> Sentence:
    opens_a_line = start == 0 or text[start - 1] == "\n"
    mark = _LIST_MARK.match(plain, start, end) if opens_a_line else None
    begins = mark.end() if mark else start
    words = plain[begins:end]
    dates = list(dates_in(words))
    periods = list(periods_in(without_dates := _blanked(words, dates)))
    figures = figures_in(bare := _blanked(without_dates, periods))
    cuts = [found.end() for found in _CLAUSE_END.finditer(_blanked(bare, figures, "#"))]
    dates, periods, figures = (
        _moved(dates, begins),
        _moved(periods, begins),
        _moved(figures, begins),
    )
    clauses = []
    for first, last in pairwise([begins, *(begins + cut for cut in cuts), end]):
        if its_words := words_in(plain, first, last):
            its_periods = _between(periods, first, last)
            tags = [*vocabulary().tags_of(its_words), *_lengths(its_periods)]
            its_figures, its_dates = _between(figures, first, last), _between(dates, first, last)
            clauses.append(
                Clause(
                    first,
                    last,
                    plain[first:last],
                    its_words,
                    tags,
                    its_figures,
                    its_dates,
                    its_periods,
                )
            )
    is_an_item = bool(mark) or (opens_a_line and text.startswith("* ", start))
    return Sentence(start, end, clauses, opens_a_line, is_an_item)


def _lengths(periods: Sequence[Period]) -> Iterator[Tag]:
    return (Tag("span", period.start, period.end) for period in periods if period.is_a_length)


def _blanked(text: str, found: Sequence[Placed], blank: str = "¦") -> str:
    for each in found:
        text = text[: each.start] + blank * (each.end - each.start) + text[each.end :]
    return text


def _moved(found: Sequence[Placed], by: int) -> list[Placed]:
    return [each._replace(start=each.start + by, end=each.end + by) for each in found]


def _between(found: list[Placed], first: int, last: int) -> list[Placed]:
    return [each for each in found if first <= each.start < last]
