"""Checks the shape and age of the two files of funds' NAVs."""

from collections.abc import Awaitable, Callable
from datetime import date, timedelta

from bots.checkup.findings import Finding, ok, warning
from market.board import DAILY_NAV_LIFE
from market.datasets.download import OpenData
from market.datasets.reading import Tally
from market.funds import nav_files
from market.funds.loading import OPEN_ENDED_FILE
from market.funds.navs import WEEKLY_NAV_LIFE

_CLOSED_END_FILE = "nav.json"


def readings(
    source: OpenData, today: date
) -> list[tuple[str, Callable[[], Awaitable[Finding]], str]]:
    """Each file's name, its check, and the setting that gives its address."""

    async def closed_end() -> Finding:
        funds = nav_files.read_closed_end(await source.closed_end_navs(), today, Tally())
        days = [nav.day for navs in funds.values() for nav in navs]
        return _age(_CLOSED_END_FILE, days, today, WEEKLY_NAV_LIFE)

    async def open_ended() -> Finding:
        funds = nav_files.read_open_ended(await source.notices(OPEN_ENDED_FILE), today, Tally())
        days = [max(fund.navs) for fund in funds.values() if fund.navs]
        return _age(OPEN_ENDED_FILE, days, today, DAILY_NAV_LIFE)

    return [
        (_CLOSED_END_FILE, closed_end, "MITRA_NAVS_URL"),
        (OPEN_ENDED_FILE, open_ended, "MITRA_NOTICES_URL"),
    ]


def _age(name: str, days: list[date], today: date, life: timedelta) -> Finding:
    """`days` has the day of each fund's newest NAV."""
    if current := [day for day in days if today - day <= life]:
        return ok(f"{name} is readable. Funds with a recent NAV: {len(current)} of {len(days)}.")
    return warning(
        f"{name} has no NAV newer than {max(days)}." if days else f"{name} has no usable NAV.",
        "Wait for its publisher. Meanwhile answers show each NAV's date.",
    )
