"""The shapes of NEPSE's replies about one company: its profile, reports, orders and news."""

import re
from datetime import date, datetime

from pydantic import AliasChoices, Field, RootModel

from config.clock import NEPAL
from market.feeds.nepse_replies import Count, Html, NepalTime, Number, Positive, Reply, Trading
from market.values import Depth, Disclosure, Level, Quote

_QUARTERS = ("first", "second", "third", "fourth")
_LEVELS_KEPT = 5


class DailyTrade(Trading):
    """A security's last day of trading, as its own page gives it."""

    last_traded_price: Positive = None
    previous_close: Positive = None
    total_trade_quantity: Count | None = None
    last_updated_date_time: NepalTime | None = None
    fifty_two_week_low: Positive = None
    fifty_two_week_high: Positive = None

    def quote(self, symbol: str) -> Quote | None:
        bar = self.priced(self.last_traded_price, self.previous_close)
        if bar is None:
            return None
        midnight = datetime.combine(self.business_date, datetime.min.time(), NEPAL)
        live_at = None if self.close_price else self.last_updated_date_time or midnight
        bar = bar._replace(volume=self.total_trade_quantity)
        year = (self.fifty_two_week_low, self.fifty_two_week_high)
        return Quote(symbol, bar, "nepse", live_at, None, *year)


class _Listed(Reply):
    listing_date: date | None = None
    face_value: Positive = None


class CompanyInfo(Reply):
    """A security's page: its listing, its capital and its last trade."""

    security: _Listed
    security_daily_trade_dto: DailyTrade | None = None
    stock_listed_shares: Positive = None
    paid_up_capital: Positive = None


class CompanyProfile(Reply):
    """A company's description and address."""

    company_profile: Html | None = None
    address_field: Html | None = None
    town: Html | None = None


class _Year(Reply):
    fy_name_nepali: str = Field(pattern=r"^\d{4}")


class _Quarter(Reply):
    quarter_name: str


class FiscalReport(Reply):
    """The figures of one financial report."""

    financial_year: _Year | None = None
    quarter_master: _Quarter | None = None
    """An annual report has none."""
    eps_value: Number | None = None
    net_worth_per_share: Number | None = None

    @property
    def period(self) -> tuple[int, int]:
        """The year and the quarter. An annual report, which is audited, counts as the fifth."""
        year = int(self.financial_year.fy_name_nepali[:4]) if self.financial_year else 0
        name = self.quarter_master.quarter_name.casefold() if self.quarter_master else ""
        return year, next((n for n, word in enumerate(_QUARTERS, start=1) if word in name), 5)

    @property
    def name(self) -> str:
        year, quarter = self.period
        return f"{year}/{(year + 1) % 100:02}" + (f" Q{quarter}" if quarter < 5 else "")


class Filing(Reply):
    """One filing by a company, with its report's figures."""

    id: int = 0
    fiscal_report: FiscalReport | None


class Filings(RootModel[list[Filing]]):
    """A company's financial filings."""


def latest_report(filings: list[Filing]) -> FiscalReport | None:
    """They come in any order, some twice, and some with zeros in place of figures."""
    filled = [
        (report.period, filing.id, position, report)
        for position, filing in enumerate(filings)
        if (report := filing.fiscal_report)
        and report.financial_year
        and (report.eps_value or report.net_worth_per_share)
    ]
    return max(filled)[-1] if filled else None


class _Order(Reply):
    order_book_order_price: Number
    quantity: Count


class _Book(Reply):
    buy_market_depth_list: list[_Order]
    sell_market_depth_list: list[_Order]


class MarketDepth(Reply):
    """A security's waiting buy and sell orders."""

    market_depth: _Book

    def depth(self, now: datetime) -> Depth:
        book = self.market_depth
        bids, asks = (
            sorted(Level(order.order_book_order_price, order.quantity) for order in orders)
            for orders in (book.buy_market_depth_list, book.sell_market_depth_list)
        )
        return Depth(tuple(bids[::-1][:_LEVELS_KEPT]), tuple(asks[:_LEVELS_KEPT]), now)


class _News(Reply):
    id: int
    headline: Html = Field(validation_alias=AliasChoices("newsHeadline", "messageTitle"))
    body: Html | None = Field(None, validation_alias=AliasChoices("newsBody", "messageBody"))
    added_date: NepalTime | None = None
    symbol: str | None = None

    def disclosure(self, kind: str) -> Disclosure:
        named = re.search(r"(?:[\[(]|- )([A-Z][A-Z0-9/]{1,14})[\])]?$", self.headline)
        symbol = self.symbol or (named[1] if named else None)
        day = self.added_date.date() if self.added_date else None
        return Disclosure(
            f"{kind} {self.id}", symbol, day, self.headline[:300], (self.body or "")[:2000]
        )


class Disclosures(Reply):
    """Companies' news, and the exchange's own messages."""

    company_news: list[_News]
    exchange_messages: list[_News]

    def disclosures(self) -> list[Disclosure]:
        return [
            *(news.disclosure("company") for news in self.company_news),
            *(news.disclosure("exchange") for news in self.exchange_messages),
        ]
