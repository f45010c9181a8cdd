"""The whole market in memory, so that answering a question asks nothing of NEPSE."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

from config.clock import nepal_day
from market.calendar import Calendar
from market.funds.symbols import KNOWN_NAMES
from market.rules import Rules
from market.symbols.indices import INDICES, IndexName
from market.symbols.names import Names
from market.values import Quote, Security, Session, Source, State

LIVE_FOR = timedelta(minutes=10)
"""How long a figure from a running session counts as current."""
DAILY_NAV_LIFE = timedelta(days=7)
"""An open-ended fund's NAV is published a day or more late, and not on holidays."""


@dataclass(frozen=True)
class Stamp:
    """When a figure is from, where from, and whether something newer should exist."""

    day: date
    live_at: datetime | None
    source: Source
    stale: bool
    age: timedelta
    of_prices: bool = True


class Board:
    """The latest known listings, quotes and session state, held in memory."""

    def __init__(self, rules: Rules) -> None:
        self.securities: dict[str, Security] = {}
        self.quotes: dict[str, Quote] = {}
        self.open_ended: dict[str, str] = dict(KNOWN_NAMES)
        """The names of the funds that NEPSE does not list, by symbol. Their quotes are NAVs."""
        self.calendar = Calendar(rules, {})
        self.session: Session | None = None
        self._names: Names | None = None
        self._prices_at: datetime | None = None

    @property
    def names(self) -> Names:
        if self._names is None:
            self._names = Names(self.securities.values())
        return self._names

    def quoted(self) -> list[tuple[Security, Quote]]:
        return [
            (s, self.quotes[name]) for name, s in self.securities.items() if name in self.quotes
        ]

    def sector_changes(self) -> dict[IndexName, Decimal | None]:
        """Each sector's change in percent on the NEPSE index's latest day, best first."""
        main = self.quotes.get(INDICES["nepse"].symbol)
        changes = {
            index.name: quote.bar.change_percent
            if (quote := self.quotes.get(index.symbol)) and main and quote.bar.day == main.bar.day
            else None
            for index in INDICES.values()
            if index.sector
        }
        return dict(sorted(changes.items(), key=lambda item: (item[1] is None, -(item[1] or 0))))

    def list_securities(self, securities: Iterable[Security]) -> None:
        for security in securities:
            if self.securities.get(security.symbol) != security:
                self.securities[security.symbol] = security
                self._names = None

    def post(self, quotes: Iterable[Quote]) -> list[Quote]:
        """Keeps the quotes that update what the board has, and returns those."""
        news = [
            quote
            for quote in quotes
            if (known := self.quotes.get(quote.symbol)) is None
            or (quote != known and quote.supersedes(known))
        ]
        self.quotes.update((quote.symbol, quote) for quote in news)
        times = [q.live_at for q in news if q.live_at and q.symbol in self.securities]
        self._prices_at = max(filter(None, [*times, self._prices_at]), default=None)
        return news

    def set_holidays(self, holidays: Mapping[date, str]) -> None:
        self.calendar = Calendar(self.calendar.rules, holidays)

    def state(self, now: datetime) -> State:
        """The state that NEPSE reports, if recent, since it shows halts; else the timetable's."""
        if self.session and abs(now - self.session.as_of) <= LIVE_FOR:
            return self.session.state
        return self.calendar.scheduled_state(now)

    def stamp(self, quote: Quote, now: datetime) -> Stamp:
        if quote.symbol in self.open_ended:
            age = nepal_day(now) - quote.bar.day
            stale = age > DAILY_NAV_LIFE
            return Stamp(quote.bar.day, None, quote.source, stale, age, of_prices=False)
        if quote.live_at:
            age = now - quote.live_at
            stale = age > LIVE_FOR
        else:
            age = nepal_day(now) - quote.bar.day
            stale = quote.bar.day < self._last_close_expected(quote, now)
        return Stamp(quote.bar.day, quote.live_at, quote.source, stale, age)

    def _last_close_expected(self, quote: Quote, now: datetime) -> date:
        day = self.calendar.latest_session(now - LIVE_FOR)
        following_live = self._prices_at is not None and now - self._prices_at <= LIVE_FOR
        if following_live and quote.symbol in self.securities:
            # We would have seen a trade today, so the previous close is still the latest price.
            return self.calendar.previous_trading_day(day)
        return day
