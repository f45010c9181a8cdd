"""How a watched security, index or condition is named, in commands and in replies."""

from decimal import Decimal

from market.board import Board
from market.symbols.indices import INDICES, Index
from market.values import Security
from messaging.words import Words
from portfolio.alerts.conditions import HOLDINGS, Kind
from tools.periods import name_of

_INDICES = {index.symbol: index for index in INDICES.values()}
ALL_HOLDINGS = Security(HOLDINGS, "holdings")
_NAMES_OF_HOLDINGS = frozenset(["holdings", "holding", "portfolio", "होल्डिङ", "पोर्टफोलियो"])
_AROUND_HOLDINGS = frozenset(
    ["any", "all", "of", "my", "mero", "mera", "kunai", "मेरो", "मेरा", "कुनै"]
)


def subject_of(symbol: str, board: Board) -> Security | Index:
    if symbol == HOLDINGS:
        return ALL_HOLDINGS
    return _INDICES.get(symbol) or board.securities.get(symbol) or Security(symbol, symbol)


def typed_name(of: Security | Index) -> str:
    return of.name if isinstance(of, Index) or of.symbol == HOLDINGS else of.symbol


def means_holdings(name: str) -> bool:
    said = set(name.casefold().split()) - _AROUND_HOLDINGS
    return len(said) == 1 and said <= _NAMES_OF_HOLDINGS


def shown_name(of: Security | Index, words: Words) -> str:
    return words("alerts.holdings") if of.symbol == HOLDINGS else name_of(of, words)


def describe(words: Words, kind: Kind, value: Decimal | None) -> str:
    return words(f"conditions.{kind}", value=words.exact(value))
