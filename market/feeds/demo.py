"""A made-up market. Each price depends only on the symbol and the day, so it is always the same."""

import math
from datetime import date
from decimal import Decimal
from random import Random

from config.clock import Clock
from config.files import read_toml
from market.calendar import Calendar
from market.figures import Bar, Profile, Quote, Security, Session, percent_change
from market.indices import INDICES
from market.rules import Rules

_WAVES = ((610, 0.18), (150, 0.07), (37, 0.03), (9, 0.01))  # length in days, and height


class DemoFeed:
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
        return [
            Security(symbol, name, sector=sector, instrument="equity", status="active")
            for symbol, (name, sector) in read_toml("demo.toml")["companies"].items()
        ]

    async def holidays(self, year: int) -> dict[date, str]:
        return {}

    async def company(self, security: Security) -> tuple[Profile, Quote | None]:
        shares = Random(security.symbol).randrange(10, 300) * 1_000_000
        return Profile(listed_shares=shares, paid_up_capital=Decimal(shares * 100)), None

    async def close(self) -> None:
        """There is no connection to close."""

    def _quote(self, symbol: str, session: Session) -> Quote:
        bar = self._bar(symbol, self._calendar.latest_session(session.as_of))
        return Quote(symbol, bar, "demo", session.as_of if session.state == "open" else None)

    def _bar(self, symbol: str, day: date) -> Bar:
        close = _price(symbol, day)
        previous = _price(symbol, self._calendar.previous_trading_day(day))
        chance = Random(f"{symbol} {day} range")
        high = max(close, previous) + Decimal(chance.randrange(40)) / 10
        low = min(close, previous) - Decimal(chance.randrange(40)) / 10
        volume = chance.randrange(2_000, 90_000)
        change = percent_change(previous, close)
        return Bar(day, close, previous, change, previous, high, low, close * volume, volume)


def _price(symbol: str, day: date) -> Decimal:
    character = Random(symbol)
    level = character.uniform(1500, 3000) if symbol.startswith("^") else character.uniform(200, 900)
    swing = sum(
        height * math.sin(math.tau * (day.toordinal() / length + character.random()))
        for length, height in _WAVES
    )
    return Decimal(f"{level * math.exp(swing + Random(f'{symbol} {day}').gauss(0, 0.006)):.1f}")
