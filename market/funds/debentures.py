"""A debenture's coupon and maturity. No source lists them, so they are read from its name."""

import re
from datetime import date
from decimal import Decimal

from sqlalchemy import select

from market.sambat import fiscal_year_of, to_sambat
from market.values import Security
from store.database import Database
from store.tables import issue_terms

_COUPON = re.compile(r"(?<![\d.])(\d{1,2}(?:\.\d{1,4})?) ?%")
_YEAR_IN_A_NAME = re.compile(r"(?<!\d)(20[6-9]\d|21[0-2]\d)(?:/(\d\d))?(?!\d)")
_YEAR_IN_A_SYMBOL = re.compile(r"[A-Z](?:20)?([7-9]\d)(?:/?([7-9]\d))?[A-Z]{0,2}$")


async def name_at_issue(database: Database, symbol: str) -> str | None:
    """From the list of debenture issues, which often has the coupon that NEPSE's name lacks."""
    column = issue_terms.c
    query = select(column.company).where(column.symbol == symbol, column.kind == "debenture")
    names = (row.company for row in await database.rows(query.order_by(column.number.desc())))
    return next((name for name in names if "preference" not in name.casefold()), None)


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


def has_passed(maturity: str, today: date) -> bool:
    """Whether all of a year that `maturity_year` gave is over."""
    year, _, second_half = maturity.partition("/")
    return (fiscal_year_of(today) if second_half else to_sambat(today)[0]) > int(year)
