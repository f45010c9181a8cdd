"""Finds the security that a symbol or a company's name means."""

from collections.abc import Iterable
from dataclasses import dataclass

import regex
from rapidfuzz import fuzz, process

from config.files import read_toml
from market.figures import Security

MAX_CANDIDATES = 8
_LEGAL_WORDS = frozenset(["limited", "ltd", "company", "co", "the", "and"])


@dataclass(frozen=True)
class Ambiguous:
    candidates: tuple[Security, ...]


@dataclass(frozen=True)
class Unknown:
    nearest: tuple[Security, ...]


@dataclass(frozen=True)
class Foreign:
    """A company or market abroad."""


def _words(name: str) -> tuple[str, ...]:
    words = regex.findall(r"\w+", name.casefold().replace("'", ""))
    return tuple(word for word in words if word not in _LEGAL_WORDS)


def _prominence(security: Security) -> tuple[bool, bool]:
    """A name means the company's shares, even merged ones, before its debentures and funds."""
    return security.instrument in ("equity", None), security.status != "delisted"


class Names:
    def __init__(self, securities: Iterable[Security]) -> None:
        aliases = read_toml("aliases.toml")
        self._foreign = {_words(name) for name in aliases["foreign"]}
        self._by_symbol = {security.symbol: security for security in securities}
        self._named = [
            (_words(name), security)
            for security in self._by_symbol.values()
            for name in (security.name, *aliases["nicknames"].get(security.symbol, ()))
        ]

    def find(self, text: str) -> Security | Ambiguous | Unknown | Foreign:
        if security := self._by_symbol.get(text.strip().removeprefix("$").upper()):
            return security
        asked = _words(text)
        if asked in self._foreign:
            return Foreign()
        if not asked:
            return Unknown(())
        fitting = [(name, s) for name, s in self._named if set(asked) <= set(name)]
        if not fitting:
            return Unknown(self._nearest(" ".join(asked)))
        exact = [(name, s) for name, s in fitting if name == asked and s.status != "delisted"]
        candidates = {security.symbol: security for _, security in exact or fitting}.values()
        best = max(map(_prominence, candidates))
        found = tuple(security for security in candidates if _prominence(security) == best)
        return found[0] if len(found) == 1 else Ambiguous(found[:MAX_CANDIDATES])

    def _nearest(self, asked: str) -> tuple[Security, ...]:
        length = len(asked.split())
        spellings = [
            (spelling, security)
            for name, security in self._named
            if security.status != "delisted"
            for spelling in (security.symbol.casefold(), " ".join(name[:length]))
        ]
        texts = [spelling for spelling, _ in spellings]
        matches = process.extract(asked, texts, scorer=fuzz.ratio, score_cutoff=70, limit=30)
        ranked = sorted(
            matches, key=lambda m: (m[1], _prominence(spellings[m[2]][1])), reverse=True
        )
        return tuple(dict.fromkeys(spellings[position][1] for _, _, position in ranked))[:3]
