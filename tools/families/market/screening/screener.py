"""The tool that filters and sorts securities by their figures."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from market.symbols.indices import INDICES, SectorName
from market.sync.company_data import REPORTS
from market.values import Security
from tools.arguments import Page, known_board
from tools.context import Public
from tools.definition import Risk, tool
from tools.families.market.companies.company import dividends_warning
from tools.families.market.companies.reports import reports_warning
from tools.families.market.funds import FundRanking, rank_funds
from tools.families.market.screening.figures import with_figures
from tools.families.market.screening.result import Figure, Match, Screen
from tools.results import PublicRefusal

PAGE_SIZE = 10
_DORMANT = dt.timedelta(days=30)
_FROM_DIVIDENDS = frozenset(["dividend_percent", "yield_percent"])
_FROM_REPORTS = frozenset(["pe", "pb"])
Sector: TypeAlias = Literal[SectorName, "insurance"]
Bound = Annotated[Decimal, Field(ge=-(10**12), le=10**12)]


class Condition(BaseModel):
    """Bounds on one figure."""

    model_config = ConfigDict(extra="forbid")

    figure: Figure
    min: Bound | None = None
    max: Bound | None = None

    def holds(self, value: Decimal) -> bool:
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)


@tool(Risk.LOW)
async def screen_stocks(
    context: Public,
    sector: Sector | None = None,
    where: Annotated[list[Condition], Field(max_length=8)] | None = None,
    sort_by: Figure | Literal["nav_discount"] = "turnover",
    ascending: bool = False,
    page: Page = 1,
    at_limit: Literal["upper", "lower", "either"] | None = None,
) -> Screen | FundRanking:
    """Lists the shares that meet conditions, sorted, ten to a page.

    Use it for "which banks are under Rs 250", the lowest P/E, the highest dividend, oversold
    shares, unusual volume, or those at the daily limit (circuit). Do not use it for a named
    company, or to recommend anything. It needs nothing. dividend_percent is the latest yearly bonus
    plus cash, on par value, and yield_percent its cash on the price; below_high_percent and
    above_low_percent are distances from the 52-week high and low; volume_ratio is the day's units
    over their 20-day average; from_average_ is above 0 for a price above that moving average. A
    share whose figure is unknown fails a condition on it, and sorts last. sort_by
    nav_discount, given alone, ranks the closed-end funds by their discount to NAV.
    """
    if sort_by == "nav_discount":
        if where or at_limit or sector not in (None, "mutual_fund"):
            raise PublicRefusal("bad_arguments", problem="nav_discount takes no conditions")
        return await rank_funds(context, page)
    board, conditions = await known_board(context), where or []
    day = await context.exchange.whole_day()
    if day is None:
        raise PublicRefusal("no_market_data")
    figures = list(dict.fromkeys([sort_by, *(condition.figure for condition in conditions)]))
    of_reports = [] if _FROM_REPORTS.isdisjoint(figures) else [REPORTS]
    await context.exchange.fetch_announcements("dividends", *of_reports)
    trading = [(security, q) for security, q in board.quoted() if day - q.bar.day <= _DORMANT]
    tried = [(security, quote) for security, quote in trading if belongs(security, sector)]
    everything = await with_figures(context, tried, figures, day)
    listed = sum(belongs(security, sector) for security in board.securities.values())
    unknown = {c.figure: sum(getattr(m, c.figure) is None for m in everything) for c in conditions}
    known = [m for m in everything if all(getattr(m, c.figure) is not None for c in conditions)]
    found = [m for m in known if all(c.holds(getattr(m, c.figure)) for c in conditions)]
    if at_limit:
        found = [m for m in found if m.at_limit and at_limit in (m.at_limit, "either")]
    sign = 1 if ascending else -1
    found.sort(
        key=lambda m: (getattr(m, sort_by) is None, sign * (getattr(m, sort_by) or 0), m.symbol)
    )
    shown = found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    # A list with nothing in it is dated too, by the newest price that was tried.
    newest = sorted((quote for _, quote in tried), key=lambda quote: quote.bar.day)[-1:]
    quotes = [board.quotes[match.symbol] for match in shown] or newest
    return Screen(
        total=len(found),
        page=page,
        pages=max(1, -(-len(found) // PAGE_SIZE)),
        left_out_as_unknown=len(everything) - len(known),
        screened=len(everything),
        unknown_figures={figure: count for figure, count in unknown.items() if count},
        left_out_without_sector=sum(_may_belong(security, sector) for security, _ in trading),
        left_out_without_recent_price=listed - len(everything),
        has_next_page=len(found) > page * PAGE_SIZE,
        matches=shown,
        warnings=await _warnings(context, figures, everything),
        figures=figures,
        dated=[board.stamp(quote, context.now) for quote in quotes],
    )


async def _warnings(context: Public, figures: list[Figure], tried: list[Match]) -> list[str]:
    warnings = [] if _FROM_REPORTS.isdisjoint(figures) else [await reports_warning(context)]
    if not _FROM_DIVIDENDS.isdisjoint(figures):
        stamp = await context.exchange.stamp_of("dividends")
        any_known = any(match.dividend_percent is not None for match in tried)
        warnings.append(await dividends_warning(context, stamp, any_known))
    return [warning for warning in warnings if warning]


def belongs(security: Security, sector: Sector | None) -> bool:
    """The exchange lists a fund or a debenture under its issuer's sector."""
    if security.status in ("delisted", "suspended"):
        return False
    if sector == "mutual_fund":
        return security.instrument == "mutual_fund"
    if sector == "insurance":
        return belongs(security, "life_insurance") or belongs(security, "non_life_insurance")
    in_sector = sector is None or security.sector == INDICES[sector].sector
    return in_sector and security.instrument in ("equity", None)


def _may_belong(security: Security, sector: Sector | None) -> bool:
    """Whether all that keeps it out of the sector is that the exchange's list does not say."""
    if sector is None or not belongs(security, None):
        return False
    return security.instrument is None if sector == "mutual_fund" else security.sector is None
