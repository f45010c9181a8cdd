"""Allotted shares that are not in the portfolio yet, because the company has not listed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel

from market import facts
from messaging.words import Words
from portfolio import ipo_applications
from portfolio.ipo_applications import Application
from tools.accounts import account_names, accounts_meant
from tools.context import Personal

_SHOWN = 3


class Allotment(BaseModel):
    """One company's allotted units, over the accounts that were asked about."""

    company: str
    units: Annotated[int, facts.units("quantity")]
    paid: Annotated[Decimal, facts.money("invested")]


async def awaiting_listing(context: Personal, account: str | None) -> list[Allotment]:
    """Of the named account or accounts, or else of all. The oldest comes first."""
    async with context.database.read() as connection:
        applications = await ipo_applications.read(connection, context.user)
    allotted = [one for one in applications if one.stage == "allotted"]
    if allotted and account:
        names = accounts_meant(account, await account_names(context))
        allotted = [one for one in allotted if one.account in names]
    by_issue: defaultdict[str, list[Application]] = defaultdict(list)
    for one in allotted:
        by_issue[one.issue].append(one)
    return [
        Allotment(
            company=same[0].company,
            units=sum(one.units for one in same),
            paid=sum((one.amount for one in same), Decimal(0)),
        )
        for same in by_issue.values()
    ]


def allotment_lines(words: Words, allotments: Sequence[Allotment]) -> Iterator[str]:
    if allotments:
        yield words("ipos.not_counted_yet")
        yield from (words("ipos.allotment", **dict(one)) for one in allotments[:_SHOWN])
    if more := len(allotments[_SHOWN:]):
        yield words("common.and_more", count=more)
