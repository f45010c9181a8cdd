"""A debenture's coupon and maturity. No source lists them, so they are read from its name."""

import re
from decimal import Decimal

from market.values import Security

_COUPON = re.compile(r"(?<![\d.])(\d{1,2}(?:\.\d{1,4})?) ?%")
_YEAR_IN_A_NAME = re.compile(r"(?<!\d)(20[6-9]\d|21[0-2]\d)(?:/(\d\d))?(?!\d)")
_YEAR_IN_A_SYMBOL = re.compile(r"[A-Z](?:20)?([7-9]\d)(?:/(\d\d))?[A-Z]{0,2}$")


def coupon_percent(name: str) -> Decimal | None:
    """The yearly interest, in percent of par."""
    found = _COUPON.search(name)
    return Decimal(found[1]) if found else None


def maturity_year(security: Security) -> str | None:
    """In Bikram Sambat: a year such as 2087, or a fiscal year such as 2087/88."""
    if found := _YEAR_IN_A_NAME.search(security.name):
        return found[0]
    if found := _YEAR_IN_A_SYMBOL.search(security.symbol):
        return "/".join(filter(None, (f"20{found[1]}", found[2])))
    return None
