"""The figures of a closed-end fund and of a debenture, shown where a share has EPS and P/E."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from market import facts
from market.board import Stamp
from market.companies import announcements
from market.companies.announcements import Dividend
from market.funds import debentures, navs
from market.funds.navs import Nav
from market.sync import sources
from market.values import Quote, Security, two_places
from messaging.words import Words
from tools.context import Public


class FundFigures(BaseModel):
    """A closed-end fund's latest NAV, against its price. Null is not known."""

    nav: Annotated[Decimal | None, facts.money("nav")] = None
    nav_date: dt.date | None = None
    discount_percent: Annotated[Decimal | None, facts.percent("nav_discount")] = None
    """How far the price is below the NAV. It is negative for a price above it."""
    nav_warnings: list[str] = Field(default_factory=list)
    stamp: Stamp | None = Field(None, exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return (self.stamp,) if self.stamp else ()

    def lines(self, words: Words) -> list[str]:
        if self.nav is None:
            return [words("funds.nav_unknown"), *self.nav_warnings]
        discount = self.discount_percent
        against = [] if discount is None else [against_nav(words, discount)]
        return [words("funds.nav", nav=self.nav, day=self.nav_date), *against, *self.nav_warnings]


def against_nav(words: Words, discount: Decimal) -> str:
    if not discount:
        return words("funds.at_nav")
    return words("funds.discount" if discount > 0 else "funds.premium", percent=abs(discount))


def is_far_apart(nav: Nav, quote: Quote) -> bool:
    return abs(quote.bar.day - nav.day) > navs.WEEKLY_NAV_LIFE


def book_closed_between(nav: Nav, quote: Quote, dividends: Sequence[Dividend]) -> bool:
    """Whether a book close lies between the NAV and the price, so only one has the dividend."""
    first, last = sorted((nav.day, quote.bar.day))
    own = (dividend for dividend in dividends if dividend.symbol == quote.symbol)
    return any(dividend.book_close and first < dividend.book_close <= last for dividend in own)


def closed_end_stamp(context: Public, day: dt.date) -> Stamp:
    age, is_demo = context.today - day, context.settings.market == "demo"
    stale = age > navs.WEEKLY_NAV_LIFE
    return Stamp(day, None, "demo" if is_demo else "fund_navs", stale, age, of_prices=False)


async def failing_lines(context: Public, source: str) -> list[str]:
    failing = (await sources.health_of(context.database, source)).error is not None
    return [context.words("funds.source_failing")] if failing else []


async def fund_figures(
    context: Public, security: Security, quote: Quote | None
) -> FundFigures | None:
    """None for what is not a fund. A new one may be known as such only by having a NAV."""
    if security.instrument not in ("mutual_fund", None):
        return None
    await context.exchange.fetch_announcements(navs.CLOSED_END)
    nav = (await navs.latest_closed_end(context.database, security.symbol)).get(security.symbol)
    warnings = await failing_lines(context, navs.CLOSED_END)
    if nav is None:
        return FundFigures(nav_warnings=warnings) if security.instrument else None
    if quote and is_far_apart(nav, quote):
        warnings.append(context.words("funds.far_apart", days=abs(quote.bar.day - nav.day).days))
    dividends = await announcements.dividends_of(context.database, security.symbol)
    if quote and book_closed_between(nav, quote, dividends):
        warnings.append(context.words("funds.book_closed", symbols=security.symbol))
    return FundFigures(
        nav=nav.value,
        nav_date=nav.day,
        discount_percent=nav.discount_percent(quote.bar.close) if quote else None,
        nav_warnings=warnings,
        stamp=closed_end_stamp(context, nav.day),
    )


class DebentureTerms(BaseModel):
    """A debenture's terms, read from its name. Null is not known, nor is any exact date."""

    par_value: Annotated[Decimal, facts.money("par")]
    coupon_percent: Annotated[Decimal | None, facts.percent("coupon")]
    yearly_interest_per_unit: Annotated[Decimal | None, facts.money("interest")]
    """Before tax."""
    current_yield_percent: Annotated[Decimal | None, facts.percent("yield")]
    """A year's interest over the price. It leaves out that only par is repaid."""
    maturity_year: str | None
    """In Bikram Sambat."""
    has_matured: bool = False

    def lines(self, words: Words) -> list[str]:
        lines = [words("debenture.coupon", rate=words.rate(self.coupon_percent))]
        if self.yearly_interest_per_unit is not None:
            lines.append(words("debenture.yearly", amount=self.yearly_interest_per_unit))
        year = self.maturity_year
        return [
            *lines,
            words("debenture.yield", rate=words.rate(self.current_yield_percent)),
            words("debenture.matures", year=year) if year else words("debenture.maturity_unknown"),
            *([words("debenture.has_matured")] if self.has_matured else []),
            words("debenture.caveat", par=self.par_value),
        ]


async def debenture_terms(
    context: Public, security: Security, quote: Quote | None
) -> DebentureTerms | None:
    """None for what is not a debenture."""
    if security.instrument not in ("debenture", None):
        return None
    issued_as = await debentures.name_at_issue(context.database, security.symbol)
    if security.instrument is None and issued_as is None:
        return None
    par = context.exchange.rules.par_of(security.symbol, "debenture")
    coupon = debentures.coupon_percent(f"{security.name} {issued_as or ''}")
    interest = None if coupon is None else two_places(par * coupon / 100)
    current = two_places(100 * interest / quote.bar.close) if interest and quote else None
    year = debentures.maturity_year(security)
    return DebentureTerms(
        par_value=par,
        coupon_percent=coupon,
        yearly_interest_per_unit=interest,
        current_yield_percent=current,
        maturity_year=year,
        has_matured=year is not None and debentures.has_passed(year, context.today),
    )
