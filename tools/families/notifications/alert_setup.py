"""Checks a new alert's terms, and sets it against the latest prices."""

from dataclasses import replace
from decimal import Decimal

from market.companies.untraded import no_longer_traded
from market.prices.baselines import Baseline
from market.rules import in_force
from market.symbols.indices import Index
from market.values import Quote, Security
from portfolio.alerts.conditions import (
    FROM_HISTORY,
    HOLDINGS,
    LEVELS,
    MOVES,
    RSI_LEVELS,
    WITH_A_VALUE,
    Alert,
    Condition,
    Kind,
    readings_of,
)
from tools.accounts import books_of
from tools.context import Personal
from tools.dated import footer
from tools.past_prices import load_baselines
from tools.results import PublicRefusal

USUAL_VALUES: dict[Kind | None, Decimal] = {
    "volume": Decimal(2),
    "rsi_above": Decimal(70),
    "rsi_below": Decimal(30),
}
_FOR_AN_INDEX = (*LEVELS, *MOVES, "trailing", None)


def checked_condition(
    of: Security | Index, quote: Quote | None, condition: Condition | None, value: Decimal | None
) -> Condition | None:
    """With only a number, the direction follows from the price."""
    if of.symbol == HOLDINGS and condition in (*LEVELS, None):
        raise PublicRefusal("alert_not_for_holdings")
    if value and not condition:
        if quote is None:
            raise PublicRefusal("which_direction")
        return "above" if value >= quote.bar.close else "below"
    if (condition in WITH_A_VALUE) != (value is not None):
        raise PublicRefusal("alert_needs_a_value" if value is None else "alert_takes_no_value")
    if isinstance(of, Index) and condition not in _FOR_AN_INDEX:
        raise PublicRefusal("alert_not_for_an_index")
    if condition == "trailing" and quote is None and of.symbol != HOLDINGS:
        raise PublicRefusal("no_price", symbol=of.symbol)
    return condition


def check_value(context: Personal, condition: Condition | None, value: Decimal | None) -> None:
    """Refuses a value that could never be reached, or that always is."""
    if value is None:
        return
    most = in_force(context.exchange.rules.daily_limit, context.today).percent
    if condition in MOVES and value > most:
        raise PublicRefusal("move_past_the_limit", limit=context.words.rate(most))
    if condition in (*RSI_LEVELS, "trailing") and value >= 100:
        raise PublicRefusal("alert_under_100")
    if condition == "volume" and not 1 < value <= 100:
        raise PublicRefusal("alert_volume_multiple")


async def baselines_for(context: Personal, kind: Kind, quotes: list[Quote]) -> dict[str, Baseline]:
    return await load_baselines(context, quotes) if kind in FROM_HISTORY else {}


async def quotes_of_holdings(context: Personal) -> list[Quote]:
    """Of all that is held in any of the user's accounts, and still trades on NEPSE."""
    books, board = await books_of(context, None), context.exchange.last_known
    held = {symbol for book in books for symbol in book.positions if book.held(symbol) > 0}
    traded = held.difference(no_longer_traded(board), board.open_ended)
    return [board.quotes[symbol] for symbol in sorted(traded) if symbol in board.quotes]


def new_alert(
    context: Personal, symbol: str, quote: Quote | None, kind: Kind, value: Decimal | None
) -> Alert:
    priced_on = quote.bar.day if quote else context.today
    peak = quote.bar.close if quote and kind == "trailing" else None
    alert = Alert(symbol, kind, value, priced_on, context.today, user_id=context.user, peak=peak)
    return alert.armed()


def held_off_if_reached(
    context: Personal, alert: Alert, quote: Quote, baseline: Baseline | None
) -> Alert:
    board = context.exchange.last_known
    security = board.securities.get(quote.symbol)
    instrument = security.instrument if security else None
    readings = readings_of(quote, instrument, context.exchange.rules, baseline)
    if board.stamp(quote, context.now).stale or not alert.is_reached(readings):
        return alert
    return alert.held_off(board.calendar.next_trading_day(quote.bar.day))


def on_one_holding(context: Personal, parent: Alert, quote: Quote) -> Alert:
    alert = new_alert(context, quote.symbol, quote, parent.kind, parent.value)
    return replace(alert, parent_id=parent.id)


def set_up(
    context: Personal, alert: Alert, quote: Quote | None, baseline: Baseline | None
) -> tuple[Alert, list[str]]:
    """The alert as it is to be stored, and what its owner should know of it."""
    if quote is None or alert.kind in ("watch", "disclosure"):
        return alert, []
    words, stamp = context.words, context.exchange.last_known.stamp(quote, context.now)
    remarks = [words("watch.either_way")] * (alert.kind == "move")
    remarks += [
        words("watch.now", price=quote.bar.close),
        *details(context, alert, quote, baseline),
    ]
    stored = held_off_if_reached(context, alert, quote, baseline)
    if stored != alert:
        side = alert.kind.removeprefix("rsi_")
        key = f"watch.already_{side}" if stored.state == "waiting" else "watch.already_today"
        remarks.append(words(key, back=words.exact(abs(stored.level or 0)), day=stored.from_day))
    return stored, [*remarks, *footer(words, [stamp])]


def details(context: Personal, alert: Alert, quote: Quote, baseline: Baseline | None) -> list[str]:
    """The figure that the alert watches, where that is not the price."""
    words, bar, baseline = context.words, quote.bar, baseline or Baseline()
    if alert.kind == "trailing":
        return [words("alerts.trail", peak=alert.peak, stop=alert.stop)]
    if alert.kind in RSI_LEVELS and (rsi := baseline.rsi(bar)) is not None:
        return [words("history.rsi", rsi=rsi)]
    if alert.kind == "volume" and (ratio := baseline.volume_ratio(bar)) is not None:
        return [words("alerts.volume", units=words.units(Decimal(bar.volume or 0)), ratio=ratio)]
    return [words("alerts.too_few_days")] * (alert.kind in FROM_HISTORY)
