"""Reads a screen from a message's terms: a sector, and bounds such as "P/E under 15"."""

from collections.abc import Sequence
from itertools import pairwise

from agent.everyday import technical
from agent.everyday.terms import Term, clauses
from market.symbols.indices import sector_named

_FIGURES = {
    "pe": "pe",
    "pb": "pb",
    "rsi": "rsi",
    "dividend_rate": "dividend",
    "dividend_yield": "yield",
    "rate": "price",
}
_IN_PERCENT = ("dividend", "yield")
_IN_A_BOUND = frozenset(
    "number above below percent rupees at which what any show units company of in and comma "  # noqa: SIM905
    "question today now filler screen_filler".split()
).union(_FIGURES)
_OF_THE_DAY = frozenset(["oversold", "overbought", "volume", "circuit", "moving_average"])
_NEEDS_A_BOUND = frozenset(["ratio", "dividend", "dividend_yield", "percent", "sector"])
_LONGEST_SECTOR = 3
_ALSO_PLAIN_WORDS = ("trading", "investment", "others")
"""Sectors whose names more often mean something else, as in "trading below 300"."""


def screen(terms: Sequence[Term]) -> str | None:
    """The arguments of /screen, or None if a part of the message would be dropped."""
    sectors, rest = _take_sectors(terms)
    said = {concept for term in rest for concept in term.concepts}
    if said & _OF_THE_DAY:
        conditions = None if said & _NEEDS_A_BOUND else technical.screen_condition(rest)
    else:
        is_about_many = sectors or said & {"units", "company", "which"}
        conditions = _bounds(rest) if is_about_many else None
    return " ".join([*sectors, conditions]) if conditions and not sectors[1:] else None


def _take_sectors(terms: Sequence[Term]) -> tuple[list[str], list[Term]]:
    sectors: list[str] = []
    rest: list[Term] = []
    at = 0
    while at < len(terms):
        length, sector = _sector_at_start(terms[at : at + _LONGEST_SECTOR])
        if sector:
            sectors.append(sector)
        else:
            rest.append(terms[at])
        at += length
    return sectors, rest


def _sector_at_start(terms: Sequence[Term]) -> tuple[int, str]:
    for length in range(len(terms), 0, -1):
        words = terms[:length]
        if all(term.text[0].isalpha() for term in words):
            sector = sector_named(" ".join(term.text for term in words))
            if sector and sector not in _ALSO_PLAIN_WORDS:
                return length, sector
    return 1, ""


def _bounds(terms: Sequence[Term]) -> str | None:
    """Every word must be one of a screen's, since any other may be a condition of its own."""
    if not all(term.concepts & _IN_A_BOUND for term in terms):
        return None
    for term, following in pairwise(terms):
        if "number" in term.concepts and following.concepts & {"units", "what"}:
            return None  # "100 shares" is no price, and the k of "1k" is also a word for "what"
    bounds = [_bound(clause) for clause in clauses(terms)]
    return None if None in bounds else " ".join(filter(None, bounds))


def _bound(terms: Sequence[Term]) -> str | None:
    """Such as pe<15. A number with no figure beside it is a price. Empty if it states none."""
    said = {concept for term in terms for concept in term.concepts}
    numbers = [term.value for term in terms if "number" in term.concepts]
    figures = [figure for concept, figure in _FIGURES.items() if concept in said]
    sign = {"above": ">", "below": "<", "": ""}[technical.direction(said)]
    if not (numbers or figures or sign):
        return ""
    figure, *more = figures or ["price"]
    if more or len(numbers) != 1 or not sign:
        return None
    # A dividend of "Rs 10" is not one of 10%, and "down over 5%" is no price.
    wrong_unit = "rupees" if figure in _IN_PERCENT else "percent"
    return None if wrong_unit in said else f"{figure}{sign}{numbers[0]}"
