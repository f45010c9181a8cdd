"""The watchlist, and setting and removing its alerts."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from sqlalchemy.ext.asyncio import AsyncConnection

from market import facts
from market.board import Board, Stamp
from market.companies.untraded import no_longer_traded
from market.rules import in_force
from market.symbols.indices import INDICES, Index
from market.values import Quote, Security, two_places
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio.alerts import stored
from portfolio.alerts.conditions import WITH_A_VALUE, Alert, Condition, Kind, readings_of
from store.database import Transaction
from tools.arguments import MOST_SYMBOLS, Price, check_typed
from tools.buttons import refresh_button, undo_button
from tools.context import Personal
from tools.dated import footer
from tools.definition import Risk, tool
from tools.periods import Subject, find_subject, name_of
from tools.results import Plan, PublicRefusal, Refusal, Result
from tools.runtime.limits import LimitReached
from users import preferences

_INDICES = {index.symbol: index for index in INDICES.values()}


def subject_of(symbol: str, board: Board) -> Security | Index:
    return _INDICES.get(symbol) or board.securities.get(symbol) or Security(symbol, symbol)


def typed_name(of: Security | Index) -> str:
    return of.name if isinstance(of, Index) else of.symbol


def describe(words: Words, kind: Kind, value: Decimal | None) -> str:
    return words(f"conditions.{kind}", value=words.exact(value))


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
        Field(description="limit is the daily price limit; year_ means 52 weeks"),
    ] = None,
    value: Annotated[
        Price | None, Field(description="The price or index level; for a move, the day's percent")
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
    value removes the symbol and all its alerts. The user must approve it on a card.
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
        names = sorted({name_of(subject_of(alert.symbol, board), words) for alert in alerts})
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
    of, words = await find_subject(context, symbol), context.words
    quote = await _quote(context, of)
    if action == "add":
        _check_it_is_listed(context, of)
        condition = _checked(of, quote, condition, value)
        _check_it_can_move(context, condition, value)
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
        alert, remarks = _set_up(context, of, quote, condition or "watch", value)
        await stored.add(tx, alert)
        if condition and (await preferences.read(tx, context.user)).is_muted(context.now):
            remarks.append(words("watch.but_muted"))
        done = words("watch.alert_set" if condition else "watch.added", what=what)
        return Changed(done=done, remarks=remarks, undo=undo)

    title = "watch.ask_alert" if condition and action == "add" else f"watch.ask_{action}"
    arguments = {"action": action, "symbol": typed_name(of), "condition": condition, "value": value}
    return Plan(arguments, Card(title=words(title), lines=(what,)), apply, check)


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
    return f"{name_of(of, words)}: {detail}" if detail else name_of(of, words)


def _check_it_is_listed(context: Personal, of: Security | Index) -> None:
    """A suspended security can be watched, since it may trade again."""
    stopped = of.symbol in no_longer_traded(context.exchange.last_known)
    if stopped and isinstance(of, Security) and of.status in ("delisted", None):
        raise PublicRefusal("not_listed_now", symbol=of.symbol)


def _checked(
    of: Security | Index, quote: Quote | None, condition: Condition | None, value: Decimal | None
) -> Condition | None:
    if value and not condition:
        if quote is None:
            raise PublicRefusal("which_direction")
        return "above" if value >= quote.bar.close else "below"
    if (condition in WITH_A_VALUE) != (value is not None):
        raise PublicRefusal("alert_needs_a_value" if value is None else "alert_takes_no_value")
    if isinstance(of, Index) and condition not in (*WITH_A_VALUE, None):
        raise PublicRefusal("alert_not_for_an_index")
    return condition


def _check_it_can_move(
    context: Personal, condition: Condition | None, value: Decimal | None
) -> None:
    most = in_force(context.exchange.rules.daily_limit, context.today).percent
    if condition == "move" and value and value > most:
        raise PublicRefusal("move_past_the_limit", limit=context.words.rate(most))


def _set_up(
    context: Personal, of: Security | Index, quote: Quote | None, kind: Kind, value: Decimal | None
) -> tuple[Alert, list[str]]:
    board, words, today = context.exchange.last_known, context.words, context.today
    priced_on = quote.bar.day if quote else today
    alert = Alert(of.symbol, kind, value, priced_on, today, user_id=context.user).armed()
    if quote is None or kind in ("watch", "disclosure"):
        return alert, []
    stamp = board.stamp(quote, context.now)
    remarks = [words("watch.now", price=quote.bar.close), *footer(words, [stamp])]
    instrument = of.instrument if isinstance(of, Security) else None
    if not stamp.stale and alert.is_reached(readings_of(quote, instrument, context.exchange.rules)):
        alert = alert.held_off(board.calendar.next_trading_day(quote.bar.day))
        key = f"watch.already_{kind}" if alert.state == "waiting" else "watch.already_today"
        back = words.exact(abs(alert.level or 0))
        remarks.insert(1, words(key, back=back, day=alert.from_day))
    return alert, [words("watch.either_way")] * (kind == "move") + remarks


class AlertRow(BaseModel):
    """One alert on a watched symbol."""

    condition: Condition
    value: Annotated[Decimal | None, facts.Measure("alert", None)]
    state: Literal["armed", "waiting", "fired"]


class Watched(BaseModel):
    """One watched symbol, with its price and its alerts."""

    symbol: str
    price: Annotated[Decimal | None, facts.money("price")]
    change_percent: Annotated[Decimal | None, facts.percent("change", "signed")]
    alerts: list[AlertRow]
    no_longer_traded: bool = False

    def line(self, words: Words) -> str:
        if self.no_longer_traded:
            return words("untraded.row", symbol=self.symbol)
        return f"{self.symbol} {words.show(self.price)} ({words.percent(self.change_percent)})"

    def lines(self, words: Words) -> Iterator[str]:
        yield self.line(words)
        for alert in self.alerts:
            yield words(f"watch.{alert.state}", what=describe(words, alert.condition, alert.value))


class Watchlist(Result):
    """All that the user watches."""

    watched: list[Watched]
    dated: list[Stamp] = Field(exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def card(self, words: Words) -> Card:
        lines = tuple(line for watched in self.watched for line in watched.lines(words))
        return Card(
            title=words("watch.title"),
            lines=lines or (words("watch.empty"),),
            footer=footer(words, self.dated),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (refresh_button(words, "watchlist"),)


@tool(Risk.MEDIUM)
async def get_watchlist(context: Personal) -> Watchlist:
    """The user's watchlist, with each one's latest price and its alerts.

    Use it for "my watchlist" and "what alerts do I have". Do not use it for their holdings. It
    needs nothing. An alert that is waiting is armed again once the price has moved back by 1%.
    """
    board, words = await context.exchange.board(), context.words
    async with context.database.read() as connection:
        alerts = await stored.of_user(connection, context.user)
    watched, stamps, stopped = [], [], no_longer_traded(board)
    for symbol, own in groupby(sorted(alerts, key=lambda a: a.symbol), lambda a: a.symbol):
        quote = None if symbol in stopped else board.quotes.get(symbol)
        stamps += [board.stamp(quote, context.now)] if quote else []
        watched.append(
            Watched(
                symbol=name_of(subject_of(symbol, board), words),
                price=quote.bar.close if quote else None,
                change_percent=quote.bar.change_percent if quote else None,
                no_longer_traded=symbol in stopped,
                alerts=[
                    AlertRow(condition=alert.kind, value=alert.value, state=alert.state)
                    for alert in own
                    if alert.kind != "watch"
                ],
            )
        )
    return Watchlist(watched=watched, dated=stamps)
