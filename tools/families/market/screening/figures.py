"""Works out, for each security, the figures that a screen can filter and sort by."""

import asyncio
import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from market.companies import announcements, profiles, ratios
from market.companies.announcements import Dividend
from market.prices.baselines import AVERAGE_DAYS, RETURN_DAYS, Baseline
from market.sambat import fiscal_year_of
from market.values import Bar, Profile, Quote, Security
from messaging.heavy_work import one_at_a_time
from tools.context import Public
from tools.families.market.screening.result import Figure, Match
from tools.families.market.year_range import year_range
from tools.past_prices import load_baselines

_BETWEEN_PAUSES = 25
"""Securities that are worked out before others get the event loop."""
_FROM_HISTORY = ("volume_ratio", "rsi", "return_", "from_average_")
"""How the names of the figures that need past prices begin."""


async def with_figures(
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
