"""Finds the security that a symbol or a company's name means, in either script."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import regex

from market.symbols.matches import (
    MAX_CANDIDATES,
    Ambiguous,
    Foreign,
    Stray,
    Unknown,
    all_of,
    either,
)
from market.symbols.name_index import NameIndex, is_a_share
from market.symbols.name_words import (
    ALIASES,
    GENERIC,
    LEGAL,
    NATION,
    Name,
    is_ordinary,
    without_postposition,
    words_of,
)
from market.symbols.spelling import initials, is_devanagari, skeleton, sound
from market.symbols.vocabulary import synonyms_of
from market.values import Security

__all__ = [
    "MAX_CANDIDATES", "Ambiguous", "Foreign", "Names", "Stray", "Unknown", "is_ordinary",
    "without_postposition", "words_of",
]  # fmt: skip

_PADDING, _KINDS = (frozenset(ALIASES[k].split()) for k in ("padding", "kinds"))
_LONGEST_NAME = 8
_LONGEST_TEXT = 300
"""Far longer than any name. Each word is compared with every listed word, which is slow."""


def _is_gone(security: Security) -> bool:
    return security.status == "delisted"


def _as_symbol(word: str) -> str:
    return word.strip().removeprefix("$").rstrip(".?!।").upper()


class Names:
    """Reads what a user typed as a listed security, by its symbol, name or nickname."""

    def __init__(self, securities: Iterable[Security]) -> None:
        self._foreign = {words_of(name) for name in ALIASES["foreign"]}
        self._index = NameIndex(securities)
        self._by_symbol, self._words = self._index.by_symbol, self._index.words
        self._neighbours = {
            (skeleton(first), skeleton(second))
            for name in self._index.names
            if name.security.status != "delisted"
            for first, second in pairwise(name.words)
            if min(len(skeleton(first)), len(skeleton(second))) > 1
        }
        companies = (name for name in self._index.names if name.security.instrument == "equity")
        self._first_words = {word for name in companies for word in name.words[:1]}
        self._spoken = {
            sound(s.casefold()): self._by_symbol[s] for s in self._by_symbol if len(s) > 3
        }

    def symbol(self, text: str) -> Security | None:
        """Only the symbol itself, in Latin letters or as it is said."""
        typed = text.strip().removeprefix("$")
        for form in (typed, without_postposition(typed.casefold())):
            if security := self._by_symbol.get(initials(form) or form.upper()):
                return security
            spoken = self._spoken.get(sound(form)) if is_devanagari(form) else None
            if spoken and spoken.symbol.casefold() not in self._first_words:
                return spoken  # निफ्रा, but not सानिमा
        return None

    def spellings_of(self, symbol: str) -> list[tuple[str, ...]]:
        """The words of its name, and of each nickname. None for a symbol that is not listed."""
        return [name.words for name in self._index.names_by_symbol.get(symbol, ()) if name.words]

    def find(self, text: str) -> Security | Ambiguous | Unknown | Foreign:
        if len(text.strip()) > _LONGEST_TEXT:
            return Unknown(())
        asked = words_of(text)
        if security := self._by_symbol.get(_as_symbol(text)):
            return security
        if asked in self._foreign:
            return Foreign()
        typed = [word for word in regex.findall(r"[^\s,]+", text) if words_of(word)]
        typed = [word for word in typed if word.casefold() not in _PADDING] or typed
        asked = words_of(" ".join(typed))
        if (whole := self._index.search(asked, loosely=False)) and self._is_full_name(asked, whole):
            return whole
        if stray := self._beside_a_number(typed, whole):
            return stray
        symbols = [s for word in typed if (s := self._by_symbol.get(_as_symbol(word)))]
        if symbols:
            return self._beside_a_symbol(min(symbols, key=_is_gone), typed, whole)
        # In capitals it is meant as a symbol, and one letter off is another company: NLIC, NLICL.
        loosely = not (len(asked) == 1 and " ".join(typed).isupper())
        found = whole or self.symbol(" ".join(typed))
        found = found or (self._index.search(asked, loosely=True) if loosely else None)
        return (
            (found and (self._beside_a_number(typed, found) or found))
            or self._beside_a_name(typed)
            or Unknown(self._index.nearest(" ".join(map(sound, asked))))
        )

    def with_symbols(self, text: str) -> str:
        """Puts the symbol for each listed name that has figures in it and is typed in full."""
        text = f" {' '.join(text.split())} "
        for name, symbol in self._with_figures:
            if name in text.casefold():
                text = regex.sub(regex.escape(name), f" {symbol} ", text, flags=regex.IGNORECASE)
        return text.strip()

    @cached_property
    def _with_figures(self) -> list[tuple[str, str]]:
        """The listed names that contain a number, each with its symbol, longest first.

        A name as short as "NMB 50" is left out, since it may be a symbol and a price.
        """
        names = [
            (f" {' '.join(security.name.casefold().split())} ", symbol)
            for symbol, security in self._by_symbol.items()
            if len(words := words_of(security.name)) > 2
            and any(map(str.isdigit, words))
            and self._index.search(words, loosely=False) == security
        ]
        return sorted(names, key=lambda pair: -len(pair[0]))

    def numbered(self, words: Sequence[str]) -> Security | None:
        """The fund or debenture whose name ends in this number, as "Nabil Balanced Fund 2" does."""
        asked = words_of(" ".join(words))
        at = next((n for n, word in enumerate(asked) if word.isdigit()), 0)
        found = self._index.search(asked, loosely=False) if at > 1 else None
        if not isinstance(found, Security):
            return None
        begun = (name for name in self.spellings_of(found.symbol) if name[0] == asked[0])
        pairs = {pair for name in begun for pair in pairwise(name)}
        return found if any((w, asked[at]) in pairs for w in synonyms_of(asked[at - 1])) else None

    def _is_full_name(self, asked: tuple[str, ...], found: Security | Ambiguous) -> bool:
        return len(asked) > 1 and any(asked in self.spellings_of(s.symbol) for s in all_of(found))

    def _beside_a_number(
        self, typed: Sequence[str], found: Security | Ambiguous | None
    ) -> Unknown | None:
        """A year after a company's name does not make it the debenture that matures then."""
        numbers = [word for word in typed if not regex.search(r"\p{L}", word)]
        if not (found and numbers) or any(map(is_a_share, all_of(found))):
            return None
        rest = self.find(" ".join(word for word in typed if word not in numbers))
        if not isinstance(rest, Security | Ambiguous) or not is_a_share(all_of(rest)[0]):
            return None
        shares = all_of(rest)
        return Stray(shares, " ".join(numbers)) if len(shares) == 1 else Unknown(shares)

    def _beside_a_symbol(
        self, security: Security, typed: Sequence[str], whole: Security | Ambiguous | None
    ) -> Security | Ambiguous | Stray:
        """Keeps a typed symbol unless the other words name another, as in "Sanima GIC"."""
        others = [word for word in typed if _as_symbol(word) != security.symbol]
        unknown = [word for word in others if not self._is_in_name(word, security)]
        said = words_of(" ".join(others))
        if not unknown:
            return whole if whole and security in all_of(whole) and said else security
        if whole and _KINDS.issuperset(said):  # some are listed under its symbol, some its name
            by_name = self._index.search((*words_of(security.name), *said), loosely=False)
            return either(whole, by_name or whole)
        if whole:
            plain = is_a_share(all_of(whole)[0]) or len(said) > 1
            return whole if plain else either(security, whole)
        # A slip in the other words is forgiven, but a short word sounds like too many.
        if all(len(word) > 3 or is_devanagari(word) or self._words.same(word) for word in said):
            near = self._index.search(words_of(" ".join(typed)), loosely=True)
            namesakes = {
                name.security for name in self._index.having.get(security.symbol.casefold(), ())
            }
            if near and near != security and namesakes.intersection(all_of(near)):
                return either(security, near)
        return Stray((security,), " ".join(unknown))

    def _is_in_name(self, typed: str, security: Security) -> bool:
        its_names = self._index.names_by_symbol[security.symbol]
        for word in words_of(typed):
            like = self._words.alike if len(word) > 3 or is_devanagari(word) else self._words.same
            heard = like(word) | like(without_postposition(word))
            if all(self._index.having[known].isdisjoint(its_names) for known in heard):
                return False
        return True

    def _beside_a_name(self, typed: Sequence[str]) -> Stray | None:
        for count in range(min(len(typed) - 1, _LONGEST_NAME), 0, -1):
            if isinstance(found := self.recognise(words_of(" ".join(typed[:count]))), Security):
                return Stray((found,), " ".join(typed[count:]))
        return None

    def recognise(self, words: Sequence[str]) -> Security | Ambiguous | None:
        """A strict search for text that may be no name: it must begin one, in uncommon words."""
        asked = tuple(word for word in words if word not in LEGAL)
        bare = [without_postposition(word) for word in asked]
        if any(word.isdigit() for word in bare[:1]):
            return None
        a_business = GENERIC.issuperset(bare) and not NATION.intersection(bare[:1])
        if a_business or asked in self._foreign or (len(asked) == 1 and is_ordinary(bare[0])):
            return None

        def plausible(name: Name) -> bool:
            first, *rest = name.words or ("",)
            begins = {first, *(first + word for word in rest[:1])}
            if len(asked) > 1:
                heard = (
                    self._words.alike(asked[0]).keys()
                    | self._words.alike(asked[0] + asked[1]).keys()
                )
                follows = not self._words.alike(bare[1]).keys().isdisjoint(rest[:1])
                # Prime Bank is Prime Commercial Bank, but Nepal Oil is not Nepal Lube Oil.
                shortened = bare[0] not in GENERIC and bare[-1] in GENERIC
                gone = name.security.status == "delisted"
                telling = follows and len(asked) > len(rest) if gone else follows or shortened
                return not begins.isdisjoint(heard) and (telling or not all(map(is_ordinary, bare)))
            close = (
                w
                for form in {asked[0], bare[0]}
                for w, score in self._words.alike(form).items()
                if score >= 80
            )
            return name.security.status != "delisted" and any(
                word in begins and not is_ordinary(word) for word in close
            )

        found = self._index.search(asked, loosely=False) or self._index.search(asked, loosely=True)
        fitting = found.candidates if isinstance(found, Ambiguous) else (found,)
        if any(
            plausible(name) for s in fitting if s for name in self._index.names_by_symbol[s.symbol]
        ):
            return found
        return self._symbol_and_business(bare)

    def go_together(self, first: str, second: str) -> bool:
        """Whether the two words follow each other in some name."""
        first, second = first.casefold(), without_postposition(second.casefold())
        if not is_devanagari(first):
            return bool(self._index.having.get(first + second)) and first in self._words.whole
        return (skeleton(first), skeleton(second)) in self._neighbours

    def is_whole_word(self, word: str) -> bool:
        """Whether it is a word of some name as it stands, like गरिमा, with no postposition."""
        return (
            word.upper() in self._by_symbol or max(self._words.alike(word).values(), default=0) > 95
        )

    def begins_a_name(self, words: Sequence[str]) -> bool:
        """Whether these words of a sentence begin a company's name.

        They must be its first two words, or a first word that has no everyday meaning.
        """
        if is_devanagari(words[0]):
            return any(self.recognise(words[:count]) for count in (1, 2))
        return any(
            name.words[:2] == tuple(words)
            or (name.words[0] == words[0] and not is_ordinary(words[0]))
            for name in self._index.having.get(words[0], ())
            if name.security.status != "delisted"
        )

    def _symbol_and_business(self, words: Sequence[str]) -> Security | None:
        """The security meant by its symbol and a general word of its name, as in "EBL bank"."""
        security = self.symbol(words[0]) if len(words) > 1 and not is_ordinary(words[0]) else None
        if security is None or not GENERIC.issuperset(words[1:]):
            return None
        its_words = {
            word for name in self._index.names_by_symbol[security.symbol] for word in name.words
        }
        return security if all(its_words & self._words.alike(w).keys() for w in words[1:]) else None
