"""A made-up market. Each price depends only on the symbol and the day, so it is always the same."""

import asyncio
import math
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from random import Random

from config.clock import Clock, nepal_day
from config.files import read_toml
from config.settings import Settings
from market.calendar import Calendar
from market.feeds import demo_files, demo_funds, demo_notices
from market.feeds.demo_reports import with_reports
from market.feeds.protocol import Feed
from market.rules import Rules
from market.symbols.indices import INDICES, Index
from market.values import (
    Bar,
    Depth,
    Disclosure,
    Profile,
    Quote,
    Security,
    Session,
    percent_change,
    two_places,
)
from messaging.heavy_work import one_at_a_time

_WAVES = ((610, 0.18), (150, 0.07), (37, 0.03), (9, 0.01))  # length in days, and height
_BARS_BETWEEN_PAUSES = 4
_CHEAP = 20
"""A fund's units cost less, and move by paisa."""


class DemoFeed:
    """The feed of made-up figures, for the demo mode."""

    def __init__(self, rules: Rules, clock: Clock) -> None:
        self._calendar = Calendar(rules, {})
        self._clock = clock

    async def session(self) -> Session:
        now = self._clock()
        state = self._calendar.scheduled_state(now)
        closed_at = self._calendar.closes_at(self._calendar.latest_session(now))
        return Session(state, now if state == "open" else closed_at)

    async def prices(self, session: Session) -> list[tuple[Security, Quote]]:
        return [(s, self._quote(s.symbol, session)) for s in await self.securities()]

    async def indices(self, session: Session) -> list[Quote]:
        return [self._quote(index.symbol, session) for index in INDICES.values()]

    async def securities(self) -> list[Security]:
        companies = [
            Security(symbol, name, sector=sector, instrument="equity", status="active")
            for symbol, (name, sector) in read_toml("demo.toml")["companies"].items()
        ]
        return [*companies, *demo_funds.LISTED.values()]

    async def holidays(self, year: int) -> dict[date, str]:
        return {}

    async def company(self, security: Security) -> tuple[Profile, Quote | None]:
        if security.symbol in demo_funds.LISTED:
            return Profile(), None
        chance = Random(f"{security.symbol} company")
        shares = chance.randrange(10, 300) * 1_000_000
        profile = Profile(
            listed_shares=shares,
            paid_up_capital=Decimal(shares * 100),
            eps=Decimal(chance.randrange(800, 4000)) / 100,
            book_value=Decimal(chance.randrange(110, 260)),
        )
        return with_reports(profile, security.symbol, nepal_day(self._clock())), None

    async def depth(self, security: Security) -> Depth | None:
        return None

    async def disclosures(self) -> list[Disclosure]:
        return demo_notices.disclosures(nepal_day(self._clock()))

    async def attachment(self, path: str) -> bytes:
        return demo_files.notice()

    async def closes(self, day: date) -> dict[str, Bar]:
        return {s.symbol: self._bar(s.symbol, day) for s in await self.securities()}

    async def history(self, of: Security | Index) -> list[Bar]:
        last = self._calendar.session_before_latest(self._clock())
        bars = []
        async with one_at_a_time("prices"):
            for day in self._calendar.trading_days(last - timedelta(days=800), last):
                bars.append(self._bar(of.symbol, day))
                if len(bars) % _BARS_BETWEEN_PAUSES == 0:
                    await asyncio.sleep(0)
        return bars

    async def close(self) -> None:
        """There is no connection to close."""

    def _quote(self, symbol: str, session: Session) -> Quote:
        bar = self._bar(symbol, self._calendar.latest_session(session.as_of))
        year = [bar.close, *(_price(symbol, bar.day - timedelta(weeks=n)) for n in range(1, 52, 3))]
        live_at = session.as_of if session.state == "open" else None
        return Quote(symbol, bar, "demo", live_at, None, min(year), max(year))

    def _bar(self, symbol: str, day: date) -> Bar:
        close = _price(symbol, day)
        previous = _price(symbol, self._calendar.previous_trading_day(day))
        chance = Random(f"{symbol} {day} range")
        steps_in_a_rupee = 1000 if close < _CHEAP else 10
        high = two_places(max(close, previous) + Decimal(chance.randrange(40)) / steps_in_a_rupee)
        low = two_places(min(close, previous) - Decimal(chance.randrange(40)) / steps_in_a_rupee)
        volume = chance.randrange(2_000, 90_000)
        change = percent_change(previous, close)
        return Bar(day, close, previous, change, previous, high, low, close * volume, volume)


@cache
def _level_and_phases(symbol: str) -> tuple[float, tuple[float, ...]]:
    character = Random(symbol)
    level = character.uniform(1500, 3000) if symbol.startswith("^") else character.uniform(200, 900)
    return level, tuple(character.random() for _ in _WAVES)


@lru_cache(maxsize=8)  # a day's close is asked for again as the next day's previous one
def _price(symbol: str, day: date) -> Decimal:
    if symbol in demo_funds.LISTED:
        return demo_funds.price(symbol, day)
    level, phases = _level_and_phases(symbol)
    swing = sum(
        height * math.sin(math.tau * (day.toordinal() / length + phase))
        for (length, height), phase in zip(_WAVES, phases, strict=True)
    )
    return Decimal(f"{level * math.exp(swing + Random(f'{symbol} {day}').gauss(0, 0.006)):.1f}")


def open_feed(_settings: Settings, rules: Rules, clock: Clock) -> Feed:
    return DemoFeed(rules, clock)
