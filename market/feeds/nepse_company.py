"""The shapes of NEPSE's replies about one company: its profile, reports, orders and news."""

import re
from datetime import date, datetime
from decimal import Decimal

from pydantic import AliasChoices, Field, RootModel

from config.clock import NEPAL
from market.companies import reports
from market.feeds.nepse_replies import Count, Html, NepalTime, Number, Positive, Reply, Trading
from market.values import Depth, Disclosure, Level, Quote, Report, two_places

_LEVELS_KEPT = 5
_FILES_KEPT = 10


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
    promoter_percentage: Number | None = None
    public_percentage: Number | None = None

    @property
    def promoter_percent(self) -> Decimal | None:
        """Zero is a blank, unless the public is said to hold everything."""
        percent = self.promoter_percentage
        if percent is None or not 0 <= percent <= 100:
            return None
        return two_places(percent) if percent or self.public_percentage == 100 else None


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
    profit_amount: Number | None = None
    paid_up_capital: Positive = None

    @property
    def period(self) -> tuple[int, int]:
        """The year and the quarter. An annual report, which is audited, counts as the fifth."""
        year = int(self.financial_year.fy_name_nepali[:4]) if self.financial_year else 0
        name = self.quarter_master.quarter_name if self.quarter_master else None
        return year, reports.quarter_named(name)

    @property
    def name(self) -> str:
        return reports.name_of(Report(*self.period))


class _Document(Reply):
    submitted_date: date | None = None
    file_path: str | None = None


class Filing(Reply):
    """One filing by a company, with its report's figures."""

    id: int = 0
    fiscal_report: FiscalReport | None
    application_document_details_list: list[_Document] | None = None

    def report(self) -> Report | None:
        filed = self.fiscal_report
        if filed is None or filed.financial_year is None:
            return None
        days = (one.submitted_date for one in self.application_document_details_list or ())
        return Report(
            *filed.period,
            eps=filed.eps_value or None,
            book_value=filed.net_worth_per_share or None,
            profit=filed.profit_amount or None,
            paid_up_capital=filed.paid_up_capital,
            filed_on=max(filter(None, days), default=None),
        )


class Filings(RootModel[list[Filing]]):
    """A company's financial filings."""

    def reports(self) -> tuple[Report, ...]:
        in_order = sorted(self.root, key=lambda filing: filing.id)
        return reports.distinct(filter(None, map(Filing.report, in_order)))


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
    application_document_details_list: list[_Document] | None = None
    file_path: str | None = None
    """The exchange's own messages have one file, and companies' news a list."""

    def disclosure(self, kind: str) -> Disclosure:
        named = re.search(r"(?:[\[(]|- )([A-Z][A-Z0-9/]{1,14})[\])]?$", self.headline)
        symbol = self.symbol or (named[1] if named else None)
        day = self.added_date.date() if self.added_date else None
        listed = (one.file_path for one in self.application_document_details_list or ())
        files = tuple(dict.fromkeys(filter(None, (self.file_path, *listed))))[:_FILES_KEPT]
        headline, body = self.headline[:300], (self.body or "")[:2000]
        return Disclosure(f"{kind} {self.id}", symbol, day, headline, body, files)


class Disclosures(Reply):
    """Companies' news, and the exchange's own messages."""

    company_news: list[_News]
    exchange_messages: list[_News]

    def disclosures(self) -> list[Disclosure]:
        return [
            *(news.disclosure("company") for news in self.company_news),
            *(news.disclosure("exchange") for news in self.exchange_messages),
        ]
