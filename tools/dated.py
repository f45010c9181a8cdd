"""Every market figure says when it is from, where from, and whether it is stale."""

import datetime as dt
from collections.abc import Sequence

from pydantic import Field, computed_field

from config.clock import NEPAL
from market.board import Stamp
from messaging.words import Phrase, Words
from tools.results import Result


class Dated(Result):
    """A result whose market figures share one date and source."""

    stamp: Stamp = Field(exclude=True)

    @computed_field
    def date(self) -> dt.date:
        return self.stamp.day

    @computed_field
    def as_of(self) -> str:
        live_at = self.stamp.live_at
        return f"{live_at.astimezone(NEPAL):%H:%M}, during trading" if live_at else "close"

    @computed_field
    def source(self) -> str:
        return Words()(f"sources.{self.stamp.source}")

    @computed_field
    def stale(self) -> bool:
        return self.stamp.stale

    @computed_field
    def age(self) -> str:
        return _age(Words(), self.stamp.age)

    def stamps(self) -> Sequence[Stamp]:
        return (self.stamp,)


def footer(words: Words, stamps: Sequence[Stamp], *, of_index: bool = False) -> tuple[str, ...]:
    """One line for all the figures in a reply, or none if it has no figures."""
    if not stamps:
        return ()
    first, last = min(stamp.day for stamp in stamps), max(stamp.day for stamp in stamps)
    live = [stamp.live_at for stamp in stamps if stamp.live_at]
    if first == last and not all(stamp.of_prices for stamp in stamps):
        when = words("market.as_of", day=last)
    elif first != last:
        when = words("market.between", first=first, last=last)
    elif live:
        time = f"{min(live).astimezone(NEPAL):%H:%M}"
        when = words("common.time", time=words("market.live_at", day=last, time=time))
    else:
        when = words("market.index_close_of" if of_index else "market.close_of", day=last)
    sources = [Phrase(f"sources.{source}") for source in sorted({s.source for s in stamps})]
    parts = [when, words.show(sources)]
    if stale := [stamp.age for stamp in stamps if stamp.stale]:
        key = "market.stale" if len(stale) == len(stamps) else "market.partly_stale"
        parts.append(words(key, age=_age(words, max(stale))))
    return (" · ".join(parts),)


def _age(words: Words, age: dt.timedelta) -> str:
    if age.days == 1:
        return words("units.one_day")
    if age.days > 1 or not age:
        return words("units.days", count=age.days)
    minutes = max(0, int(age.total_seconds() // 60))
    if minutes >= 120:
        return words("units.hours", count=minutes // 60)
    return words("units.minutes", count=minutes)
