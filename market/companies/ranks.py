"""Where a company stands in its sector, among those that have reported for the same months."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from market.companies import ratios
from market.values import Report


class Ranks(NamedTuple):
    """Places from 1, which is the highest figure. Equal figures share a place."""

    companies: int
    eps: int | None
    roe: int | None
    profit: int | None


def ranks(own: Report, others: Mapping[str, Sequence[Report]]) -> Ranks | None:
    """`others` has the reports of the sector's other companies. None if none can be compared."""
    same = (ratios.of_the_same_months(filed, own.year, own.quarter) for filed in others.values())
    rivals = [report for report in same if report]

    def place(figure: Callable[[Report], Decimal | None]) -> int | None:
        mine, theirs = figure(own), [f for f in map(figure, rivals) if f is not None]
        return 1 + sum(other > mine for other in theirs) if mine is not None and theirs else None

    if not rivals:
        return None
    return Ranks(
        companies=len(rivals) + 1,
        eps=place(lambda report: report.eps),
        roe=place(ratios.return_on_equity),
        profit=place(lambda report: report.profit),
    )
