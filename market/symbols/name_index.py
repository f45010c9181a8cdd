"""Searches the securities' names by their words, exactly or allowing for slips."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from market.symbols.matches import (
    MAX_CANDIDATES,
    Ambiguous,
)
from market.symbols.name_words import (
    LEGAL,
    Name,
    names_of,
    without_long_postposition,
    without_postposition,
    words_of,
)
from market.symbols.spelling import is_devanagari, sound
from market.symbols.vocabulary import Likenesses, Vocabulary, synonyms_of
from market.values import Security


def _prominence(security: Security) -> tuple[bool, bool]:
    """Ranks a company's shares, even merged ones, before its debentures and funds."""
    return security.instrument in ("equity", None), security.status != "delisted"


def is_a_share(security: Security) -> bool:
    return _prominence(security)[0]


class NameIndex:
    """Every name and nickname of the listed securities, indexed by its words."""

    def __init__(self, securities: Iterable[Security]) -> None:
        self.by_symbol = {security.symbol: security for security in securities}
        shares = [
            Name(words_of(security.name), security)
            for security in self.by_symbol.values()
            if security.instrument == "equity" and security.status != "delisted"
        ]
        self.names_by_symbol = {
            symbol: [Name(words, security) for words in names_of(security, shares)]
            for symbol, security in self.by_symbol.items()
        }
        self.names = [name for names in self.names_by_symbol.values() for name in names]
        self.having: defaultdict[str, set[Name]] = defaultdict(set)
        for name in self.names:
            for word in (*name.words, *map("".join, pairwise(name.words))):
                for same in synonyms_of(word):
                    self.having[same].add(name)
        self.words = Vocabulary(self.having, {w for name in self.names for w in name.words})

    def search(self, asked: tuple[str, ...], *, loosely: bool) -> Security | Ambiguous | None:
        """The best of the names that have every word asked for. `loosely` takes like words too."""
        for words in _readings(tuple(map(without_long_postposition, asked))):
            matches = [self.words.alike(w) if loosely else self.words.same(w) for w in words]
            having = [{name for word in match for name in self.having[word]} for match in matches]
            if having and (names := set.intersection(*having)):
                return self._best(names, words, matches, loosely=loosely)
        return None

    def _best(
        self,
        names: set[Name],
        asked: Sequence[str],
        matches: list[Likenesses],
        *,
        loosely: bool,
    ) -> Security | Ambiguous:
        def likeness(name: Name) -> float:
            return min(
                max(s for word, s in match.items() if name in self.having[word])
                for match in matches
            )

        def is_current(name: Name) -> bool:
            """A merged bank's debenture still trades, but the bank's name means its shares."""
            its_issuer = (n for n in names if n.words == name.words[: len(n.words)])
            return name.security.status != "delisted" and (
                _prominence(name.security)[0]
                or not any(_prominence(issuer.security)[0] for issuer in its_issuer)
            )

        def is_whole(name: Name) -> bool:
            heard = {word for match in matches for word in match}
            one_of_a_series = name.words[-1:] == ("debenture",)
            return (
                len(name.words) == len(asked)
                and heard.issuperset(name.words)
                and is_current(name)
                and not one_of_a_series
            )

        def is_begun(name: Name) -> bool:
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
                asked[0].upper(), [*self.by_symbol], scorer=OSA.distance, score_cutoff=1
            )
            securities |= {self.by_symbol[symbol] for symbol, _, _ in typo_of}
        top = max(map(_prominence, securities))
        found = sorted(
            (s for s in securities if _prominence(s) == top),
            key=lambda s: (s.status != "active", s.nepse_id or 0),
        )
        if len(found) == len(asked) == 1 and found[0].symbol.casefold() not in matches[0]:
            # People still hold companies that are gone, and one word cannot tell them apart.
            namesakes = {n.security for n in names if n.words[0] in matches[0]} & securities
            found += sorted(filter(is_a_share, namesakes - {*found}), key=lambda s: s.symbol)
        return found[0] if len(found) == 1 else Ambiguous(tuple(found[:MAX_CANDIDATES]))

    def nearest(self, asked: str) -> tuple[Security, ...]:
        """Up to three securities to suggest when none was found."""
        length = len(asked.split())
        spellings = [
            (" ".join(map(sound, words)), name.security)
            for name in self.names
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
    """The text as typed, without a postposition, and with two of its words joined."""
    bare = (*asked[:-1], *map(without_postposition, asked[-1:]))
    forms = list(dict.fromkeys((asked, tuple(word for word in bare if word not in LEGAL))))
    yield from forms
    for words in forms:
        for at in range(min(len(words), 8) - 1):
            yield (*words[:at], words[at] + words[at + 1], *words[at + 2 :])
