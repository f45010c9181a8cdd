"""Finds the security that a symbol or a company's name means, in either script."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

import regex
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from config.files import read_toml
from market.figures import Security
from market.spelling import initials, is_devanagari, skeleton, sound
from market.vocabulary import Likenesses, Vocabulary, synonyms_of

MAX_CANDIDATES = 10

_ALIASES = read_toml("aliases.toml")
_LEGAL, _ORDINARY, _GENERIC = (
    frozenset(_ALIASES[k].split()) for k in ("legal", "ordinary", "generic")
)
_NATION = {"nepal", "national"}
_POSTPOSITION = regex.compile(r"(?<=\w{3})(?:k[oa]|ma|le|lai|क[ोाीै]|मा|ले|लाई)$")


@dataclass(frozen=True)
class Ambiguous:
    candidates: tuple[Security, ...]


@dataclass(frozen=True)
class Unknown:
    nearest: tuple[Security, ...]


@dataclass(frozen=True)
class Foreign:
    """A company or market abroad."""


@dataclass(frozen=True)
class _Name:
    words: tuple[str, ...]
    security: Security


def words_of(name: str) -> tuple[str, ...]:
    words = regex.findall(r"\w+", regex.sub(r"['’\u200c\u200d]", "", name.casefold()))
    return tuple(word for word in words if not _is_legal(word))


def _is_legal(word: str) -> bool:
    return word in _LEGAL or any(OSA.distance(word, long) == 1 for long in ("limited", "company"))


def without_postposition(word: str) -> str:
    return _POSTPOSITION.sub("", word)


def is_ordinary(word: str) -> bool:
    """Whether it is in a symbol or a name but, by itself, more likely means something else."""
    return word.casefold() in _ORDINARY or word.casefold() in _GENERIC


def _prominence(security: Security) -> tuple[bool, bool]:
    """A name means the company's shares, even merged ones, before its debentures and funds."""
    return security.instrument in ("equity", None), security.status != "delisted"


def _names_of(security: Security, shares: Sequence[_Name]) -> Iterator[tuple[str, ...]]:
    words = words_of(security.name)
    yield from map(words_of, _ALIASES["nicknames"].get(security.symbol, ()))
    if security.instrument != "debenture":
        yield words
        return
    coupon = tuple(takewhile(str.isdigit, words))
    words = (*words[len(coupon) :], *coupon)
    yield words
    # One bank's are listed as "10% KBL Debenture" or under any part of its name.
    issuers = [
        share
        for share in shares
        if words[:1] == (share.security.symbol.casefold(),)
        or (share.security.sector == security.sector and _begin_alike(share.words, words))
    ]
    if len(issuers) == 1:
        yield (*issuers[0].words, "debenture", *filter(str.isdigit, words))


def _begin_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    telling = 2 if _NATION.intersection(one[:1]) else 1
    return [*map(sound, one[:telling])] == [*map(sound, other[:telling])]


class Names:
    def __init__(self, securities: Iterable[Security]) -> None:
        self._foreign = {words_of(name) for name in _ALIASES["foreign"]}
        self._by_symbol = {security.symbol: security for security in securities}
        shares = [
            _Name(words_of(security.name), security)
            for security in self._by_symbol.values()
            if security.instrument == "equity" and security.status != "delisted"
        ]
        self._names_by_symbol = {
            symbol: [_Name(words, security) for words in _names_of(security, shares)]
            for symbol, security in self._by_symbol.items()
        }
        self._names = [name for names in self._names_by_symbol.values() for name in names]
        self._having: defaultdict[str, set[_Name]] = defaultdict(set)
        for name in self._names:
            for word in (*name.words, *map("".join, pairwise(name.words))):
                for same in synonyms_of(word):
                    self._having[same].add(name)
        self._neighbours = {
            (skeleton(first), skeleton(second))
            for name in self._names
            if name.security.status != "delisted"
            for first, second in pairwise(name.words)
            if min(len(skeleton(first)), len(skeleton(second))) > 1
        }
        self._words = Vocabulary(self._having, {w for name in self._names for w in name.words})
        companies = (name for name in self._names if name.security.instrument == "equity")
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
        return [name.words for name in self._names_by_symbol.get(symbol, ()) if name.words]

    def find(self, text: str) -> Security | Ambiguous | Unknown | Foreign:
        asked = words_of(text)
        if security := self._by_symbol.get(text.strip().removeprefix("$").upper()):
            return security
        if asked in self._foreign:
            return Foreign()
        # In capitals it is meant as a symbol, and one letter off is another company: NLIC, NLICL.
        loosely = not (len(asked) == 1 and text.isupper())
        found = self._search(asked, loosely=False) or self.symbol(text)
        found = found or (self._search(asked, loosely=True) if loosely else None)
        return found or Unknown(self._nearest(" ".join(map(sound, asked))))

    def recognise(self, words: Sequence[str]) -> Security | Ambiguous | None:
        """For words that may be no name at all. They must begin one, and not be everyday words."""
        asked = tuple(word for word in words if word not in _LEGAL)
        bare = [without_postposition(word) for word in asked]
        if any(word.isdigit() for word in bare[:1]):
            return None
        a_business = _GENERIC.issuperset(bare) and not _NATION.intersection(bare[:1])
        if a_business or asked in self._foreign or (len(asked) == 1 and is_ordinary(bare[0])):
            return None

        def plausible(name: _Name) -> bool:
            first, *rest = name.words or ("",)
            begins = {first, *(first + word for word in rest[:1])}
            if len(asked) > 1:
                heard = (
                    self._words.alike(asked[0]).keys()
                    | self._words.alike(asked[0] + asked[1]).keys()
                )
                follows = not self._words.alike(bare[1]).keys().isdisjoint(rest[:1])
                # Prime Bank is Prime Commercial Bank, but Nepal Oil is not Nepal Lube Oil.
                shortened = bare[0] not in _GENERIC and bare[-1] in _GENERIC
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

        found = self._search(asked, loosely=False) or self._search(asked, loosely=True)
        fitting = found.candidates if isinstance(found, Ambiguous) else (found,)
        if any(plausible(name) for s in fitting if s for name in self._names_by_symbol[s.symbol]):
            return found
        return self._symbol_and_business(bare)

    def go_together(self, first: str, second: str) -> bool:
        """Whether the two words follow each other in some name."""
        first, second = first.casefold(), without_postposition(second.casefold())
        if not is_devanagari(first):
            return bool(self._having.get(first + second)) and first in self._words.whole
        return (skeleton(first), skeleton(second)) in self._neighbours

    def is_whole_word(self, word: str) -> bool:
        """Whether it is a word of some name as it stands, like गरिमा, with no postposition."""
        return (
            word.upper() in self._by_symbol or max(self._words.alike(word).values(), default=0) > 95
        )

    def begins_a_name(self, words: Sequence[str]) -> bool:
        """Whether running text has a company here: its first two words, or a telling first one."""
        if is_devanagari(words[0]):
            return any(self.recognise(words[:count]) for count in (1, 2))
        return any(
            name.words[:2] == tuple(words)
            or (name.words[0] == words[0] and not is_ordinary(words[0]))
            for name in self._having.get(words[0], ())
            if name.security.status != "delisted"
        )

    def _symbol_and_business(self, words: Sequence[str]) -> Security | None:
        """As in "EBL bank"."""
        security = self.symbol(words[0]) if len(words) > 1 and not is_ordinary(words[0]) else None
        if security is None or not _GENERIC.issuperset(words[1:]):
            return None
        its_words = {word for name in self._names_by_symbol[security.symbol] for word in name.words}
        return security if all(its_words & self._words.alike(w).keys() for w in words[1:]) else None

    def _search(self, asked: tuple[str, ...], *, loosely: bool) -> Security | Ambiguous | None:
        for words in _readings(asked):
            matches = [self._words.alike(w) if loosely else self._words.same(w) for w in words]
            having = [{name for word in match for name in self._having[word]} for match in matches]
            if having and (names := set.intersection(*having)):
                return self._best(names, words, matches, loosely=loosely)
        return None

    def _best(
        self,
        names: set[_Name],
        asked: Sequence[str],
        matches: list[Likenesses],
        *,
        loosely: bool,
    ) -> Security | Ambiguous:
        def likeness(name: _Name) -> float:
            return min(
                max(s for word, s in match.items() if name in self._having[word])
                for match in matches
            )

        def is_current(name: _Name) -> bool:
            """A merged bank's debenture still trades, but the bank's name means its shares."""
            its_issuer = (n for n in names if n.words == name.words[: len(n.words)])
            return name.security.status != "delisted" and (
                _prominence(name.security)[0]
                or not any(_prominence(issuer.security)[0] for issuer in its_issuer)
            )

        def is_whole(name: _Name) -> bool:
            heard = {word for match in matches for word in match}
            one_of_a_series = name.words[-1:] == ("debenture",)
            return (
                len(name.words) == len(asked)
                and heard.issuperset(name.words)
                and is_current(name)
                and not one_of_a_series
            )

        def is_begun(name: _Name) -> bool:
            """Only of companies: one issuer's debentures and funds begin in many ways."""
            in_order = zip(name.words, matches, strict=False)
            return (
                len(asked) > 1
                and _prominence(name.security) == (True, True)
                and all(word in match for word, match in in_order)
            )

        best = max(map(likeness, names))
        names = {name for name in names if likeness(name) >= best - 12}
        securities = {
            name.security
            for name in {*filter(is_whole, names)} or {*filter(is_begun, names)} or names
        }
        if loosely and len(asked) == 1 and not is_devanagari(asked[0]):
            typo_of = process.extract(
                asked[0].upper(), [*self._by_symbol], scorer=OSA.distance, score_cutoff=1
            )
            securities |= {self._by_symbol[symbol] for symbol, _, _ in typo_of}
        top = max(map(_prominence, securities))
        found = sorted(
            (s for s in securities if _prominence(s) == top),
            key=lambda s: (s.status != "active", s.nepse_id or 0),
        )
        return found[0] if len(found) == 1 else Ambiguous(tuple(found[:MAX_CANDIDATES]))

    def _nearest(self, asked: str) -> tuple[Security, ...]:
        length = len(asked.split())
        spellings = [
            (" ".join(map(sound, words)), name.security)
            for name in self._names
            if name.security.status != "delisted" and asked
            for words in ([name.security.symbol.casefold()], name.words[:length])
        ]
        matches = process.extract(
            asked, [s for s, _ in spellings], scorer=fuzz.ratio, score_cutoff=70, limit=30
        )
        ranked = sorted(
            matches, key=lambda m: (m[1], _prominence(spellings[m[2]][1])), reverse=True
        )
        return tuple(dict.fromkeys(spellings[position][1] for _, _, position in ranked))[:3]


def _readings(asked: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """As it is, without a postposition, and with two of its words run together."""
    bare = (*asked[:-1], *map(without_postposition, asked[-1:]))
    forms = list(dict.fromkeys((asked, tuple(word for word in bare if word not in _LEGAL))))
    yield from forms
    for words in forms:
        for at in range(min(len(words), 8) - 1):
            yield (*words[:at], words[at] + words[at + 1], *words[at + 2 :])
