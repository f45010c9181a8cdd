"""Time. Everything that needs it takes a `Clock`, so that tests can set it."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import TypeAlias
from zoneinfo import ZoneInfo

NEPAL = ZoneInfo("Asia/Kathmandu")

Clock: TypeAlias = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


def nepal_day(moment: datetime) -> date:
    return moment.astimezone(NEPAL).date()
