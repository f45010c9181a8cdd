"""What a company is, and how large."""

import asyncio
import datetime as dt
import textwrap
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field, computed_field

from market import facts
from market.board import Stamp
from market.companies import announcements, ratios, reports
from market.companies.announcements import Dividend
from market.companies.untraded import no_longer_traded
from market.rules import in_force
from market.symbols.indices import INDICES
from market.sync import sources
from market.values import Depth, Instrument, Quote, Report, Security, Status
from messaging.replies import Button, Card, File
from messaging.words import Phrase, Words
from tools.arguments import Symbol, find_security
from tools.buttons import command_button
from tools.context import Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.market.companies.announcements import DividendRow, par_of
from tools.families.market.companies.reports import (
    ReportRow,
    can_be_drawn,
    chart_of,
    doubts,
    period_label,
    source_line,
    trend,
    trend_lines,
)
from tools.families.market.fund_figures import (
    DebentureTerms,
    FundFigures,
    debenture_terms,
    fund_figures,
)
from tools.families.market.quotes import status_lines, title, untraded_line
from tools.families.market.year_range import YearRange, year_range
from tools.pictures import Picture
from tools.results import Result

_DESCRIPTION_LENGTH = 800
_YEARS = 5
_MAY_BE_ABSENT = {"stamp", "depth", "dividends_warning", "last_traded_on"}
_MAY_BE_ABSENT |= {"audited", "chart", "fund", "debenture"}
_SECTOR_KEYS = {index.sector: f"sectors.{index.name}" for index in INDICES.values() if index.sector}


def sector_name(sector: str | None) -> Phrase | str | None:
    return Phrase(_SECTOR_KEYS[sector]) if sector in _SECTOR_KEYS else sector


class PriceLimits(BaseModel):
    """The lowest and highest price at which a security may trade on a day."""

    day: dt.date
    lower: Annotated[Decimal, facts.money("price_limit")]
    upper: Annotated[Decimal, facts.money("price_limit")]


class CompanyProfile(YearRange, Result):
    """What a company is, and its main figures."""

    symbol: str
    name: str
    sector: str | None
    instrument: Instrument | None
    listing_status: Status | None
    description: str
    market_cap: Annotated[Decimal | None, facts.money("market_cap")]
    listed_shares: Annotated[int | None, facts.units("capital")]
    paid_up_capital: Annotated[Decimal | None, facts.money("capital")]
    listed_on: dt.date | None
    address: str | None
    price: Annotated[Decimal | None, facts.money("price")]
    eps: Annotated[Decimal | None, facts.money("eps")]
    pe: Annotated[Decimal | None, facts.number("pe")]
    book_value: Annotated[Decimal | None, facts.money("book_value")]
    report: str | None
    price_limits: PriceLimits | None
    dividends: list[DividendRow]
    dividends_known_up_to: dt.date | None
    depth: Depth | None
    daily_limit_percent: Annotated[Decimal | None, facts.percent("daily_limit")] = None
    dividend_yield_percent: Annotated[Decimal | None, facts.percent("yield")] = None
    """The cash of the latest fiscal year in `dividends`, before tax, on the latest price."""
    dividends_warning: str | None = None
    """Why `dividends` may be incomplete."""
    last_traded_on: dt.date | None = None
    """Set only if it no longer trades."""
    audited: bool | None = None
    """Of `report`."""
    trend: list[ReportRow] = Field([])
    report_warnings: list[str] = Field([])
    chart: Picture | None = None
    fund: FundFigures | None = None
    debenture: DebentureTerms | None = None
    filed: Sequence[Report] = Field((), exclude=True)
    stamp: Stamp | None = Field(exclude=True)

    @computed_field
    def date(self) -> dt.date | None:
        return self.stamp.day if self.stamp else None

    @computed_field
    def unknown(self) -> list[str]:
        """Spelled out, so that the model does not take a gap for a zero."""
        gaps = [name for name, value in self if value is None and name not in _MAY_BE_ABSENT]
        return gaps if self.dividends or self.dividends_known_up_to else [*gaps, "dividends"]

    def stamps(self) -> Sequence[Stamp]:
        of_the_price = (self.stamp,) if self.stamp else ()
        return (*of_the_price, *(self.fund.stamps() if self.fund else ()))

    def card(self, words: Words) -> Card:
        if self.chart:
            return Card(
                lines=(self.chart.shown_to_the_user, words("reports.chart_note")),
                footer=(source_line(words, self.filed),),
                file=File(name="quarters.png", content=self.chart.png),
            )
        last = self.last_traded_on
        lines = [
            self.description,
            *status_lines(words, self.listing_status),
            *([untraded_line(words, self.symbol, last)] if last else ()),
            words("company.sector", sector=sector_name(self.sector)),
            words("company.market_cap", amount=words.large_rupees(self.market_cap)),
            words("company.listed_shares", count=self.listed_shares),
            "",
            words("company.price", price=self.price),
            words("company.year", low=self.low_52_weeks, high=self.high_52_weeks),
            *self._report_lines(words),
        ]
        if self.price_limits:
            lines.append(words("company.limits", **dict(self.price_limits)))
        if len(self.trend) > 1:
            lines += ("", *trend_lines(words, self.trend))
        if not self.debenture:
            lines += ("", *self._dividend_lines(words))
        if self.depth:
            for side, levels in (("bids", self.depth.bids), ("asks", self.depth.asks)):
                lines += ("", words(f"company.{side}"))
                lines += (f"{words.show(n)} × {words.show(price)}" for price, n in levels)
        reported = [source_line(words, self.filed[-len(self.trend) :])] if self.trend else []
        return Card(
            title=title(self.symbol, self.name),
            lines=tuple(lines),
            footer=(*footer(words, self.stamps()), *reported),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        quarters = Button.running(words("steps.quarters"), f"company {self.symbol} chart")
        return (
            *[quarters] * (can_be_drawn(self.trend) and not self.chart),
            *[command_button(words, "compare", self.symbol)] * bool(self.trend),
            command_button(words, "chart", self.symbol),
            command_button(words, "news", self.symbol),
            command_button(words, "alert", self.symbol),
            command_button(words, "sources"),
        )

    def _report_lines(self, words: Words) -> Iterator[str]:
        if not_a_share := self.fund or self.debenture:
            yield from not_a_share.lines(words)
            return
        yield words("company.earnings", eps=self.eps, pe=self.pe)
        yield words("company.book_value", amount=self.book_value)
        if report := self.report:
            named = report if self.audited is None else period_label(words, report, self.audited)
            yield words("company.report", report=named)
        yield from self.report_warnings

    def _dividend_lines(self, words: Words) -> Iterator[str]:
        if self.dividends:
            yield words("company.dividends", day=self.dividends_known_up_to)
            yield from (dividend.summary(words) for dividend in self.dividends)
        elif self.dividends_known_up_to:
            yield words("company.no_dividends", day=self.dividends_known_up_to)
        if self.dividends_warning:
            yield self.dividends_warning


@tool(Risk.LOW)
async def get_company_profile(
    context: Public, symbol: Symbol, chart: bool = False
) -> CompanyProfile:
    """A listed company's sector, description, market cap, EPS, P/E, book value and 52-week range.

    Use it for those, for its dividend history and cash yield, for the day's price limits, and for
    market depth (bids and asks as price and units) while trading. Do not use it for the price
    alone, to compare companies, or to explain a term. `trend` has its latest reports; with `chart`
    the user is sent a picture of its quarters. It needs a symbol or a company's name. Figures named
    in `unknown` are not known; say so, and never supply them from memory. It also has a closed-end
    fund's NAV and discount, and a debenture's coupon, yield and maturity.
    """
    security = await find_security(context, symbol)
    profile, depth, _ = await asyncio.gather(
        context.exchange.profile(security),
        context.exchange.depth(security),
        context.exchange.fetch_announcements("dividends"),
    )
    dividends = await announcements.dividends_of(context.database, security.symbol)
    dividends_stamp = await context.exchange.stamp_of("dividends")
    board = context.exchange.last_known
    untraded = no_longer_traded(board)
    quote = None if security.symbol in untraded else board.quotes.get(security.symbol)
    market_cap = quote.market_cap if quote else None
    if quote and market_cap is None and profile.listed_shares:
        market_cap = quote.bar.close * profile.listed_shares
    par = await par_of(context, security.symbol)
    stored = await reports.read(context.database, [security.symbol])
    filed = reports.with_profile(stored[security.symbol], profile)
    price = quote.bar.close if quote else None
    cash_yield = ratios.cash_yield(dividends, par, price, context.today) if price else None
    description = profile.description or _from_listing(context, security)
    return CompanyProfile(
        symbol=security.symbol,
        name=security.name,
        sector=_sector_of(security),
        instrument=security.instrument,
        listing_status=security.status,
        description=textwrap.shorten(description, _DESCRIPTION_LENGTH, placeholder="…"),
        market_cap=market_cap,
        listed_shares=profile.listed_shares,
        paid_up_capital=profile.paid_up_capital,
        listed_on=profile.listed_on,
        address=profile.address and profile.address[:200],
        price=price,
        eps=profile.eps,
        pe=profile.price_to_earnings(quote.bar.close) if quote else None,
        book_value=profile.book_value,
        report=profile.report,
        **dict(year_range(quote)),
        price_limits=_limits(context, security, quote, dividends) if quote else None,
        dividends=[DividendRow.of(one, board.calendar, par) for one in dividends[:_YEARS]],
        dividends_known_up_to=dividends_stamp.day if dividends_stamp else None,
        depth=depth,
        daily_limit_percent=in_force(context.exchange.rules.daily_limit, context.today).percent,
        dividend_yield_percent=cash_yield,
        dividends_warning=await dividends_warning(context, dividends_stamp, bool(dividends)),
        last_traded_on=untraded.get(security.symbol),
        audited=filed[-1].quarter == reports.ANNUAL if filed else None,
        trend=trend(filed),
        report_warnings=list(doubts(context, security.symbol, filed[-1], par)) if filed else [],
        chart=await chart_of(context.words, security.symbol, filed) if chart else None,
        fund=await fund_figures(context, security, quote),
        debenture=await debenture_terms(context, security, quote),
        filed=filed,
        stamp=board.stamp(quote, context.now) if quote else None,
    )


async def dividends_warning(context: Public, stamp: Stamp | None, any_known: bool) -> str | None:
    failing = (await sources.health_of(context.database, "dividends")).error is not None
    if stamp is None and not any_known:
        return context.words("company.dividends_unread" if failing else "company.no_dividend_data")
    if failing:
        return context.words("announcements.failing")
    return context.words("company.dividends_stale") if stamp and stamp.stale else None


def _limits(
    context: Public, security: Security, quote: Quote, dividends: Sequence[Dividend]
) -> PriceLimits | None:
    """For the running session, or else the next. None if the price they start from is in doubt."""
    board = context.exchange.last_known
    running = board.state(context.now) == "open"
    day = context.today if running else board.calendar.next_session(context.now)
    base = quote.bar.previous_close if quote.bar.day == day else quote.bar.close
    restated = any(d.book_close and quote.bar.day < d.book_close <= day for d in dividends)
    if base is None or restated or board.stamp(quote, context.now).stale:
        return None
    lower, upper = context.exchange.rules.price_limits(base, security.instrument, day)
    return PriceLimits(day=day, lower=lower, upper=upper)


def _sector_of(security: Security) -> str | None:
    """The exchange lists a fund under its sponsor's sector, but counts it in the funds' index."""
    is_fund = security.instrument == "mutual_fund"
    return INDICES["mutual_fund"].sector if is_fund else security.sector


def _from_listing(context: Public, security: Security) -> str:
    words = context.words
    if context.settings.market == "demo" and security.instrument == "equity":
        return words("company.in_demo", name=security.name)
    if security.instrument == "mutual_fund":
        return words("company.fund_from_listing", name=security.name)
    if security.sector is None or security.instrument is None:
        return words("company.not_yet_listed", name=security.name)
    return words(
        "company.from_listing",
        name=security.name,
        instrument=Phrase(f"instruments.{security.instrument}"),
        sector=sector_name(security.sector),
    )
