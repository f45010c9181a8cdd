"""Companies' reported figures and ratios, side by side."""

import asyncio
import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field, computed_field

from market import facts
from market.board import Stamp
from market.companies import announcements, ratios, reports
from market.companies.announcements import Dividend
from market.companies.ranks import ranks
from market.companies.untraded import no_longer_traded
from market.sambat import fiscal_year_of
from market.sync.company_data import REPORTS
from market.values import Profile, Report, Security
from messaging.replies import Button, Card
from messaging.words import Words
from tools.arguments import MOST_SYMBOLS, Symbol, find_security
from tools.buttons import command_button
from tools.context import Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.market.companies.announcements import par_of
from tools.families.market.companies.company import dividends_warning, sector_name
from tools.families.market.companies.reports import (
    doubts,
    period_label,
    reports_warning,
    source_line,
)
from tools.results import PublicRefusal, Result

_YEARS_OF_DIVIDENDS = 5
_IN_NO_SOURCE = ("npl", "capital_adequacy", "distributable_profit")
_TABLES = (
    ("price", "pe", "pb"),
    ("eps", "book_value", "roe"),
    ("profit", "growth"),
    ("yield", "promoters"),
)
_RANKED_BY = ("eps", "roe", "profit")
_YEARS_IN_A_TABLE = 3
_WIDEST_ROW = 32
"""In characters, on a screen of 360 pixels."""


class SectorRank(BaseModel):
    """Places from the highest, among the sector's companies with a report for the same months."""

    among: Annotated[int, facts.number()]
    by_eps: Annotated[int | None, facts.number()]
    by_roe: Annotated[int | None, facts.number()]
    by_profit: Annotated[int | None, facts.number()]


class CompanyFigures(BaseModel):
    """One company's latest report, with the ratios on its latest price."""

    symbol: str
    sector: str | None
    report: str | None
    audited: bool | None
    date: dt.date | None
    """Of the price."""
    price: Annotated[Decimal | None, facts.money("price")]
    eps: Annotated[Decimal | None, facts.money("eps")]
    pe: Annotated[Decimal | None, facts.number("pe")]
    book_value: Annotated[Decimal | None, facts.money("book_value")]
    pb: Annotated[Decimal | None, facts.number("pb")]
    roe_percent: Annotated[Decimal | None, facts.percent("roe")]
    profit: Annotated[Decimal | None, facts.money("company_profit")]
    profit_year_before: Annotated[Decimal | None, facts.money("company_profit")]
    profit_growth_percent: Annotated[Decimal | None, facts.percent("profit_growth", "signed")]
    dividend_yield_percent: Annotated[Decimal | None, facts.percent("yield")]
    dividend_percents: Annotated[dict[str, Decimal] | None, facts.percent("dividend")]
    """Bonus and cash together, by fiscal year. None where there is no dividend data."""
    promoter_percent: Annotated[Decimal | None, facts.percent("promoter_share")]
    sector_rank: SectorRank | None


class Fundamentals(Result):
    """The figures of up to five companies."""

    companies: list[CompanyFigures]
    warnings: list[str]
    price_stamps: list[Stamp] = Field(exclude=True)
    shown: list[Report] = Field(exclude=True)

    @computed_field
    def unknown(self) -> list[str]:
        return list(_IN_NO_SOURCE)

    def stamps(self) -> Sequence[Stamp]:
        return self.price_stamps

    def labels(self, words: Words) -> tuple[str, ...]:
        return (*self._periods(words), *self._sources(words), *self.warnings)

    def card(self, words: Words) -> Card:
        lines = (
            *self._figure_lines(words),
            *self._periods(words),
            words("compare.basis"),
            "",
            *self._rank_lines(words),
            *self._dividend_lines(words),
            "",
            words("compare.in_no_source"),
            *self.warnings,
        )
        return Card(
            title=" · ".join(company.symbol for company in self.companies),
            lines=lines,
            footer=(*footer(words, self.stamps()), *self._sources(words)),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        symbols = [company.symbol for company in self.companies]
        each = (Button.running(symbol, f"company {symbol}") for symbol in symbols)
        return (command_button(words, "chart", f"{','.join(symbols)} 1y"), *each)

    def _sources(self, words: Words) -> list[str]:
        return [source_line(words, self.shown)] if self.shown else []

    def _periods(self, words: Words) -> Iterator[str]:
        by_period: defaultdict[str, list[str]] = defaultdict(list)
        for one in self.companies:
            label = one.report and period_label(words, one.report, bool(one.audited))
            by_period[label or words("compare.no_report")].append(one.symbol)
        return (f"{words.show(symbols)}: {label}" for label, symbols in by_period.items())

    def _figure_lines(self, words: Words) -> Iterator[str]:
        """With a row for each company, a table is as wide for five of them as for two."""
        cells = {company.symbol: _cells(words, company) for company in self.companies}
        for names in _TABLES:
            heads = [words(f"compare.{name}") for name in names]
            rows = {symbol: [own[name] for name in names] for symbol, own in cells.items()}
            if len(rows) == 1:
                yield from map("{}: {}".format, heads, *rows.values())
            else:
                yield from _table(heads, rows)
            yield ""

    def _rank_lines(self, words: Words) -> Iterator[str]:
        by_sector: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        for company in self.companies:
            if rank := company.sector_rank:
                among = words("compare.among", sector=sector_name(company.sector), count=rank.among)
                places = (rank.by_eps, rank.by_roe, rank.by_profit)
                by_sector[among][company.symbol] = [*map(words.show, places)]
        yield words("compare.ranks")
        for among, rows in by_sector.items():
            yield among
            yield from _table([words(f"compare.{name}") for name in _RANKED_BY], rows)
        yield from (f"{c.symbol}: {words.show(None)}" for c in self.companies if not c.sector_rank)

    def _dividend_lines(self, words: Words) -> Iterator[str]:
        paid = {c.symbol: c.dividend_percents or {} for c in self.companies}
        years = sorted({year for own in paid.values() for year in own}, reverse=True)
        if all(company.dividend_percents is None for company in self.companies):
            return  # a warning says that there is no data
        yield ""
        yield words("compare.dividends" if years else "compare.no_dividends")
        for first in range(0, len(years), _YEARS_IN_A_TABLE):
            shown = years[first : first + _YEARS_IN_A_TABLE]
            rows = {
                symbol: [words.rate(own[year]) if year in own else "–" for year in shown]
                for symbol, own in paid.items()
            }
            yield from _table(shown, rows)


def _table(heads: Sequence[str], rows: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """A cell that would make its row too wide for a phone goes on the next line."""
    yield " · ".join(heads)
    for symbol, (first, *others) in rows.items():
        line = f"{symbol}: {first}"
        for cell in others:
            if len(f"{line} · {cell}") > _WIDEST_ROW:
                yield line
                line = ""
            line += f" · {cell}"
        yield line


def _cells(words: Words, company: CompanyFigures) -> dict[str, str]:
    return {
        "price": words.show(company.price),
        "pe": _multiple(words, company.pe, company.eps),
        "pb": _multiple(words, company.pb, company.book_value),
        "eps": words.show(company.eps),
        "book_value": words.show(company.book_value),
        "roe": words.rate(company.roe_percent),
        "profit": words.large_rupees(company.profit),
        "growth": _growth(words, company),
        "yield": words.rate(company.dividend_yield_percent),
        "promoters": words.rate(company.promoter_percent),
    }


def _multiple(words: Words, multiple: Decimal | None, per_share: Decimal | None) -> str:
    return words("compare.negative") if per_share and per_share < 0 else words.show(multiple)


def _growth(words: Words, company: CompanyFigures) -> str:
    before = company.profit_year_before
    if before is not None and before < 0:
        return words("compare.from_a_loss", amount=words.large_rupees(-before))
    return words.percent(company.profit_growth_percent)


@tool(Risk.LOW)
async def get_fundamentals(
    context: Public, symbols: Annotated[list[Symbol], Field(min_length=1, max_length=MOST_SYMBOLS)]
) -> Fundamentals:
    """Compares companies' EPS, P/E, book value, P/B, ROE, profit, dividends and sector ranks.

    Use it to compare companies, and for one company's P/B, ROE, profit growth, promoters' share or
    rank. Do not use it for past returns, funds or debentures. It needs one to five symbols. Name
    each figure's report and whether it is audited. Profit is year to date, and its growth is on the
    same months a year before; EPS and ROE are annualised. Nulls and all in `unknown` are not known:
    say so, and never supply them from memory.
    """
    securities = list(dict.fromkeys([await find_security(context, name) for name in symbols]))
    return await fundamentals_of(context, securities)


async def fundamentals_of(context: Public, securities: Sequence[Security]) -> Fundamentals:
    for security in securities:
        if security.instrument not in ("equity", None):
            raise PublicRefusal("files_no_reports", symbol=security.symbol)
    profiles, _ = await asyncio.gather(
        asyncio.gather(*map(context.exchange.profile, securities)),
        context.exchange.fetch_announcements("dividends", REPORTS),
    )
    board, companies, shown, warnings = context.exchange.last_known, [], [], list[str]()
    stored = await reports.read(context.database, [security.symbol for security in securities])
    for security, profile in zip(securities, profiles, strict=True):
        filed = reports.with_profile(stored[security.symbol], profile)
        par = await par_of(context, security.symbol)
        companies.append(await _figures(context, security, profile, filed, par))
        if filed:
            shown.append(filed[-1])
            warnings += doubts(context, security.symbol, filed[-1], par)
    any_paid = any(company.dividend_percents for company in companies)
    of_dividends = await context.exchange.stamp_of("dividends")
    of_sources = [
        await reports_warning(context),
        await dividends_warning(context, of_dividends, any_paid),
    ]
    priced = (board.quotes[company.symbol] for company in companies if company.price)
    return Fundamentals(
        companies=companies,
        warnings=[*warnings, *filter(None, of_sources)],
        price_stamps=[board.stamp(quote, context.now) for quote in priced],
        shown=shown,
    )


async def _figures(
    context: Public, security: Security, profile: Profile, filed: Sequence[Report], par: Decimal
) -> CompanyFigures:
    board, symbol, today = context.exchange.last_known, security.symbol, context.today
    quote = None if symbol in no_longer_traded(board) else board.quotes.get(symbol)
    price = quote.bar.close if quote else None
    # A feed may give figures without saying which quarter they are of.
    latest = filed[-1] if filed else Report(0, 0, profile.eps, profile.book_value)
    earlier = ratios.of_the_same_months(filed, latest.year - 1, latest.quarter)
    dividends = await announcements.dividends_of(context.database, symbol)
    has_dividend_data = dividends or await context.exchange.stamp_of("dividends")
    return CompanyFigures(
        symbol=symbol,
        sector=security.sector,
        report=reports.name_of(latest) if filed else None,
        audited=latest.quarter == reports.ANNUAL if filed else None,
        date=quote.bar.day if quote else None,
        price=price,
        eps=latest.eps,
        pe=ratios.multiple(price, latest.eps),
        book_value=latest.book_value,
        pb=ratios.multiple(price, latest.book_value),
        roe_percent=ratios.return_on_equity(latest),
        profit=latest.profit,
        profit_year_before=earlier.profit if earlier else None,
        profit_growth_percent=ratios.profit_growth(latest, earlier),
        dividend_yield_percent=ratios.cash_yield(dividends, par, price, today) if price else None,
        dividend_percents=_by_year(dividends, today) if has_dividend_data else None,
        promoter_percent=profile.promoter_percent,
        sector_rank=await _sector_rank(context, security, latest),
    )


def _by_year(dividends: Sequence[Dividend], today: dt.date) -> dict[str, Decimal]:
    first_year = str(fiscal_year_of(today) - _YEARS_OF_DIVIDENDS)
    totals: defaultdict[str, Decimal] = defaultdict(Decimal)
    for one in dividends:
        if one.fiscal_year >= first_year and one.total_percent:
            totals[f"{one.fiscal_year[:5]}{one.fiscal_year[-2:]}"] += one.total_percent
    return dict(totals)


async def _sector_rank(context: Public, security: Security, latest: Report) -> SectorRank | None:
    others = [
        other
        for other in context.exchange.last_known.securities.values()
        if other.sector == security.sector and other.symbol != security.symbol
        if other.instrument == "equity" and other.status != "delisted"
    ]
    symbols = [other.symbol for other in others]
    found = ranks(latest, await reports.read(context.database, symbols, latest.year))
    if found is None or security.sector is None:
        return None
    return SectorRank(
        among=found.companies, by_eps=found.eps, by_roe=found.roe, by_profit=found.profit
    )
