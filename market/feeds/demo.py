"""A made-up market. Each price depends only on the symbol and the day, so it is always the same."""

import asyncio
import math
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise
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
_MOST_STEPS = 40
"""By which a day's high or low passes its open and close."""
_CHEAP = 20
"""A fund's units cost less, and move by paisa."""


class DemoFeed:
    """The feed of made-up figures, for the demo mode."""

    def __init__(self, rules: Rules, clock: Clock) -> None:
        self._calendar = Calendar(rules, {})
        self._clock = clock
        self._year_ranges: dict[str, tuple[date, Decimal, Decimal]] = {}

    async def session(self) -> Session:
        now = self._clock()
        state = self._calendar.scheduled_state(now)
        closed_at = self._calendar.closes_at(self._calendar.latest_session(now))
        return Session(state, now if state == "open" else closed_at)

    async def prices(self, session: Session) -> list[tuple[Security, Quote]]:
        return [(s, await self._quote(s.symbol, session)) for s in _listed()]

    async def indices(self, session: Session) -> list[Quote]:
        return [await self._quote(index.symbol, session) for index in INDICES.values()]

    async def securities(self) -> list[Security]:
        return [*_listed()]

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
                if isinstance(of, Index) or len(bars) % _BARS_BETWEEN_PAUSES == 0:
                    await asyncio.sleep(0)
        return bars

    async def close(self) -> None:
        """There is no connection to close."""

    async def _quote(self, symbol: str, session: Session) -> Quote:
        day = self._calendar.latest_session(session.as_of)
        if symbol not in self._year_ranges or self._year_ranges[symbol][0] != day:
            self._year_ranges[symbol] = day, *self._year_range(symbol, day)
            await asyncio.sleep(0)
        _, low, high = self._year_ranges[symbol]
        live_at = session.as_of if session.state == "open" else None
        return Quote(symbol, self._bar(symbol, day), "demo", live_at, None, low, high)

    def _year_range(self, symbol: str, last: date) -> tuple[Decimal, Decimal]:
        """The lowest low and highest high. Only days that open or close near one are worked out."""
        first = self._calendar.previous_trading_day(last - timedelta(days=364))
        closes = {day: _price(symbol, day) for day in self._calendar.trading_days(first, last)}
        lowest, highest = min(closes.values()), max(closes.values())
        reach = _MOST_STEPS * _step(highest)
        far = {day for day, close in closes.items() if lowest + reach < close < highest - reach}
        days = [day for before, day in pairwise([first, *closes]) if not {before, day} <= far]
        bars = [self._own_bar(symbol, day) for day in days]
        return min(b.low or b.close for b in bars), max(b.high or b.close for b in bars)

    def _bar(self, symbol: str, day: date) -> Bar:
        """An index's turnover and volume are those of its securities."""
        bar = self._own_bar(symbol, day)
        if not symbol.startswith("^"):
            return bar
        parts = [self._own_bar(member, day) for member in _members(symbol)]
        turnover = sum((part.turnover for part in parts if part.turnover), Decimal(0))
        return bar._replace(turnover=turnover, volume=sum(part.volume or 0 for part in parts))

    def _own_bar(self, symbol: str, day: date) -> Bar:
        previous = _price(symbol, self._calendar.previous_trading_day(day))
        close = _price(symbol, day)
        chance = Random(f"{symbol} {day} range")
        high = two_places(max(close, previous) + chance.randrange(_MOST_STEPS) * _step(close))
        low = two_places(min(close, previous) - chance.randrange(_MOST_STEPS) * _step(close))
        volume = chance.randrange(2_000, 90_000)
        change = percent_change(previous, close)
        return Bar(day, close, previous, change, previous, high, low, close * volume, volume)


@cache
def _listed() -> tuple[Security, ...]:
    companies = (
        Security(symbol, name, sector=sector, instrument="equity", status="active")
        for symbol, (name, sector) in read_toml("demo.toml")["companies"].items()
    )
    return *companies, *demo_funds.LISTED.values()


@cache
def _members(index_symbol: str) -> tuple[str, ...]:
    index = next(index for index in INDICES.values() if index.symbol == index_symbol)
    if index.name == "mutual_fund":
        return tuple(s.symbol for s in _listed() if s.instrument == "mutual_fund")
    return tuple(s.symbol for s in _listed() if index.sector in (None, s.sector))


def _step(price: Decimal) -> Decimal:
    return Decimal("0.001" if price < _CHEAP else "0.1")


@cache
def _level_and_phases(symbol: str) -> tuple[float, tuple[float, ...]]:
    character = Random(symbol)
    level = character.uniform(1500, 3000) if symbol.startswith("^") else character.uniform(200, 900)
    return level, tuple(character.random() for _ in _WAVES)


@lru_cache(maxsize=64)  # a day's close is asked for again as the next day's previous one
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
