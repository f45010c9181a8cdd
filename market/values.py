"""The values that the market is made of."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal, NamedTuple, TypeAlias

Source: TypeAlias = Literal["nepse", "open_data", "both", "yonepse", "fund_navs", "demo"]
Instrument: TypeAlias = Literal["equity", "mutual_fund", "debenture", "preference"]
Status: TypeAlias = Literal["active", "suspended", "delisted"]
State: TypeAlias = Literal["open", "pre_open", "closed"]

_HUNDREDTH = Decimal("0.01")


def two_places(number: Decimal) -> Decimal:
    return number.quantize(_HUNDREDTH, ROUND_HALF_UP)


def four_places(number: Decimal) -> Decimal:
    return number.quantize(_HUNDREDTH**2, ROUND_HALF_UP)


def percent_change(before: Decimal, after: Decimal) -> Decimal:
    return two_places((after - before) / before * 100)


@dataclass(frozen=True, slots=True)
class Security:
    """A security's listing. Only the symbol is certain: a new one can trade before it is listed."""

    symbol: str
    name: str
    nepse_id: int | None = None
    sector: str | None = None
    instrument: Instrument | None = None
    status: Status | None = None
    website: str | None = None


class Bar(NamedTuple):
    """One day's trading, as printed on the day."""

    day: date
    close: Decimal
    previous_close: Decimal | None = None
    """As the exchange restated it, after a book close."""
    change_percent: Decimal | None = None
    open: Decimal | None = None
    high: Decimal | None = None
    low: Decimal | None = None
    turnover: Decimal | None = None
    volume: int | None = None

    @property
    def change(self) -> Decimal | None:
        return None if self.previous_close is None else self.close - self.previous_close


@dataclass(frozen=True, slots=True)
class Quote:
    """The latest known figures for a security or an index."""

    symbol: str
    bar: Bar
    source: Source
    live_at: datetime | None = None
    """Set until the day's close is final. The bar's close is then the last price at this time."""
    market_cap: Decimal | None = None
    year_low: Decimal | None = None
    year_high: Decimal | None = None
    """Over 52 weeks, as printed, which is how NEPSE gives them."""

    def supersedes(self, other: "Quote") -> bool:
        return self._recency >= other._recency

    @property
    def _recency(self) -> tuple[date, float, bool]:
        moment = self.live_at.timestamp() if self.live_at else float("inf")
        return self.bar.day, moment, self.source == "nepse"


@dataclass(frozen=True, slots=True)
class Session:
    """The market's state as NEPSE reports it."""

    state: State
    as_of: datetime


@dataclass(frozen=True, slots=True)
class Report:
    """The figures of one financial report, as the company filed them."""

    year: int
    """2082 for the fiscal year 2082/83."""
    quarter: int
    """1 to 4, or 5 for the annual report, which alone is audited."""
    eps: Decimal | None = None
    """Annualised."""
    book_value: Decimal | None = None
    profit: Decimal | None = None
    """From the start of the fiscal year."""
    paid_up_capital: Decimal | None = None
    filed_on: date | None = None
    source: Source = "nepse"


@dataclass(frozen=True, slots=True)
class Profile:
    """A company's description, capital and latest reported figures."""

    description: str | None = None
    address: str | None = None
    listed_on: date | None = None
    listed_shares: int | None = None
    paid_up_capital: Decimal | None = None
    par_value: Decimal | None = None
    eps: Decimal | None = None
    book_value: Decimal | None = None
    report: str | None = None
    """The financial report that the two above are from, such as "2082/83 Q3"."""
    promoter_percent: Decimal | None = None
    reports: tuple[Report, ...] = ()
    """All that the feed has. They are stored apart, so a profile from the store has none."""

    def price_to_earnings(self, price: Decimal) -> Decimal | None:
        """The P/E ratio. None for a company that makes a loss."""
        return two_places(price / self.eps) if self.eps and self.eps > 0 else None


class Level(NamedTuple):
    """The units wanted or offered at one price in the order book."""

    price: Decimal
    quantity: int


@dataclass(frozen=True, slots=True)
class Depth:
    """The best orders waiting on each side."""

    bids: tuple[Level, ...]
    asks: tuple[Level, ...]
    at: datetime


@dataclass(frozen=True, slots=True)
class Disclosure:
    """A notice from a company or the exchange. Its text is untrusted."""

    id: str
    symbol: str | None
    day: date | None
    headline: str
    body: str
    files: tuple[str, ...] = ()
    """Where the feed keeps its attachments."""
