"""What is held of each security, added up across accounts."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel

from market import facts
from market.values import Bar, Quote, four_places, two_places
from portfolio.valuing.valuation import Valued, known_total


class Holding(BaseModel):
    """One security across accounts. Cost and gain leave out any units of unknown cost."""

    symbol: str
    quantity: Annotated[Decimal, facts.units("quantity")]
    wacc: Annotated[Decimal | None, facts.money("cost")]
    invested: Annotated[Decimal | None, facts.money("invested")]
    """Cash really paid. WACC counts bonus shares at par, which nobody paid."""
    price: Annotated[Decimal | None, facts.money("price")]
    date: dt.date | None
    market_value: Annotated[Decimal | None, facts.money("value")]
    pending_bonus_units: Annotated[int, facts.units("quantity")]
    unrealised_gain: Annotated[Decimal | None, facts.money("gain", "signed")]
    unrealised_gain_percent: Annotated[Decimal | None, facts.percent("gain", "signed")] = None
    todays_gain: Annotated[Decimal | None, facts.money("todays_gain", "signed")]
    sale_would_net: Annotated[Decimal | None, facts.money("net")]
    allocation_percent: Annotated[Decimal | None, facts.percent("allocation")] = None
    days_to_long_term: Annotated[int | None, facts.number()]
    units_of_unknown_cost: Annotated[Decimal, facts.units("quantity")] = Decimal(0)
    value_of_unknown_cost: Annotated[Decimal | None, facts.money("value")] = None
    value_with_pending_bonus: Annotated[Decimal | None, facts.money("value")] = None
    change_percent: Annotated[Decimal | None, facts.percent("change", "signed")] = None
    """Of the price, on its latest day."""


def holdings_of(
    valued: Iterable[Valued], quotes: Mapping[str, Quote], today: dt.date
) -> list[Holding]:
    """The most valuable first."""
    by_symbol: defaultdict[str, list[Valued]] = defaultdict(list)
    for part in valued:
        by_symbol[part.position.symbol].append(part)
    holdings = [_holding(parts, quotes.get(symbol), today) for symbol, parts in by_symbol.items()]
    total = sum_of_known(holding.market_value for holding in holdings)
    for holding in holdings:
        if total and holding.market_value is not None:
            holding.allocation_percent = two_places(100 * holding.market_value / total)
    return sorted(holdings, key=lambda holding: (-(holding.market_value or 0), holding.symbol))


def _holding(parts: Sequence[Valued], quote: Quote | None, today: dt.date) -> Holding:
    quantity = sum((part.position.quantity for part in parts), Decimal(0))
    known = [cost for part in parts if (cost := part.position.known_part)]
    priced_units = sum((cost.quantity for cost in known), Decimal(0))
    tax_cost = sum((cost.tax_cost for cost in known), Decimal(0))
    invested = sum_of_known(cost.invested for cost in known) if known else None
    worth = _all_known(amount for part in parts for amount in (part.value, part.pending_value))
    left_out = _all_known(part.value_of_unknown_cost for part in parts)
    gain = None
    if worth is not None and left_out is not None and invested is not None:
        gain = worth - left_out - invested
    turning = min((part.next_long_term for part in parts if part.next_long_term), default=None)
    return Holding(
        symbol=parts[0].position.symbol,
        quantity=quantity,
        wacc=four_places(tax_cost / priced_units) if tax_cost else None,
        invested=invested,
        price=quote.bar.close if quote else None,
        date=quote.bar.day if quote else None,
        market_value=_all_known(part.value for part in parts),
        pending_bonus_units=sum(part.bonuses.pending for part in parts),
        unrealised_gain=gain,
        unrealised_gain_percent=percent_of(gain, invested),
        todays_gain=_all_known(part.days_gain for part in parts),
        sale_would_net=_all_known(part.sale_nets for part in parts),
        days_to_long_term=(turning - today).days if turning else None,
        units_of_unknown_cost=quantity - priced_units,
        value_of_unknown_cost=left_out,
        value_with_pending_bonus=worth,
        change_percent=_change_percent(quote.bar) if quote else None,
    )


def _change_percent(bar: Bar) -> Decimal | None:
    return None if bar.change is None else percent_of(bar.change, bar.close - bar.change)


def percent_of(part: Decimal | None, whole: Decimal | None) -> Decimal | None:
    return two_places(100 * part / whole) if part is not None and whole else None


def sum_of_known(amounts: Iterable[Decimal | None]) -> Decimal | None:
    """None only if there are parts, and none of them is known."""
    parts = list(amounts)
    known = [part for part in parts if part is not None]
    return two_places(sum(known, Decimal(0))) if known or not parts else None


def _all_known(amounts: Iterable[Decimal | None]) -> Decimal | None:
    total = known_total(amounts)
    return None if total is None else two_places(total)
