"""What a typed name may turn out to be, other than one security."""

from dataclasses import dataclass

from market.values import Security

MAX_CANDIDATES = 10


@dataclass(frozen=True)
class Ambiguous:
    """Several securities fit the name, and the user must choose."""

    candidates: tuple[Security, ...]


@dataclass(frozen=True)
class Unknown:
    """No security fits the name."""

    nearest: tuple[Security, ...]


@dataclass(frozen=True)
class Stray(Unknown):
    """The text names one security, given in `nearest`, but also has unrelated words."""

    words: str


@dataclass(frozen=True)
class Foreign:
    """A company or market abroad."""


def all_of(found: Security | Ambiguous) -> tuple[Security, ...]:
    return found.candidates if isinstance(found, Ambiguous) else (found,)


def either(one: Security | Ambiguous, other: Security | Ambiguous) -> Security | Ambiguous:
    both = dict.fromkeys((*all_of(one), *all_of(other)))
    return Ambiguous(tuple(both)[:MAX_CANDIDATES]) if len(both) > 1 else one
