"""Where a price stands in its 52-week range."""

from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel

from market import facts
from market.values import Quote, percent_change


class YearRange(BaseModel):
    """The fields that a result gains by also inheriting from this."""

    low_52_weeks: Annotated[Decimal | None, facts.money("low", period="52")] = None
    high_52_weeks: Annotated[Decimal | None, facts.money("high", period="52")] = None
    below_52_week_high: Annotated[Decimal | None, facts.money("distance")] = None
    below_52_week_high_percent: Annotated[Decimal | None, facts.percent("distance")] = None
    above_52_week_low: Annotated[Decimal | None, facts.money("distance")] = None
    above_52_week_low_percent: Annotated[Decimal | None, facts.percent("distance")] = None


def year_range(quote: Quote | None) -> YearRange:
    if quote is None:
        return YearRange()
    price, low, high = quote.bar.close, quote.year_low, quote.year_high
    return YearRange(
        low_52_weeks=low,
        high_52_weeks=high,
        below_52_week_high=high - price if high else None,
        below_52_week_high_percent=-percent_change(high, price) if high else None,
        above_52_week_low=price - low if low else None,
        above_52_week_low_percent=percent_change(low, price) if low else None,
    )
