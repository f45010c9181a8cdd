"""Finds where a company's name begins and ends among the words of a sentence."""

from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple

from agent.everyday.lexicon import Lexicon, loose_key, split_postposition
from market.funds.symbols import KNOWN_NAMES, current_symbol
from market.symbols.names import Ambiguous, Names, is_ordinary
from market.values import Security

LONGEST_NAME = 6
_MOST_STRANGE_WORDS = 10


class FoundName(NamedTuple):
    """A name at the start of some tokens."""

    length: int
    value: str
    """Its symbol; or its words if they fit several companies, so that the command asks which."""
    postposition: str


class NameFinder:
    """Looks for names only among words that are not everyday ones, or that follow on in a name."""

    def __init__(self, names: Names, lexicon: Lexicon, common_words: Container[str]) -> None:
        """`common_words` has the loose keys of more words that, alone, are no misspelt name."""
        self.names = names
        self._lexicon = lexicon
        self._common_words = common_words
        self._recognise = lru_cache(maxsize=5000)(names.recognise)
        self._one = lru_cache(maxsize=5000)(self._one_word)
        self._is_everyday = lru_cache(maxsize=5000)(self._is_everyday_word)

    def is_too_strange(self, tokens: Sequence[str]) -> bool:
        """Each unknown word is compared with every name, so their number is limited."""
        words = (token.casefold() for token in tokens if token[0].isalpha())
        return sum(not self._is_everyday(word) for word in words) > _MOST_STRANGE_WORDS

    def at_start(self, tokens: Sequence[str]) -> FoundName | None:
        """The longest name that begins the tokens."""
        words = [token.casefold() for token in tokens]
        if not words[0][0].isalpha() or len(words[0]) == 1:
            return None
        if "circuit" in self._lexicon.phrase(words)[1] and not tokens[0].isupper():
            return None  # "upper circuit" is not UPPER's
        for length in range(self._reach(words), 0, -1):
            typed = " ".join(tokens[:length])
            *first, whole = words[:length]
            is_one_word = not first and self._lexicon.is_listed(whole)  # निकालेको is not NICA's
            split = (whole, "") if is_one_word else split_postposition(whole)
            for last, ending in dict.fromkeys([(whole, ""), split]):
                found = self._several([*first, last]) if first else self._one(last, typed)
                if found and not ending and (fund := self._fund_of(found, words, length)):
                    return fund
                if isinstance(found, Ambiguous):
                    return FoundName(length, " ".join([*first, last]), ending)
                if found and _is_likely(found, typed):
                    return FoundName(length, found.symbol, ending)
        return None

    def _fund_of(
        self, sponsor: Security | Ambiguous, words: Sequence[str], length: int
    ) -> FoundName | None:
        """A company's name that runs on to the word "fund" is its fund's, even if none is found."""
        if isinstance(sponsor, Security) and sponsor.instrument != "equity":
            return None
        for at, word in enumerate(words[length:], length):
            stem, *endings = self._lexicon.parts(word)
            if "funds" in self._lexicon.concepts(stem):
                return FoundName(at + 1, " ".join([*words[:at], stem]), "".join(endings[-1:]))
            if self._is_everyday(word) or not word[0].isalpha() or self.names.symbol(word):
                break
        return None

    def _reach(self, words: Sequence[str]) -> int:
        """How many of the words could be one name."""
        length = 1
        while length < len(words) and words[length][0].isalpha():
            last, word = words[length - 1 : length + 1]
            may_belong = not self._is_everyday(word) or is_ordinary(split_postposition(word)[0])
            begun = length > 1 or not self._is_everyday(last)
            if not ((may_belong and begun) or self.names.go_together(last, word)):
                break
            length += 1
        return length

    def _several(self, words: Sequence[str]) -> Security | Ambiguous | None:
        everyday = all(map(self._lexicon.is_listed, words)) and not any(map(is_ordinary, words))
        return None if everyday else self._recognise(tuple(words))

    def _one_word(self, word: str, typed: str) -> Security | Ambiguous | None:
        if symbol := self._short_for(word):
            return self.names.symbol(symbol)
        if self._lexicon.is_listed(word) and not typed.isupper():
            return None
        if security := self.names.symbol(word):
            return security
        if (fund := current_symbol(word.upper())) in KNOWN_NAMES:
            return Security(fund, KNOWN_NAMES[fund])
        common = self._is_everyday(word) or self._is_everyday(typed.casefold())
        if common or loose_key(word) in self._common_words:
            exact = len(word) > 4 and self.names.is_whole_word(word)  # garima is not "gari ma"
            return self._recognise((word,)) if exact else None
        return self._recognise((word,))

    def _is_everyday_word(self, word: str) -> bool:
        stem = self._lexicon.parts(word)[0]
        return bool(self._lexicon.concepts(stem)) and not self._short_for(stem)

    def _short_for(self, word: str) -> str:
        """The symbol that the word is listed under in `[companies]`, if any."""
        return next(filter(str.isupper, self._lexicon.concepts(word)), "")


def _is_likely(security: Security, typed: str) -> bool:
    """Whether the typed words are enough to mean this security.

    A delisted one needs its symbol in capitals. A fund or a debenture needs its symbol, or at least
    three words of its name.
    """
    if typed.upper() == security.symbol:
        return security.status != "delisted" or typed.isupper()
    is_a_company = security.instrument in ("equity", None)
    return security.status != "delisted" and (is_a_company or typed.count(" ") > 1)
