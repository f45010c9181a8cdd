"""How holdings are listed on the portfolio's card: in brief, in some order, or in detail."""

import datetime as dt
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal, TypeAlias, get_args

from messaging.replies import Button
from messaging.words import Words, signed
from portfolio.valuing.holdings import Holding

View: TypeAlias = Literal["value", "gain", "day", "name", "detail"]
VIEWS: tuple[View, ...] = get_args(View)

_UNKNOWN = "?"


def listing(words: Words, holdings: Sequence[Holding], view: View) -> list[str]:
    """It begins with an empty line. The holdings must be given with the most valuable first."""
    if view == "detail":
        return [line for holding in holdings for line in ("", *_in_detail(words, holding))]
    days = (h.date for h in holdings if h.date and h.change_percent is not None)  # a NAV has none
    latest = max(days, default=None)
    ordered = _in_order(holdings, view, latest)
    return ["", *(line for holding in ordered for line in _in_brief(words, holding, latest))]


def view_buttons(words: Words, shown: View, account: str) -> Iterator[Button]:
    for view in reversed(VIEWS):
        if view != shown:
            yield Button.running(words(f"views.{view}"), f"portfolio by:{view} {account}".strip())


def gain_text(words: Words, amount: Decimal | None, percent: Decimal | None = None) -> str:
    if amount is None:
        return words.show(None)
    return signed(amount) if percent is None else f"{signed(amount)} ({words.percent(percent)})"


def _days_change(holding: Holding, latest: dt.date | None) -> Decimal | None:
    """The holding's change, unless it is of an older day and would be taken for the latest."""
    return holding.change_percent if holding.date == latest else None


def _in_order(holdings: Sequence[Holding], view: View, latest: dt.date | None) -> list[Holding]:
    def highest_first(holding: Holding) -> tuple[bool, Decimal]:
        figure = _days_change(holding, latest) if view == "day" else holding.unrealised_gain_percent
        return figure is None, -(figure or Decimal(0))

    if view == "name":
        return sorted(holdings, key=lambda holding: holding.symbol)
    return list(holdings) if view == "value" else sorted(holdings, key=highest_first)


def _in_brief(words: Words, holding: Holding, latest: dt.date | None) -> Iterator[str]:
    units = f"{holding.symbol}: {words.units(holding.quantity)}"
    if holding.market_value is None:
        yield units
        return
    gain, day = (
        _UNKNOWN if percent is None else words.percent(percent)
        for percent in (holding.unrealised_gain_percent, _days_change(holding, latest))
    )
    yield f"{units} = {words.rupees(holding.market_value)}"
    yield "  " + words("holding.brief", gain=gain, day=day)


def _in_detail(words: Words, holding: Holding) -> Iterator[str]:
    units = f"{holding.symbol}: {words.units(holding.quantity)}"
    worth = f"{words.show(holding.price)} = {words.rupees(holding.market_value)}"
    yield f"{units} × {worth}" if holding.price else units
    yield words("portfolio.cost", wacc=holding.wacc, invested=holding.invested)
    if holding.units_of_unknown_cost and holding.invested is not None:
        yield words("portfolio.units_left_out", units=words.units(holding.units_of_unknown_cost))
    if holding.price:
        gain = gain_text(words, holding.unrealised_gain, holding.unrealised_gain_percent)
        yield words("portfolio.gain_and_net", gain=gain, net=holding.sale_would_net)
    if holding.todays_gain is not None:
        change = words.percent(holding.change_percent)
        yield words("holding.day", gain=signed(holding.todays_gain), change=change)
    if holding.pending_bonus_units:
        yield words("portfolio.pending", units=holding.pending_bonus_units)
    if holding.days_to_long_term is not None:
        yield words("portfolio.long_term", days=holding.days_to_long_term)
