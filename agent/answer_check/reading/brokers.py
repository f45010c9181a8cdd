"""Finds which broker each figure of an answer is said to belong to.

A broker is not a subject like a security, since one figure has both: what 58 bought of NABIL.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from agent.answer_check.reading.claims import Claim
from agent.answer_check.reading.figures import Figure
from agent.answer_check.reading.sentences import Clause, Sentence
from agent.everyday.lexicon import split_postposition
from market.symbols.names import Names, is_ordinary
from market.symbols.spelling import is_devanagari, skeleton, sound

_FLAGS = regex.IGNORECASE | regex.MULTILINE
_NUMBER = r"(?:no|number|नं|नम्बर)\.?"
_BEFORE_A_NUMBER = regex.compile(
    rf"(?:brokers?|ब्रोकर|#|\b{_NUMBER}|^[\s|>*•-]{{0,8}}(?:\d\d?[.)|] )?)[ *]{{0,3}}$", _FLAGS
)
_AFTER_A_NUMBER = regex.compile(rf"[ *]{{0,3}}(?:{_NUMBER}(?!\p{{Latin}})|\(|le\b|ले)", _FLAGS)
_JOINED = regex.compile(r"[ *]{0,3}(?:,|,? (?:and|ra|र)|&)[ *]{1,3}", _FLAGS)
_REACH = 24
_FEWEST_CONSONANTS = 3
_FIRMS = ("सेक्युरि", "सेक्यूरि", "सिक्युरि", "स्टक")


class _Mention(NamedTuple):
    key: str
    """One of a fact's `brokers`."""
    start: int


class BrokerFinder:
    """Knows the brokers that the conversation's results name, by their number and their name."""

    def __init__(self, known: frozenset[str], names: Names) -> None:
        self._known = known
        self._by_name = {key: key for key in known if not key.isdigit()}
        for key in list(self._by_name):
            first = key.split()[0]
            alone = sum(other.split()[0] == first for other in known) == 1
            if alone and not is_ordinary(first) and not names.symbol(first):
                self._by_name[first] = key
        self._by_sound = _unambiguous(self._by_name, sound)
        self._by_consonants = _unambiguous(self._by_name, _consonants)

    def attribute(self, text: str, claims: Sequence[Claim[Figure]]) -> list[Claim[Figure]]:
        """The same claims, each with its `brokers`."""
        if not self._known:
            return list(claims)
        attributed = []
        for _, group in groupby(claims, key=lambda claim: claim.passage.sentence.start):
            together = list(group)
            sentence = together[0].passage.sentence
            mentions = sorted(self._mentions(text, sentence), key=lambda each: each.start)
            runs = _runs(mentions, sentence.figures)
            attributed += [
                replace(claim, brokers=_owners(claim.value, claim.passage.clause, runs))
                for claim in together
            ]
        return attributed

    def named_in(self, text: str, sentence: Sentence) -> frozenset[str]:
        mentions = self._mentions(text, sentence) if self._known else ()
        return frozenset(mention.key for mention in mentions)

    def _mentions(self, text: str, sentence: Sentence) -> Iterator[_Mention]:
        last_end = None
        for figure in sentence.figures:
            if figure.unit or figure.sign or not figure.text.isdigit() or figure.value > 999:
                continue
            number = str(int(figure.value))
            before = text[max(sentence.start, figure.start - _REACH) : figure.start]
            in_a_list = last_end is not None and _JOINED.fullmatch(text, last_end, figure.start)
            is_marked = _BEFORE_A_NUMBER.search(before) or _AFTER_A_NUMBER.match(text, figure.end)
            is_called_one = before.rstrip(" *").casefold().endswith(("broker", "ब्रोकर"))
            if is_called_one or (number in self._known and (is_marked or in_a_list)):
                last_end = figure.end
                yield _Mention(number, figure.start)
        written = [(text[word.start : word.end].casefold(), word.start) for word in sentence.words]
        for (word, start), (following, _) in pairwise([*written, ("", 0)]):
            if key := self._named(word, following):
                yield _Mention(key, start)

    def _named(self, word: str, following: str) -> str | None:
        """The broker whose name begins with this word, in either script."""
        stem, ending = split_postposition(word)
        second = split_postposition(following)[0]
        if not is_devanagari(word):
            spellings = (f"{word} {following}", f"{word} {second}", word, stem)
            return next(filter(None, map(self._by_name.get, spellings)), None)
        if key := self._by_consonants.get(_consonants(f"{word} {second}")):
            return key
        # Consonants alone fit ordinary words too, so they count only for a firm, or one who acts.
        acts = "ले" in (ending, following) and len(skeleton(stem)) >= _FEWEST_CONSONANTS
        is_a_name = acts or following.startswith(_FIRMS)
        by_consonants = self._by_consonants.get(skeleton(stem)) if is_a_name else None
        return self._by_sound.get(sound(stem)) or by_consonants


def _consonants(name: str) -> str:
    return " ".join(map(skeleton, name.split()))


def _unambiguous(names: Mapping[str, str], key_of: Callable[[str], str]) -> dict[str, str]:
    """The brokers by a key of their names, less any key that two names share."""
    counts = Counter(map(key_of, names))
    return {key_of(name): broker for name, broker in names.items() if counts[key_of(name)] == 1}


def _runs(mentions: Sequence[_Mention], figures: Sequence[Figure]) -> list[list[_Mention]]:
    """Mentions with no figure between them, such as "58 (Naasa) and 45", share their figures."""
    places = {mention.start for mention in mentions}
    others = [figure.start for figure in figures if figure.start not in places]
    runs = groupby(mentions, key=lambda mention: sum(at < mention.start for at in others))
    return [list(run) for _, run in runs]


def _owners(figure: Figure, clause: Clause, runs: Sequence[list[_Mention]]) -> frozenset[str]:
    """Those named before it in its clause, or else after it there, or else in an earlier clause.

    In "500 by broker 58 against 300 by 45" the names follow, so the next run counts too.
    """
    if any(mention.start == figure.start for run in runs for mention in run):
        return frozenset()
    before = [run for run in runs if run[0].start < figure.start][-1:]
    after = [run for run in runs if figure.start < run[0].start < clause.end][:1]
    in_its_clause = before and before[0][-1].start >= clause.start
    names_follow = runs and clause.figures[0].start < min(
        (m.start for run in runs for m in run if m.start >= clause.start), default=0
    )
    chosen = before if in_its_clause and not names_follow else after or before
    return frozenset(mention.key for run in chosen for mention in run)
