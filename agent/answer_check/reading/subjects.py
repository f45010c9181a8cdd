"""Finds where a text names a security, an index, the market or the user's portfolio."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from agent.answer_check.reading.sentences import Clause
from agent.answer_check.reading.vocabulary import Word
from market.facts import MARKET, PORTFOLIO
from market.symbols.indices import index_named, may_begin_an_index
from market.symbols.names import Names, is_ordinary, without_postposition
from market.symbols.spelling import is_devanagari, skeleton, sound
from market.values import Security

_NATION = ("nepal", "national")
_LONG_NAME = 5
_WHOLES = {
    "the_market": (MARKET, False),
    "the_portfolio": (PORTFOLIO, True),
    "the_whole": (PORTFOLIO, False),
}
_index_named = lru_cache(maxsize=20_000)(index_named)


class Mention(NamedTuple):
    """One place where a subject is named."""

    subjects: frozenset[str]
    """Several, if the name fits several."""
    start: int
    end: int
    certain: bool
    """False for words such as "bank" or "market", which may be meant in their everyday sense."""


class SubjectFinder:
    """Knows every symbol, and the names of the securities that the conversation is about.

    A name is matched by its sound, which would find one of 500 companies in many everyday words.
    """

    def __init__(self, names: Names, known: Iterable[str]) -> None:
        self._names = names
        self._known = frozenset(known)
        self._lower_case = {symbol.casefold() for symbol in self._known}
        self._spellings = [
            (symbol, words) for symbol in self._known for words in names.spellings_of(symbol)
        ]
        self._first_words = {words[0] for _, words in self._spellings}

    def mentions_in(self, text: str, clause: Clause) -> list[Mention]:
        mentions: list[Mention] = []
        for at, word in enumerate(clause.words):
            is_taken = mentions and word.start < mentions[-1].end
            if not is_taken and self._may_begin_a_name(text[word.start : word.end]):
                following = clause.words[at : at + 5]
                found = self._security(text, following) or self._index(text, following)
                mentions += [found] if found else []
        for tag in clause.tags:
            if tag.name in _WHOLES:
                subject, certain = _WHOLES[tag.name]
                mentions.append(Mention(frozenset([subject]), tag.start, tag.end, certain))
        return sorted(mentions, key=lambda mention: mention.start)

    def _may_begin_a_name(self, word: str) -> bool:
        """Rules out most words cheaply, before those that follow are looked at."""
        if not word[0].isalpha():
            return False
        bare = _bare(word)
        if bare.isupper() or _may_begin_an_index(word):
            return True
        if word.isascii():
            forms = _latin_forms(word)
            return not (forms.isdisjoint(self._first_words) and forms.isdisjoint(self._lower_case))
        return any(_alike(word, first) for first in self._first_words) or bool(
            self._known and self._names.symbol(bare)
        )

    def _security(self, text: str, words: Sequence[Word]) -> Mention | None:
        first = words[0]
        written = [text[word.start : word.end] for word in words]
        if _bare(written[0]).isupper():
            symbol = _symbol_at(text, first.start)
            if symbol in self._known or self._names.symbol(symbol):
                return Mention(frozenset([symbol]), first.start, first.start + len(symbol), True)
        fitting = [(_words_alike(written, name), symbol) for symbol, name in self._spellings]
        if longest := max((length for length, _ in fitting), default=0):
            symbols = frozenset(symbol for length, symbol in fitting if length == longest)
            return Mention(symbols, first.start, words[longest - 1].end, certain=True)
        bare = _bare(written[0])
        spoken = self._names.symbol(bare) if len(bare) > 2 else None
        if spoken and spoken.symbol in self._known and not is_ordinary(bare):
            return Mention(frozenset([spoken.symbol]), first.start, first.end, certain=True)
        return None

    def _index(self, text: str, words: Sequence[Word]) -> Mention | None:
        """The longest name wins, so that "development bank" is not taken for "bank"."""
        for last in reversed([word for word in words[:3] if word.text[0].isalpha()]):
            name = text[words[0].start : last.end]
            index = _index_named(name) or _index_named(_bare(name))
            if index and (index.name == MARKET or index.name in self._known):
                return Mention(
                    frozenset([index.name]), words[0].start, last.end, index.name == MARKET
                )
        return None


def securities_in(text: str, clause: Clause, names: Names) -> Iterator[str]:
    """Any listed ones that a user's message names. It is slower, and meant for short texts."""
    written = [_bare(text[word.start : word.end]) for word in clause.words]
    for at, word in enumerate(written):
        pair = [each.casefold() for each in written[at : at + 2]]
        found = names.symbol(word) if word.isupper() or not is_ordinary(word) else None
        if found:
            yield found.symbol
        elif word[0].isalpha() and names.begins_a_name(pair):
            named = names.recognise(pair) or names.recognise(pair[:1])
            candidates = (named,) if isinstance(named, Security) else named and named.candidates
            yield from (security.symbol for security in candidates or ())


@lru_cache(maxsize=20_000)
def _may_begin_an_index(word: str) -> bool:
    return may_begin_an_index(word) or may_begin_an_index(_bare(word))


@lru_cache(maxsize=20_000)
def _latin_forms(word: str) -> frozenset[str]:
    """In lower case, with and without its endings."""
    bare = _bare(word).casefold()
    return frozenset([word.removesuffix("'s").casefold(), bare, without_postposition(bare)])


@lru_cache(maxsize=20_000)
def _bare(word: str) -> str:
    return without_postposition(word.removesuffix("'s").removesuffix("’s").removesuffix("सँग"))


def _symbol_at(text: str, start: int) -> str:
    end = start
    while end < len(text) and (text[end].isupper() or text[end].isdigit()):
        end += 1
    return text[start:end]


def _words_alike(written: Sequence[str], name: Sequence[str]) -> int:
    """How many words of the name stand here, or 0 if they are too few to tell it by."""
    count = 0
    while count < min(len(written), len(name)) and _alike(written[count], name[count]):
        count += 1
    if count != 1:
        return count
    if is_devanagari(written[0]):
        telling = len(skeleton(name[0])) > 2
    else:
        telling = written[0][0].isupper() or not is_ordinary(name[0])
    return int(telling and name[0] not in _NATION and not _index_named(name[0]))


@lru_cache(maxsize=50_000)
def _alike(written: str, word: str) -> bool:
    forms = {written.removesuffix("'s").removesuffix("’s"), _bare(written)}  # सानिमा ends in मा
    if not is_devanagari(written):
        return word in {form.casefold() for form in forms}
    return any(
        _same_consonants(skeleton(form), skeleton(word))
        and fuzz.ratio(sound(form), sound(word)) >= 60
        for form in forms
    )


def _same_consonants(one: str, other: str) -> bool:
    """A long name is still itself with two of them swapped, as speakers often do."""
    return one == other or (len(one) >= _LONG_NAME and sorted(one) == sorted(other))
