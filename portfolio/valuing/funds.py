"""Open-ended funds, whose units are sold at the day's NAV and not at par."""

from collections.abc import Iterable

from market.funds.symbols import KNOWN_NAMES, RENAMED
from portfolio.entries import FUND_UNITS, REINVESTED, Entry

OPEN_ENDED = frozenset([*KNOWN_NAMES, *RENAMED])


def is_open_ended(symbol: str, entries: Iterable[Entry], *, listed: bool) -> bool:
    """One that we know of, or an unlisted security that the history credits as a fund."""
    return symbol in OPEN_ENDED or (
        not listed and any(entry.reference in (FUND_UNITS, REINVESTED) for entry in entries)
    )
