"""The shapes of NEPSE's replies, and what their fields really mean."""

from datetime import date, datetime
from decimal import Decimal
from html.parser import HTMLParser
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from config.clock import NEPAL
from market.values import Bar, Instrument, Quote, Security, Session, State, Status, percent_change
from store.columns import TOO_LARGE

_STATUSES: dict[str, Status] = {"A": "active", "S": "suspended", "D": "delisted", "I": "delisted"}
_INSTRUMENTS: dict[str, Instrument] = {
    "Equity": "equity",
    "Mutual Funds": "mutual_fund",
    "Non-Convertible Debentures": "debenture",
    "Preference Shares": "preference",
}


class _TextOnly(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("p", "br", "div", "li", "td", "tr"):
            self.pieces.append(" ")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem is None:  # not a script or a style sheet
            self.pieces.append(data)


def strip_html(html: str) -> str:
    parser = _TextOnly()
    parser.feed(html)
    parser.close()
    return " ".join("".join(parser.pieces).split())


Number = Annotated[Decimal, Field(gt=-TOO_LARGE, lt=TOO_LARGE)]
Count = Annotated[int, Field(ge=0, lt=TOO_LARGE)]
Positive = Annotated[Number | None, AfterValidator(lambda n: n if n and n > 0 else None)]
"""NEPSE writes 0 or null for a figure that it does not have."""
NepalTime = Annotated[datetime, AfterValidator(lambda t: t.replace(tzinfo=t.tzinfo or NEPAL))]
Symbol = Annotated[str, Field(min_length=1), AfterValidator(lambda text: text.strip().upper())]
Name = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]
Html = Annotated[str, AfterValidator(strip_html)]


class Reply(BaseModel):
    """The base of the shapes in which NEPSE's site answers."""

    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)


class DailyRow(Reply):
    """A row of a list that comes in pages."""

    business_date: date

    @property
    def identity(self) -> date | str:
        """What no other row of its list has."""
        return self.business_date


Row = TypeVar("Row", bound=Reply)


class Page(Reply, Generic[Row]):
    """One page of a long list."""

    content: list[Row]
    total_pages: int = 1
    total_elements: int | None = None


class MarketOpen(Reply):
    """Whether the market is open, and as of when."""

    is_open: str
    as_of: NepalTime

    def session(self) -> Session:
        word = self.is_open.casefold()
        state: State = "open" if word == "open" else "pre_open" if "pre" in word else "closed"
        return Session(state, self.as_of)


class Trading(DailyRow):
    """A day's opening, highest, lowest and closing price."""

    open_price: Positive = None
    high_price: Positive = None
    low_price: Positive = None
    close_price: Positive = None
    """Null or 0 until the close has been worked out, some minutes after trading ends."""

    def priced(self, last: Decimal | None, previous: Decimal | None) -> Bar | None:
        price = self.close_price or last
        if price is None:
            return None
        change = percent_change(previous, price) if previous else None
        prices = (self.open_price, self.high_price, self.low_price)
        return Bar(self.business_date, price, previous, change, *prices)


class PastPrice(Trading):
    """One day of a security's price history."""

    previous_day_close_price: Positive = None
    total_traded_quantity: Count | None = None
    total_traded_value: Number | None = None

    def bar(self, last: Decimal | None = None) -> Bar | None:
        bar = self.priced(last, self.previous_day_close_price)
        return bar and bar._replace(
            turnover=self.total_traded_value, volume=self.total_traded_quantity
        )


class TodayPrice(PastPrice):
    """One security's row in a day's price list."""

    security_id: int
    symbol: Symbol
    security_name: Name
    last_updated_price: Positive
    fifty_two_week_low: Positive = None
    fifty_two_week_high: Positive = None
    market_capitalization: Positive = None
    """In millions of rupees."""

    @property
    def identity(self) -> str:
        return self.symbol

    def security(self) -> Security:
        return Security(self.symbol, self.security_name, self.security_id)

    def quote(self, session: Session) -> Quote | None:
        bar = self.bar(self.last_updated_price)
        if bar is None:
            return None
        cap = self.market_capitalization and self.market_capitalization * 10**6
        cap = cap if cap and cap < TOO_LARGE else None  # or NEPSE has changed the unit
        live_at = None if self.close_price else live_time(self.business_date, session)
        year = (self.fifty_two_week_low, self.fifty_two_week_high)
        return Quote(self.symbol, bar, "nepse", live_at, cap, *year)


def live_time(day: date, session: Session) -> datetime:
    """The session's own time, so that a feed that froze goes stale however often we ask it."""
    return min(session.as_of, datetime.combine(day, datetime.max.time(), NEPAL))


class IndexNow(Reply):
    """`close` and `previousClose` swap meanings through the day, so neither is read."""

    id: int
    current_value: Positive
    change: Number
    per_change: Number
    generated_time: NepalTime | None = None
    high: Positive = None
    low: Positive = None

    def bar(self, day: date) -> Bar | None:
        if self.current_value is None:
            return None
        previous = self.current_value - self.change
        return Bar(day, self.current_value, previous, self.per_change, None, self.high, self.low)


class IndexDay(DailyRow):
    """One day of an index."""

    exchange_index_id: int
    closing_index: Annotated[Number, Field(gt=0)]
    abs_change: Number
    percentage_change: Number
    open_index: Positive = None
    high_index: Positive = None
    low_index: Positive = None
    turnover_value: Positive = None
    turnover_volume: Count | None = None

    def bar(self) -> Bar:
        return Bar(
            self.business_date,
            self.closing_index,
            self.closing_index - self.abs_change,
            self.percentage_change,
            self.open_index,
            self.high_index,
            self.low_index,
            self.turnover_value,
            self.turnover_volume,
        )


class Listing(Reply):
    """One row of the list of securities."""

    id: int
    symbol: Symbol
    security_name: Name
    """`companyName` is the issuer's, which for a fund or a debenture is some bank."""
    status: str
    sector_name: Name | None = None
    instrument_type: str | None = None
    website: Name | None = None

    def security(self) -> Security:
        return Security(
            self.symbol,
            self.security_name,
            self.id,
            self.sector_name or None,
            _INSTRUMENTS.get(self.instrument_type or ""),
            _STATUSES.get(self.status),
            self.website or None,
        )


class Holiday(Reply):
    """One row of the list of holidays."""

    holiday_date: date
    holiday_description: Name
