"""The symbols of open-ended funds, some of which have changed."""

from collections.abc import Iterable, Mapping

from config.files import read_toml
from market.symbols.spelling import sound

KNOWN_NAMES: Mapping[str, str] = read_toml("open_ended_funds.toml")["names"]
RENAMED: Mapping[str, str] = read_toml("open_ended_funds.toml")["renamed"]

_LEAST_WORDS = 2
_SAYS_NOTHING = frozenset(["fund", "scheme", "yojana", "mutual", "the"])


def current_symbol(symbol: str) -> str:
    return RENAMED.get(symbol, symbol)


def with_old_symbols(symbols: Iterable[str]) -> list[str]:
    current = set(map(current_symbol, symbols))
    return [*current, *(old for old, new in RENAMED.items() if new in current)]


def open_ended_named(text: str, names: Mapping[str, str]) -> str | None:
    """The current symbol of the one fund that has this symbol, or all the words of this name.

    The words of a sponsor's name alone, such as "NIC Asia", mean the bank and not its fund.
    """
    if (symbol := current_symbol(text.strip().upper())) in names:
        return symbol
    wanted = _sounds(text)
    if len(wanted) < _LEAST_WORDS:
        return None
    found = [
        symbol
        for symbol, name in names.items()
        if set(wanted) <= set(own := _sounds(name))
        and (len(own) <= _LEAST_WORDS or not set(wanted) <= set(own[:_LEAST_WORDS]))
    ]
    return found[0] if len(found) == 1 else None


def _sounds(name: str) -> list[str]:
    words = (word for word in name.casefold().split() if word not in _SAYS_NOTHING)
    return [sound(word) or word for word in words if word != "-"]
