"""Finding securities by their figures."""

import asyncio
import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from market import facts
from market.board import Stamp
from market.companies import announcements, profiles, ratios
from market.companies.announcements import Dividend
from market.prices.baselines import AVERAGE_DAYS, RETURN_DAYS, Baseline
from market.sambat import fiscal_year_of
from market.symbols.indices import INDICES, SectorName
from market.sync.company_data import REPORTS
from market.values import Bar, Profile, Quote, Security
from messaging.heavy_work import one_at_a_time
from messaging.replies import Button, Card
from messaging.words import Words
from tools.arguments import Page, known_board
from tools.buttons import command_button
from tools.context import Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.market.companies.company import dividends_warning
from tools.families.market.companies.reports import reports_warning
from tools.families.market.funds import FundRanking, rank_funds
from tools.families.market.year_range import year_range
from tools.past_prices import load_baselines
from tools.results import PublicRefusal, Result

PAGE_SIZE = 10
_BETWEEN_PAUSES = 25
"""Securities that are worked out before others get the event loop."""
_DORMANT = dt.timedelta(days=30)

Figure: TypeAlias = Literal[
    "price", "change_percent", "pe", "dividend_percent", "turnover", "below_high_percent",
    "above_low_percent", "pb", "yield_percent", "volume", "volume_ratio", "rsi",
    "return_1w_percent", "return_1m_percent", "return_3m_percent", "return_6m_percent",
    "return_1y_percent", "from_average_20_percent", "from_average_50_percent",
    "from_average_200_percent",
]  # fmt: skip
_FROM_HISTORY = ("volume_ratio", "rsi", "return_", "from_average_")
"""How the names of the figures that need past prices begin."""
_FROM_DIVIDENDS = frozenset(["dividend_percent", "yield_percent"])
_FROM_REPORTS = frozenset(["pe", "pb"])
Sector: TypeAlias = Literal[SectorName, "insurance"]
Bound = Annotated[Decimal, Field(ge=-(10**12), le=10**12)]
_IF_KNOWN = Field(exclude_if=lambda value: value is None)
_Return = Annotated[Decimal | None, facts.percent("return", "signed"), _IF_KNOWN]
_Distance = Annotated[Decimal | None, facts.percent("distance", "signed"), _IF_KNOWN]


class Condition(BaseModel):
    """Bounds on one figure."""

    model_config = ConfigDict(extra="forbid")

    figure: Figure
    min: Bound | None = None
    max: Bound | None = None

    def holds(self, value: Decimal) -> bool:
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)


class Match(BaseModel):
    """One security that passed a screen."""

    symbol: str
    name: str | None = None
    date: dt.date
    price: Annotated[Decimal, facts.money("price")]
    change_percent: Annotated[Decimal | None, facts.percent("change", "signed")]
    pe: Annotated[Decimal | None, facts.number("pe")]
    dividend_percent: Annotated[Decimal | None, facts.percent("dividend")]
    turnover: Annotated[Decimal | None, facts.money("turnover")]
    below_high_percent: Annotated[Decimal | None, facts.percent("distance")]
    above_low_percent: Annotated[Decimal | None, facts.percent("distance")]
    pb: Annotated[Decimal | None, facts.number("pb")] = None
    yield_percent: Annotated[Decimal | None, facts.percent("yield")] = None
    volume: Annotated[int | None, facts.units("volume")] = None
    at_limit: Literal["upper", "lower"] | None = None
    volume_ratio: Annotated[Decimal | None, facts.number("volume_ratio"), _IF_KNOWN] = None
    """This and those below are worked out only if the screen asks for one of them."""
    rsi: Annotated[Decimal | None, facts.number("rsi"), _IF_KNOWN] = None
    return_1w_percent: _Return = None
    return_1m_percent: _Return = None
    return_3m_percent: _Return = None
    return_6m_percent: _Return = None
    return_1y_percent: _Return = None
    from_average_20_percent: _Distance = None
    from_average_50_percent: _Distance = None
    from_average_200_percent: _Distance = None


class Screen(Result):
    """One page of the securities that passed a screen, and how many were left out."""

    size_factor: ClassVar[int] = 2

    total: Annotated[int, facts.number()]
    page: Annotated[int, facts.number()]
    pages: Annotated[int, facts.number()]
    left_out_as_unknown: Annotated[int, facts.number()]
    screened: Annotated[int | None, facts.number()] = None
    """How many shares were tried, of which `total` met the conditions."""
    unknown_figures: Annotated[dict[Figure, int], facts.number()] = Field({})
    """For each figure in a condition, how many were left out for want of it."""
    left_out_without_sector: Annotated[int, facts.number()] = 0
    """They may belong to the sector that was asked for, and were not tried."""
    left_out_without_recent_price: Annotated[int, facts.number()] = 0
    has_next_page: bool = False
    matches: list[Match]
    warnings: list[str] = Field([])
    figures: list[Figure] = Field(exclude=True)
    dated: list[Stamp] = Field(exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def labels(self, words: Words) -> tuple[str, ...]:
        return tuple(self.warnings)

    def card(self, words: Words) -> Card:
        lines = [
            " · ".join([f"{match.symbol} {words.show(match.price)}", *self._figures(words, match)])
            for match in self.matches
        ] or [words("screen.none")]
        if left_out := [*self._left_out(words), *self.warnings]:
            lines += ("", *left_out)
        if self.page < self.pages:
            lines += ("", words("screen.more", page=self.page + 1))
        title = words("screen.title", total=self.total, page=self.page, pages=self.pages)
        return Card(title=title, lines=tuple(lines), footer=footer(words, self.stamps()))

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (command_button(words, "sources"),)

    def _left_out(self, words: Words) -> Iterator[str]:
        if self.left_out_as_unknown:
            yield words("screen.unknown", count=self.left_out_as_unknown)
        for figure, count in self.unknown_figures.items():
            yield f"• {words(f'screen_figures.{figure}')}: {count}"
        if self.left_out_without_sector:
            yield words("screen.no_sector", count=self.left_out_without_sector)
        if self.left_out_without_recent_price:
            yield words("screen.no_price", count=self.left_out_without_recent_price)

    def _figures(self, words: Words, match: Match) -> list[str]:
        labelled = [
            words(f"screen.{figure}", value=_shown(words, figure, getattr(match, figure)))
            for figure in self.figures
            if figure != "price"
        ]
        return labelled + [words(f"screen.{side}_limit") for side in [match.at_limit] if side]


def _shown(words: Words, figure: Figure, value: Decimal | None) -> str:
    if figure == "turnover":
        return words.large_rupees(value)
    if figure == "volume" and value is not None:
        return words.units(Decimal(value))
    if figure.startswith(("change_", "return_", "from_average_")):
        return words.percent(value)
    return words.rate(value) if figure.endswith("_percent") else words.show(value)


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
    tried = [(security, quote) for security, quote in trading if _belongs(security, sector)]
    everything = await _matches(context, tried, figures, day)
    listed = sum(_belongs(security, sector) for security in board.securities.values())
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
        dated=[board.stamp(board.quotes[match.symbol], context.now) for match in shown],
    )


async def _warnings(context: Public, figures: list[Figure], tried: list[Match]) -> list[str]:
    warnings = [] if _FROM_REPORTS.isdisjoint(figures) else [await reports_warning(context)]
    if not _FROM_DIVIDENDS.isdisjoint(figures):
        stamp = await context.exchange.stamp_of("dividends")
        any_known = any(match.dividend_percent is not None for match in tried)
        warnings.append(await dividends_warning(context, stamp, any_known))
    return [warning for warning in warnings if warning]


def _belongs(security: Security, sector: Sector | None) -> bool:
    """The exchange lists a fund or a debenture under its issuer's sector."""
    if security.status in ("delisted", "suspended"):
        return False
    if sector == "mutual_fund":
        return security.instrument == "mutual_fund"
    if sector == "insurance":
        return _belongs(security, "life_insurance") or _belongs(security, "non_life_insurance")
    in_sector = sector is None or security.sector == INDICES[sector].sector
    return in_sector and security.instrument in ("equity", None)


def _may_belong(security: Security, sector: Sector | None) -> bool:
    """Whether all that keeps it out of the sector is that the exchange's list does not say."""
    if sector is None or not _belongs(security, None):
        return False
    return security.instrument is None if sector == "mutual_fund" else security.sector is None


async def _matches(
    context: Public, tried: Sequence[tuple[Security, Quote]], figures: list[Figure], day: dt.date
) -> list[Match]:
    database, pasts = context.database, {}
    if any(figure.startswith(_FROM_HISTORY) for figure in figures):
        pasts = await load_baselines(context, [quote for _, quote in tried])
    async with one_at_a_time("screens"):
        reported, paid = await profiles.read_all(database), await _dividends(context)
        matches = []
        for security, quote in tried:
            profile, past = reported.get(quote.symbol, Profile()), pasts.get(quote.symbol)
            known = _of_the_company(context, security, quote.bar, profile, paid[quote.symbol])
            known |= _of_the_day(context, security, quote.bar, day)
            known |= _of_the_past(quote.bar, past, day) if past else {}
            matches.append(_match(security, quote, known))
            if len(matches) % _BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
    return matches


async def _dividends(context: Public) -> defaultdict[str, list[Dividend]]:
    """Each company's dividends for the last two fiscal years, newest first."""
    paid: defaultdict[str, list[Dividend]] = defaultdict(list)
    since = str(fiscal_year_of(context.today) - 2)
    for dividend in await announcements.dividends_since(context.database, since):
        paid[dividend.symbol].append(dividend)
    return paid


def _match(security: Security, quote: Quote, figures: dict[str, Any]) -> Match:
    year = year_range(quote)
    return Match(
        symbol=quote.symbol,
        name=security.name,
        date=quote.bar.day,
        price=quote.bar.close,
        below_high_percent=year.below_52_week_high_percent,
        above_low_percent=year.above_52_week_low_percent,
        **figures,
    )


def _of_the_company(
    context: Public, security: Security, bar: Bar, profile: Profile, paid: Sequence[Dividend]
) -> dict[str, Any]:
    rules = context.exchange.rules
    par = profile.par_value or rules.par_of(security.symbol, security.instrument or "equity")
    latest = [one.total_percent for one in paid if one.fiscal_year == paid[0].fiscal_year]
    return {
        "pe": profile.price_to_earnings(bar.close),
        "pb": ratios.multiple(bar.close, profile.book_value),
        "dividend_percent": sum(latest) if latest else None,
        "yield_percent": ratios.cash_yield(paid, par, bar.close, context.today),
    }


def _of_the_day(context: Public, security: Security, bar: Bar, day: dt.date) -> dict[str, Any]:
    """Unknown for a security that did not trade on the market's latest day."""
    figures: dict[str, Any] = {
        name: getattr(bar, name) if bar.day >= day else None
        for name in ("change_percent", "turnover", "volume")
    }
    if bar.day >= day and bar.previous_close:
        rules = context.exchange.rules
        lower, upper = rules.price_limits(bar.previous_close, security.instrument, bar.day)
        if not lower < bar.close < upper:
            figures["at_limit"] = "upper" if bar.close >= upper else "lower"
    return figures


def _of_the_past(bar: Bar, past: Baseline, day: dt.date) -> dict[str, Any]:
    return {
        "rsi": past.rsi(bar),
        "volume_ratio": past.volume_ratio(bar) if bar.day >= day else None,
        **{f"return_{span}_percent": past.return_percent(bar, span) for span in RETURN_DAYS},
        **{f"from_average_{n}_percent": past.percent_from_average(bar, n) for n in AVERAGE_DAYS},
    }
