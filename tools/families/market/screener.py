"""Finding securities by their figures."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from market import facts
from market.board import Stamp
from market.companies import announcements, profiles
from market.sambat import fiscal_year_of
from market.symbols.indices import INDICES, SectorName
from market.values import Profile, Quote, Security
from messaging.replies import Button, Card
from messaging.words import Words
from tools.arguments import Page, known_board
from tools.buttons import command_button
from tools.context import Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.market.year_range import year_range
from tools.results import PublicRefusal, Result

PAGE_SIZE = 10
_DORMANT = dt.timedelta(days=30)

Figure: TypeAlias = Literal[
    "price", "change_percent", "pe", "dividend_percent", "turnover", "below_high_percent",
    "above_low_percent",
]  # fmt: skip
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


class Screen(Result):
    """One page of the securities that passed a screen, and how many were left out."""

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
    figures: list[Figure] = Field(exclude=True)
    dated: list[Stamp] = Field(exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def card(self, words: Words) -> Card:
        lines = [
            " · ".join([f"{match.symbol} {words.show(match.price)}", *self._figures(words, match)])
            for match in self.matches
        ] or [words("screen.none")]
        if left_out := list(self._left_out(words)):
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
        shown = {"change_percent": words.percent, "turnover": words.large_rupees, "pe": words.show}
        return [
            words(f"screen.{figure}", value=shown.get(figure, words.rate)(getattr(match, figure)))
            for figure in self.figures
            if figure != "price"
        ]


@tool(Risk.LOW)
async def screen_stocks(
    context: Public,
    sector: Sector | None = None,
    where: Annotated[list[Condition], Field(max_length=8)] | None = None,
    sort_by: Figure = "turnover",
    ascending: bool = False,
    page: Page = 1,
) -> Screen:
    """Lists the shares that meet conditions, sorted, ten to a page.

    Use it for "which banks are under Rs 250", the lowest P/E, the highest dividend, or shares near
    a 52-week high or low. Do not use it for a named company, or to recommend anything. It needs
    nothing. dividend_percent is the latest yearly bonus plus cash, on par value; below_high_percent
    and above_low_percent are distances from the 52-week high and low. A share whose figure is
    unknown fails a condition on it, and sorts last.
    """
    board, conditions = await known_board(context), where or []
    day = await context.exchange.whole_day()
    if day is None:
        raise PublicRefusal("no_market_data")
    await context.exchange.fetch_announcements("dividends")
    reported, paid = await profiles.read_all(context.database), await _dividends(context)
    trading = [(security, q) for security, q in board.quoted() if day - q.bar.day <= _DORMANT]
    everything = [
        _match(security, quote, reported.get(quote.symbol, Profile()), paid.get(quote.symbol), day)
        for security, quote in trading
        if _belongs(security, sector)
    ]
    listed = sum(_belongs(security, sector) for security in board.securities.values())
    unknown = {c.figure: sum(getattr(m, c.figure) is None for m in everything) for c in conditions}
    known = [m for m in everything if all(getattr(m, c.figure) is not None for c in conditions)]
    found = [m for m in known if all(c.holds(getattr(m, c.figure)) for c in conditions)]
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
        figures=list(dict.fromkeys([sort_by, *(condition.figure for condition in conditions)])),
        dated=[board.stamp(board.quotes[match.symbol], context.now) for match in shown],
    )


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


async def _dividends(context: Public) -> dict[str, Decimal]:
    """Each company's total for the last year that it paid for, if that is one of the last two."""
    years: defaultdict[str, defaultdict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    since = str(fiscal_year_of(context.today) - 2)
    for dividend in await announcements.dividends_since(context.database, since):
        years[dividend.symbol][dividend.fiscal_year] += dividend.total_percent
    return {symbol: totals[max(totals)] for symbol, totals in years.items()}


def _match(
    security: Security, quote: Quote, profile: Profile, dividend: Decimal | None, day: dt.date
) -> Match:
    bar, year = quote.bar, year_range(quote)
    return Match(
        symbol=quote.symbol,
        name=security.name,
        date=bar.day,
        price=bar.close,
        change_percent=bar.change_percent if bar.day >= day else None,
        pe=profile.price_to_earnings(bar.close),
        dividend_percent=dividend,
        turnover=bar.turnover if bar.day >= day else None,
        below_high_percent=year.below_52_week_high_percent,
        above_low_percent=year.above_52_week_low_percent,
    )
