"""Telling which issue a name means, and which security an IPO became."""

import hashlib
import re
from collections.abc import Mapping
from decimal import Decimal

from market.board import Board

USUAL_PRICE = Decimal(100)
USUAL_UNITS = 10
"""The lot in which an oversubscribed issue is shared out."""
OPENING_TIMES_PAR = 3
"""A first trade is reported to be allowed from par to this many times par."""
RESULTS_PAGE = "https://iporesult.cdsc.com.np"

_LEAST_WORDS = 2
_NOT_OF_THE_NAME = frozenset(["limited", "ltd", "company", "co", "the", "ipo"])
_MARKS = re.compile(r"[\s.,()&/'-]+")


def name_words(company: str) -> list[str]:
    return [w for w in _MARKS.split(company.casefold()) if w and w not in _NOT_OF_THE_NAME]


def issue_key(company: str) -> str:
    """Short enough for a button, and the same for "Hydro Power Ltd." and "Hydropower Limited".

    An IPO's rounds share it, since whoever applies in a quota cannot apply again.
    """
    return hashlib.sha256("".join(name_words(company)).encode()).hexdigest()[:10]


def is_named(asked: str, company: str, symbol: str | None = None) -> bool:
    """Whether it is the symbol, or each of its words begins a word of the name."""
    wanted, words = name_words(asked), name_words(company)
    if asked.upper() == symbol or (wanted and "".join(wanted) == "".join(words)):
        return True
    return bool(wanted) and all(any(word.startswith(part) for word in words) for part in wanted)


def only_listing_named(board: Board, typed: str) -> str | None:
    """For a name that a user shortened. One word would fit too many companies."""
    if len(name_words(typed)) < _LEAST_WORDS:
        return None
    found = [one.symbol for one in [*board.securities.values()] if is_named(typed, one.name)]
    return found[0] if len(found) == 1 else None


def listings(board: Board, announced: Mapping[str, str]) -> dict[str, str]:
    """The symbol on the exchange, by issue key. `announced` has those that the issue lists give.

    A new listing can trade before the exchange's list names it.
    """
    on_board = {k: s for k, s in announced.items() if s in board.securities or s in board.quotes}
    # Longest first, so that the ordinary share wins over a promoter share of the same name.
    securities = sorted(board.securities.values(), key=lambda one: -len(one.symbol))
    return on_board | {issue_key(security.name): security.symbol for security in securities}
