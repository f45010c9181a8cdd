"""The demo market's funds and debenture. Each figure depends only on the symbol and the day."""

import math
from calendar import FRIDAY
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from market.funds.navs import Nav, OpenEndedFund
from market.funds.symbols import KNOWN_NAMES
from market.values import Security

_CLOSED_END = {
    "KEF": "Kumari Equity Fund",
    "LUK": "Laxmi Unnati Kosh",
    "PSF": "Prabhu Select Fund",
    "SEF": "Siddhartha Equity Fund",
}
_DEBENTURES = {"PBD88": "10% Prime Debenture 2088"}
_OPEN_ENDED = ("NIBLSF", "NMBSBFE", "SSIS")
_HISTORY_DAYS = 400

LISTED = {
    **{s: Security(s, n, None, None, "mutual_fund", "active") for s, n in _CLOSED_END.items()},
    **{s: Security(s, n, None, None, "debenture", "active") for s, n in _DEBENTURES.items()},
}


def price(symbol: str, day: date) -> Decimal:
    """Of one that is listed. A fund trades up to 14% below its NAV."""
    if symbol in _DEBENTURES:
        return Decimal(f"{1080 + 25 * _wave(symbol, day, 240):.1f}")
    discount = 0.07 + 0.07 * _wave(f"{symbol} discount", day, 170)
    return Decimal(f"{float(_nav(symbol, day)) * (1 - discount):.2f}")


def closed_end_navs(today: date) -> dict[str, list[Nav]]:
    friday = today - timedelta(days=(today.weekday() - FRIDAY - 1) % 7 + 1)
    return {symbol: [Nav(friday, _nav(symbol, friday))] for symbol in _CLOSED_END}


def open_ended_funds(today: date) -> dict[str, OpenEndedFund]:
    """With a NAV for each day of the last week, and for each Friday before."""
    days = [today - timedelta(days=n) for n in range(1, _HISTORY_DAYS)]
    days = days[:7] + [day for day in days[7:] if day.weekday() == FRIDAY]
    return {
        symbol: OpenEndedFund(KNOWN_NAMES[symbol], {day: _nav(symbol, day) for day in days})
        for symbol in _OPEN_ENDED
    }


def _nav(symbol: str, day: date) -> Decimal:
    return Decimal(f"{10.8 + 0.7 * _wave(symbol, day, 420) + 0.1 * _wave(symbol, day, 23):.2f}")


def _wave(seed: str, day: date, length: int) -> float:
    return math.sin(math.tau * (day.toordinal() / length + Random(f"{seed} {length}").random()))
