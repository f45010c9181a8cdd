"""Which words of the listed names a typed word could be, in either script."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import TypeAlias

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from config.files import read_toml
from market.symbols.spelling import initials, is_devanagari, skeleton, sound

Likenesses: TypeAlias = dict[str, float]
"""Words, each with a likeness out of 100."""

_SYNONYMS = {
    word: group for group in map(str.split, read_toml("aliases.toml")["synonyms"]) for word in group
}


def synonyms_of(word: str) -> Sequence[str]:
    """The word's synonyms, including the word itself."""
    return _SYNONYMS.get(word, (word,))


class Vocabulary:
    """The words of all listed names, indexed by spelling and by sound."""

    def __init__(self, known: Iterable[str], whole: Collection[str]) -> None:
        """`whole` has the names' own words. `known` adds synonyms, and neighbours joined up."""
        self._in_order = list(dict.fromkeys(known))  # so that ties always fall the same way
        self._known = frozenset(self._in_order)
        self.whole = whole
        self.alike = lru_cache(maxsize=5000)(self._alike)

    @cached_property
    def _sounds(self) -> list[str]:
        return [sound(known) for known in self._in_order]

    @cached_property
    def _skeletons(self) -> list[str]:
        return [skeleton(known) for known in self._in_order]

    def same(self, word: str) -> Likenesses:
        forms = {word, word + "s", word.removesuffix("s")} if len(word) > 4 else {word}
        return _with_synonyms({form: 100 for form in forms if form in self._known})

    def _alike(self, word: str) -> Likenesses:
        if is_devanagari(word):
            likeness, near = self._by_ear, _within(1, skeleton(word), self._skeletons)
        else:
            likeness = self._as_typed
            near = _within(0, sound(word), self._sounds) | _within(2, word, self._in_order)
        candidates = (self._in_order[position] for position in sorted(near))
        found = {known: score for known in candidates if (score := likeness(word, known))}
        if spelt := initials(word):
            found |= self.same(spelt.casefold())
        return _with_synonyms(found) | self.same(word)

    def _by_ear(self, word: str, known: str) -> float:
        bones = skeleton(word)
        slips = OSA.distance(bones, skeleton(known), score_cutoff=1)
        vowels = fuzz.ratio(sound(word), sound(known))
        if slips == 0 and vowels >= (60 if len(bones) < 3 else 40):
            return vowels if len(bones) < 4 else 80 + vowels / 5
        if slips == 1 and known in self.whole and len(bones) > 4 and vowels >= 60:
            return vowels - 15
        return 0

    def _as_typed(self, word: str, known: str) -> float:
        if sound(word) == sound(known):
            return 100
        if known in self.whole and len(known) > 4 and len(word) > 3 and word[0] == known[0]:
            allowed = 1 if len(known) < 9 else 2
            if OSA.distance(word, known, score_cutoff=allowed) <= allowed:
                return 90 if len(known) > 6 else 75
        return 0


def _within(slips: int, word: str, others: Sequence[str]) -> set[int]:
    near = process.extract(word, others, scorer=OSA.distance, score_cutoff=slips, limit=None)
    return {position for _, _, position in near}


def _with_synonyms(found: Likenesses) -> Likenesses:
    ranked = sorted(found.items(), key=lambda item: item[1])
    return {same: score for word, score in ranked for same in synonyms_of(word)}
