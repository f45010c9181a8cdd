"""Says where each name in a command begins and ends. `Names.find` says what it means."""

import regex

from agent.parsing.command_values import LATIN_DIGITS
from market.board import Board
from market.symbols.indices import index_named
from market.symbols.names import Names, Unknown
from market.values import Security

_BETWEEN_NAMES = regex.compile(r"(?i)(?<!\d),|,(?!\d)|\b(?:vs|versus)\b\.?")
_AND = {"AND", "&", "RA", "र"}
_LONGEST_NAME = 8
_MOST_NUMBERS = 8


def split_names(text: str, board: Board) -> list[str]:
    """Splits at commas and "vs", and at spaces between symbols unless those make one name."""
    names = [name for part in _BETWEEN_NAMES.split(text) for name in _names_in(part, board)]
    return list({name.upper(): name for name in names}.values())


def _names_in(text: str, board: Board) -> list[str]:
    whole, listed = " ".join(text.split()), board.securities
    words = [word for word in text.upper().split() if word not in _AND]
    symbols = [word for word in words if word in listed or word == "NEPSE"]
    if len(symbols) < 2 or len(words) > len(symbols) + 1:
        return [whole] if whole else []
    # "Sanima GIC" is the name of the company that GIC merged into.
    gone = any(listed[word].status == "delisted" for word in words if word in listed)
    may_be_one = gone or words != symbols
    return [whole] if may_be_one and isinstance(board.names.find(whole), Security) else words


def shorten_numbered_names(text: str, names: Names) -> str:
    """Puts NBF2 for "Nabil Balanced Fund 2", whose number would be read as a price or a year."""
    words, numbers = list[str](), 0
    for word in names.with_symbols(text).split():
        words.append(word)
        if not word[0].isdigit() or (numbers := numbers + 1) > _MOST_NUMBERS:
            continue
        for count in range(min(len(words), _LONGEST_NAME), 2, -1):
            if security := names.numbered([w.translate(LATIN_DIGITS) for w in words[-count:]]):
                words[-count:] = [security.symbol]
                break
    return " ".join(words)


def is_a_name(text: str, names: Names) -> bool:
    return index_named(text) is not None or not isinstance(names.find(text), Unknown)
