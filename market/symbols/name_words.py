"""The words of a name, and the names that a security goes by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

import regex
from rapidfuzz.distance import OSA

from config.files import read_toml
from market.symbols.spelling import sound
from market.values import Security

ALIASES = read_toml("aliases.toml")
LEGAL, _ORDINARY, GENERIC = (
    frozenset(ALIASES[k].split()) for k in ("legal", "ordinary", "generic")
)
NATION = {"nepal", "national"}
_LONG_ENDINGS = "madhye|bhanda|sanga|dekhi|मध्ये|भन्दा|स[ँं]ग|देखि|बाट|बारे|बीच|भित्र|सम्म|सहित"
_POSTPOSITION = regex.compile(rf"(?<=\w{{3}})(?:k[oa]|ma|le|lai|क[ोाीै]|मा|ले|लाई|{_LONG_ENDINGS})$")
_LONG_POSTPOSITION = regex.compile(rf"(?<=\w{{3}})(?:{_LONG_ENDINGS})$")


@dataclass(frozen=True)
class Name:
    """One of the names that a security goes by."""

    words: tuple[str, ...]
    security: Security


def words_of(name: str) -> tuple[str, ...]:
    words = regex.findall(r"\w+", regex.sub(r"['’\u200c\u200d]", "", name.casefold()))
    return tuple(word for word in words if not _is_legal(word))


def _is_legal(word: str) -> bool:
    return word in LEGAL or any(OSA.distance(word, long) == 1 for long in ("limited", "company"))


@lru_cache(maxsize=20_000)
def without_postposition(word: str) -> str:
    return _POSTPOSITION.sub("", word)


def without_long_postposition(word: str) -> str:
    """Removes an ending such as मध्ये, which would make माईमध्ये sound like Madhya."""
    return _LONG_POSTPOSITION.sub("", word)


def is_ordinary(word: str) -> bool:
    """Whether a word of a symbol or name, typed alone, more likely means something else."""
    return word.casefold() in _ORDINARY or word.casefold() in GENERIC


def names_of(security: Security, shares: Sequence[Name]) -> Iterator[tuple[str, ...]]:
    words = words_of(security.name)
    yield from map(words_of, ALIASES["nicknames"].get(security.symbol, ()))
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
    telling = 2 if NATION.intersection(one[:1]) else 1
    return [*map(sound, one[:telling])] == [*map(sound, other[:telling])]
