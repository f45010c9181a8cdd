"""Changes the watchlist, and sets and removes its alerts."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from market.companies.untraded import no_longer_traded
from market.prices.baselines import Baseline
from market.symbols.indices import Index
from market.values import Quote, Security, two_places
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio.alerts import stored
from portfolio.alerts.conditions import HOLDINGS, Alert, Condition
from store.database import Transaction
from tools.arguments import MOST_SYMBOLS, Price, check_typed
from tools.buttons import undo_button
from tools.context import Personal
from tools.definition import Risk, tool
from tools.families.notifications import alert_setup
from tools.families.notifications.watchlist_names import (
    ALL_HOLDINGS,
    describe,
    means_holdings,
    shown_name,
    subject_of,
    typed_name,
)
from tools.periods import Subject, find_subject, name_of
from tools.results import Plan, PublicRefusal, Refusal, Result
from tools.runtime.limits import LimitReached
from users import preferences


class Changed(Result):
    """Confirms a change to the watchlist or its alerts."""

    done: str
    remarks: list[str]
    undo: str | None = Field(None, exclude=True)
    """A command line that takes back exactly this change, if there is one."""

    def card(self, words: Words) -> Card:
        return Card(lines=(self.done, *self.remarks))

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (undo_button(words, self.undo),) if self.undo else ()


@tool(Risk.HIGH)
async def change_watchlist(
    context: Personal,
    action: Literal["add", "remove"],
    symbol: Subject,
    condition: Annotated[
        Condition | None,
        Field(
            description="limit is the daily price limit; year_ means 52 weeks; move is the day's "
            "change either way, fall and rise one way; trailing is a fall from the peak since set"
        ),
    ] = None,
    value: Annotated[
        Price | None,
        Field(
            description="The price or index level; a percent for move, fall, rise and trailing; "
            "the RSI; for volume, a multiple of the 20-day average"
        ),
    ] = None,
    percent_from_price: Annotated[
        Decimal,
        Field(gt=-100, le=1000, description="Instead of value: -5 is 5% below the latest price"),
    ]
    | None = None,
) -> Plan:
    """Adds a security or index to the user's watchlist, sets an alert on it, or removes either.

    Use it for "watch NABIL", "tell me when it goes above 600" and "remove that alert"; adding an
    alert that has fired arms it again. Do not use it for deadlines or the daily digest. It needs
    the action and a symbol, and for an alert the condition; above, below and move need a value.
    With a value and no condition, the direction follows from the price. For "5% down from here" or
    a stop loss, give percent_from_price and do not look the price up. Removing with no condition or
    value removes the symbol and all its alerts. The symbol "holdings" sets one alert on all
    that the user holds, now or later. The user must approve it on a card.
    """
    if percent_from_price is not None:
        direction: Condition = "above" if percent_from_price > 0 else "below"
        if action != "add" or value or not percent_from_price or condition not in (None, direction):
            problem = "percent_from_price: adds an alert with no value; minus is below, plus above"
            raise PublicRefusal("bad_arguments", problem=problem)
        condition, value = direction, await _level(context, symbol, percent_from_price)
    return await _plan(context, action, symbol, condition, value)


async def _level(context: Personal, symbol: str, percent: Decimal) -> Decimal:
    of = await find_subject(context, symbol)
    if (quote := await _quote(context, of)) is None:
        raise PublicRefusal("no_price", symbol=name_of(of, context.words))
    level = two_places(quote.bar.close * (1 + percent / 100))
    check_typed({"price": level})
    return level


async def _quote(context: Personal, of: Security | Index) -> Quote | None:
    if isinstance(of, Security):
        quote = await context.exchange.quote(of)
        return None if of.symbol in no_longer_traded(context.exchange.last_known) else quote
    return context.exchange.last_known.quotes.get(of.symbol)


@tool(Risk.HIGH, offered=False)
async def change_watched_symbols(
    context: Personal,
    action: Literal["add", "remove"],
    symbols: Annotated[list[Subject], Field(min_length=1, max_length=MOST_SYMBOLS)],
) -> Plan:
    """Adds several securities or indices to the watchlist, or removes them: all, or none."""
    plans = [await _plan(context, action, symbol, None, None) for symbol in symbols]
    names = tuple(line for plan in plans for line in plan.card.lines)

    async def apply(tx: Transaction) -> Changed:
        for plan in plans:
            await plan.check(tx)  # here, since each counts towards the next one's limit
            await plan.apply(tx)
        key = "watch.added" if action == "add" else "watch.removed"
        return Changed(done=context.words(key, what=", ".join(names)), remarks=[])

    arguments = {"action": action, "symbols": [plan.arguments["symbol"] for plan in plans]}
    return Plan(arguments, Card(title=plans[0].card.title, lines=names), apply)


@tool(Risk.CRITICAL, offered=False)
async def clear_watchlist(context: Personal) -> Plan:
    """Removes everything from the user's watchlist, with all its alerts."""
    words = context.words

    async def check(connection: AsyncConnection) -> None:
        if not await stored.of_user(connection, context.user):
            raise Refusal("nothing_watched")

    async def apply(tx: Transaction) -> Changed:
        alerts, board = await stored.of_user(tx, context.user), context.exchange.last_known
        await stored.remove(tx, alerts)
        names = sorted({shown_name(subject_of(alert.symbol, board), words) for alert in alerts})
        return Changed(done=words("watch.removed", what=", ".join(names)), remarks=[])

    card = Card(title=words("watch.ask_clear"), lines=(words("watch.will_clear"),))
    return Plan({}, card, apply, check)


async def _plan(
    context: Personal,
    action: Literal["add", "remove"],
    symbol: str,
    condition: Condition | None,
    value: Decimal | None,
) -> Plan:
    of = ALL_HOLDINGS if means_holdings(symbol) else await find_subject(context, symbol)
    words, quote = context.words, None if of is ALL_HOLDINGS else await _quote(context, of)
    quotes: list[Quote] = []
    if action == "add":
        _check_it_is_listed(context, of)
        value = value or alert_setup.USUAL_VALUES.get(condition)
        condition = alert_setup.checked_condition(of, quote, condition, value)
        alert_setup.check_value(context, condition, value)
        held = await alert_setup.quotes_of_holdings(context) if of is ALL_HOLDINGS else []
        quotes = [quote] if quote else held
    pasts = await alert_setup.baselines_for(context, condition or "watch", quotes)
    what = _what(words, of, condition, value)

    def named(alert: Alert) -> bool:
        if action == "add":
            return (alert.symbol, alert.kind, alert.value) == (
                of.symbol,
                condition or "watch",
                value,
            )
        return (
            alert.symbol == of.symbol
            and condition in (None, alert.kind)
            and value in (None, alert.value)
        )

    async def check(connection: AsyncConnection) -> None:
        alerts, cap = await stored.of_user(connection, context.user), context.settings.limits.alerts
        if action == "remove" and not any(map(named, alerts)):
            raise Refusal("not_watched", what=what)
        if action == "add" and sum(not named(alert) for alert in alerts) >= cap:
            raise LimitReached("limit_alerts", cap=cap)

    async def apply(tx: Transaction) -> Changed:
        before = [a for a in await stored.of_user(tx, context.user) if a.symbol == of.symbol]
        await stored.remove(tx, filter(named, before))
        undo = _undo_line(action, of, condition, value, before)
        if action == "remove":
            return Changed(done=words("watch.removed", what=what), remarks=[], undo=undo)
        alert = alert_setup.new_alert(context, of.symbol, quote, condition or "watch", value)
        remarks = await _store(context, tx, alert, quotes, pasts)
        if condition and (await preferences.read(tx, context.user)).is_muted(context.now):
            remarks.append(words("watch.but_muted"))
        done = words("watch.alert_set" if condition else "watch.added", what=what)
        return Changed(done=done, remarks=remarks, undo=undo)

    title = "watch.ask_alert" if condition and action == "add" else f"watch.ask_{action}"
    arguments = {"action": action, "symbol": typed_name(of), "condition": condition, "value": value}
    return Plan(arguments, Card(title=words(title), lines=(what,)), apply, check)


async def _store(
    context: Personal,
    tx: Transaction,
    alert: Alert,
    quotes: list[Quote],
    pasts: dict[str, Baseline],
) -> list[str]:
    """Returns what its owner should know of it."""
    if alert.symbol != HOLDINGS:
        quote, past = next(iter(quotes), None), pasts.get(alert.symbol)
        alert, remarks = alert_setup.set_up(context, alert, quote, past)
        await stored.add(tx, alert)
        return remarks
    await stored.add(tx, alert, tripped=True)  # the ledger may have changed since it was read
    parent = (await stored.of_user(tx, context.user))[-1]
    for held in quotes:
        one, past = alert_setup.on_one_holding(context, parent, held), pasts.get(held.symbol)
        await stored.add(tx, alert_setup.held_off_if_reached(context, one, held, past))
    return [context.words("alerts.holdings_now", count=len(quotes))]


def _undo_line(
    action: Literal["add", "remove"],
    of: Security | Index,
    condition: Condition | None,
    value: Decimal | None,
    before: Sequence[Alert],
) -> str | None:
    """None for an alert that was removed or armed again, since no command restores its state."""
    name, had = typed_name(of), [(alert.kind, alert.value) for alert in before]
    if action == "remove":
        return f"watch {name}" if had == [("watch", None)] else None
    if condition is None:
        return None if had else f"unwatch {name}"
    level = "" if value is None else f" {value:f}"
    return None if (condition, value) in had else f"unwatch {name} {condition}{level}"


def _what(
    words: Words, of: Security | Index, condition: Condition | None, value: Decimal | None
) -> str:
    detail = describe(words, condition, value) if condition else value and words.exact(value)
    return f"{shown_name(of, words)}: {detail}" if detail else shown_name(of, words)


def _check_it_is_listed(context: Personal, of: Security | Index) -> None:
    """A suspended security can be watched, since it may trade again."""
    stopped = of.symbol in no_longer_traded(context.exchange.last_known)
    if stopped and isinstance(of, Security) and of.status in ("delisted", None):
        raise PublicRefusal("not_listed_now", symbol=of.symbol)
