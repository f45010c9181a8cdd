"""What a typed name may turn out to be, other than one security."""

from dataclasses import dataclass

from market.values import Security

MAX_CANDIDATES = 10


@dataclass(frozen=True)
class Ambiguous:
    """Several fit, and the user must choose."""

    candidates: tuple[Security, ...]


@dataclass(frozen=True)
class Unknown:
    """None fits."""

    nearest: tuple[Security, ...]


@dataclass(frozen=True)
class Stray(Unknown):
    """One security, which is all of `nearest`, beside words that are no part of its name."""

    words: str


@dataclass(frozen=True)
class Foreign:
    """A company or market abroad."""


def all_of(found: Security | Ambiguous) -> tuple[Security, ...]:
    return found.candidates if isinstance(found, Ambiguous) else (found,)


def either(one: Security | Ambiguous, other: Security | Ambiguous) -> Security | Ambiguous:
    both = dict.fromkeys((*all_of(one), *all_of(other)))
    return Ambiguous(tuple(both)[:MAX_CANDIDATES]) if len(both) > 1 else one
