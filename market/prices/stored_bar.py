"""A day's trading in the form that the database holds, which is far quicker to handle in bulk."""

from datetime import date
from typing import NamedTuple, Self

from market.values import Bar
from store.columns import from_ten_thousandths, ten_thousandths


class StoredBar(NamedTuple):
    """A `Bar` whose day is ISO text, and whose decimals are whole numbers of ten-thousandths."""

    day: str
    close: int
    previous_close: int | None
    change_percent: int | None
    open: int | None
    high: int | None
    low: int | None
    turnover: int | None
    volume: int | None

    @classmethod
    def of(cls, bar: Bar) -> Self:
        return cls._make((bar.day.isoformat(), *map(ten_thousandths, bar[1:-1]), bar.volume))

    def bar(self) -> Bar:
        decimals = map(from_ten_thousandths, self[1:-1])
        return Bar._make((date.fromisoformat(self.day), *decimals, self.volume))
