"""The concepts that a word or phrase stands for, whatever its script and spelling."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.parsing.braces import expand_braces
from market.symbols.spelling import is_devanagari, transliterate

Concepts: TypeAlias = frozenset[str]

_LONGEST_PHRASE = 4
_SHORTEST_WITH_A_SLIP = 6
_SPELLINGS = [
    (regex.compile(loose), usual)
    for loose, usual in (
        (r"(?<!c)c++h++|x++h*+", "C"), ("ph", "f"), ("[bv]h", "v"), ("sh", "s"),
        ("w", "b"), ("z", "j"), ("ee", "i"), ("oo", "u"), (r"(?<=[aiu])y(?=e)", ""),
        (r"([^n])\1+", r"\1"), (r"(?<=..[^aeiou])a$", ""),
    )
]  # fmt: skip
_NO_VOWEL = regex.compile("[^aeiou]+")
_INNER_A = regex.compile(r"(?<=.)a")
_POSTPOSITION = regex.compile(
    r"(?<=..)\L<endings>$",
    endings="""ko ka ma le lai haru sanga bata dekhi samma bare yata bhari bhanda sahit pachi madhye
    को का की मा ले लाई हरू हरु सँग संग बाट देखि सम्म बारे यता भरि भन्दा सहित पछि बीच मध्ये भित्र""".split(),  # noqa: SIM905
)


@lru_cache(maxsize=20_000)
def spelling_key(word: str) -> str:
    """What spellings that sound alike share: chha, xa and छ; bhayo, vayo and भयो."""
    if is_devanagari(word):
        word = transliterate(word.removesuffix("ं").replace("व", "ब"))
        word += "a" if _NO_VOWEL.fullmatch(word) else ""
    for loose, usual in _SPELLINGS:
        word = loose.sub(usual, word)
    return word


def loose_key(word: str) -> str:
    """A long word's key without its a's, which Devanagari implies and typists drop."""
    key = spelling_key(word)
    return _INNER_A.sub("", key) if len(key) > 4 else key


def split_postposition(word: str) -> tuple[str, str]:
    """The word without its last postposition, and that postposition if it has one."""
    found = _POSTPOSITION.search(word)
    return (word[: found.start()], found[0]) if found else (word, "")


class Lexicon:
    """Looks words up as they are spelt, then by sound, by stem, and with one slip."""

    def __init__(self, entries: Sequence[Mapping[str, str]]) -> None:
        self._exact: defaultdict[str, set[str]] = defaultdict(set)
        self._by_sound: defaultdict[str, set[str]] = defaultdict(set)
        self._loosely: defaultdict[str, set[str]] = defaultdict(set)
        self._stems: defaultdict[str, set[str]] = defaultdict(set)
        self._phrases: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        for table in entries:
            for concept, listed in table.items():
                for entry in listed.split():
                    for word in expand_braces(entry):
                        self._add(word, concept)
        self._long_words = [word for word in self._exact if len(word) >= _SHORTEST_WITH_A_SLIP]
        self.concepts = lru_cache(maxsize=10_000)(self._concepts)
        self.guess = lru_cache(maxsize=10_000)(self._guess)

    def _add(self, word: str, concept: str) -> None:
        if "_" in word:
            self._phrases[tuple(map(spelling_key, word.split("_")))].add(concept)
        elif word.endswith("*"):
            self._stems[spelling_key(word).removesuffix("*")].add(concept)
        else:
            self._exact[word].add(concept)
            self._by_sound[spelling_key(word)].add(concept)
            if len(spelling_key(word)) > 4:
                self._loosely[loose_key(word)].add(concept)

    def is_listed(self, word: str) -> bool:
        """Whether it is an entry letter for letter."""
        return word in self._exact

    def _concepts(self, word: str) -> Concepts:
        key = spelling_key(word)
        found = self._exact.get(word) or self._by_sound.get(key)
        if not found and len(key) > 4:
            found = self._loosely.get(loose_key(word))
        stems = (self._stems.get(f"{key}a"[:length]) for length in range(12, 2, -1))
        return frozenset(found or next(filter(None, stems), ()))

    def _guess(self, word: str) -> Concepts:
        """The concepts of the entry that is one slip away."""
        if len(word) < _SHORTEST_WITH_A_SLIP - 1:
            return frozenset()
        near = process.extractOne(word, self._long_words, scorer=OSA.distance, score_cutoff=1)
        return frozenset(self._exact[near[0]] if near and near[0][0] == word[0] else ())

    def phrase(self, words: Sequence[str]) -> tuple[int, Concepts]:
        """The length and concepts of the longest phrase that begins these words, or 0 and none."""
        keys = tuple(map(spelling_key, words[:_LONGEST_PHRASE]))
        for length in range(len(keys), 1, -1):
            if found := self._phrases.get(keys[:length]):
                return length, frozenset(found)
        return 0, frozenset()

    def parts(self, word: str) -> list[str]:
        """Splits postpositions off a known word: अलर्टहरूको is three words."""
        stem, endings = word, list[str]()
        while not self.concepts(stem):
            stem, ending = split_postposition(stem)
            if not ending or len(endings) == 2:
                return [word]
            endings.insert(0, ending)
        return [stem, *endings]
