"""Companies' financial reports in the store, and which of them is the latest."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, fields
from datetime import date, timedelta

from sqlalchemy import select

from market.sambat import fiscal_year_of, to_sambat
from market.values import Profile, Report
from store.database import Database, Transaction
from store.tables import company_reports, profiles
from store.upsert import upsert

ANNUAL = 5
"""The `quarter` of an annual report. It is audited, and so comes after the fourth."""

_QUARTERS = ("first", "second", "third", "fourth")
_NAME = re.compile(r"(\d{4})/\d\d(?: Q([1-4]))?")
_FILED_WITHIN = timedelta(days=45)
"""A quarter's report is due in 30 days, and the sources take a while to show it."""
_REPORTS = select(company_reports.c.symbol, *(company_reports.c[f.name] for f in fields(Report)))


def quarter_named(name: str | None) -> int:
    """From the exchange's name for it, such as "Third Quarter". An annual report has none."""
    words = (name or "").casefold()
    return next((n for n, word in enumerate(_QUARTERS, start=1) if word in words), ANNUAL)


def period_of(report: Report) -> tuple[int, int]:
    return report.year, report.quarter


def name_of(report: Report) -> str:
    """Such as "2082/83 Q3", or "2081/82" for an annual report."""
    year = f"{report.year}/{(report.year + 1) % 100:02}"
    return year if report.quarter == ANNUAL else f"{year} Q{report.quarter}"


def is_overdue(latest: Report, today: date) -> bool:
    """Whether the report of a later quarter should be out by now."""
    day = today - _FILED_WITHIN
    running_quarter = (to_sambat(day)[1] - 4) % 12 // 3  # from 0, which begins with Shrawan
    return 4 * latest.year + min(latest.quarter, 4) < 4 * fiscal_year_of(day) + running_quarter


def distinct(filed: Iterable[Report]) -> tuple[Report, ...]:
    """The last filed for each period, oldest first. Those with only placeholders are left out."""
    filled = (report for report in filed if report.eps or report.book_value)
    in_order = sorted(filled, key=lambda report: (period_of(report), report.filed_on or date.min))
    return tuple({period_of(report): report for report in in_order}.values())


def with_profile(stored: Iterable[Report], profile: Profile) -> tuple[Report, ...]:
    """Adds the one report that a profile names, for a feed or a store that has no others."""
    by_period = {period_of(report): report for report in stored}
    if period := _period_named(profile.report):
        by_period.setdefault(period, Report(*period, profile.eps, profile.book_value))
    return distinct(by_period.values())


def _period_named(name: str | None) -> tuple[int, int] | None:
    named = _NAME.fullmatch(name or "")
    return (int(named[1]), int(named[2] or ANNUAL)) if named else None


async def read(
    database: Database, symbols: Collection[str], since_year: int = 0
) -> dict[str, list[Report]]:
    """Oldest first. A company that has none gives an empty list."""
    column = company_reports.c
    query = _REPORTS.where(column.symbol.in_(symbols), column.year >= since_year)
    found: dict[str, list[Report]] = defaultdict(list)
    for symbol, *values in await database.rows(query.order_by(column.year, column.quarter)):
        found[symbol].append(Report(*values))
    return found


async def save(tx: Transaction, filed: Mapping[str, tuple[Report, ...]]) -> int:
    """Takes each company's `distinct` reports, and counts those that were new or different.

    A stored report gives way only to one filed no earlier, since a source may lag. Each profile
    then gets the figures of its company's latest report, so that all cards agree.
    """
    column = company_reports.c
    stored: dict[str, list[Report]] = defaultdict(list)
    for symbol, *values in await tx.execute(_REPORTS.where(column.symbol.in_(filed))):
        stored[symbol].append(Report(*values))
    named = select(profiles.c.symbol, profiles.c.report).where(profiles.c.symbol.in_(filed))
    shown = {row.symbol: _period_named(row.report) for row in await tx.execute(named)}
    rows, figures = [], []
    for symbol, reports in filed.items():
        known = set(stored[symbol])
        merged = distinct([*stored[symbol], *reports])
        rows += [{"symbol": symbol} | asdict(report) for report in merged if report not in known]
        if merged and period_of(latest := merged[-1]) >= (shown.get(symbol) or (0, 0)):
            figures.append(
                {"symbol": symbol, "report": name_of(latest)}
                | {"eps": latest.eps, "book_value": latest.book_value}
            )
    await upsert(tx, profiles, figures)
    await upsert(tx, company_reports, rows)
    return len(rows)
