"""Checks new prices against everyone's alerts."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from agent.notifications.notifier import Notifier
from market.prices import baselines, daily_bars, series
from market.prices.baselines import Baseline
from market.prices.series import Series
from market.symbols.indices import Index
from market.values import Instrument, Quote, Security
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio.alerts import stored
from portfolio.alerts.conditions import HOLDINGS, Alert, readings_of
from portfolio.alerts.judging import YEAR, Ruling, comparable, judge
from portfolio.alerts.stored import High, Reading
from store.scopes import subject
from tools.context import Personal
from tools.dated import footer
from tools.families.market.quotes import movement
from tools.families.notifications.alert_setup import details
from tools.families.notifications.watchlist_names import (
    ALL_HOLDINGS,
    describe,
    subject_of,
    typed_name,
)
from tools.periods import name_of

_ALERTS = subject("alerts")
_AT_A_TIME = 500
_ROUNDING = Decimal("0.9995")


class PriceAlerts:
    """The job that finds the alerts which new prices have tripped, and tells their owners."""

    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self._services = notifier.services
        self._quotes: dict[str, Quote] = {}
        self._readings: set[Reading] = set()
        self._highs: set[High] = set()
        self._baselines: dict[str, Baseline] = {}

    async def check(self) -> None:
        """Alerts are first marked as tripped and then settled one by one, so a crash loses none."""
        board, now = self._services.exchange.last_known, self._services.clock()
        fresh = {name: q for name, q in board.quotes.items() if not board.stamp(q, now).stale}
        if fresh == self._quotes:
            return
        database = self._services.database
        watched = await stored.symbols_needing_history(database) & fresh.keys()
        self._baselines = await baselines.load(database, board, [fresh[name] for name in watched])
        highs = {high for quote in fresh.values() for high in _highs_of(quote)}
        readings = {
            Reading(symbol, gauge, reading, quote.bar.day)
            for symbol, quote in fresh.items()
            for gauge, reading in readings_of(
                quote, self._instrument(symbol), board.calendar.rules, self._baselines.get(symbol)
            ).items()
        }
        changed, new_highs = readings - self._readings, highs - self._highs
        if changed or new_highs:
            async with database.write(_ALERTS) as tx:
                await stored.raise_peaks(tx, new_highs)
                # A stop that has just been lifted can be reached by a price that has not changed.
                lifted = {high.of for high in new_highs}
                stops = {one for one in readings if one.on == "trailing" and one.of in lifted}
                await stored.trip(tx, changed | stops)
        await self._trip_the_restated(fresh)
        histories: dict[str, Series] = {}
        last = 0
        # One that fails stays tripped, and is tried again with the next prices.
        while alerts := await stored.tripped(database, last, _AT_A_TIME):
            for alert in alerts:
                if alert.symbol == HOLDINGS:  # marked for `follow_holdings`
                    continue
                with self._notifier.isolating_faults():
                    await self._settle(alert, fresh, histories)
            last = alerts[-1].id
        self._quotes, self._readings, self._highs = fresh, readings, highs

    async def _trip_the_restated(self, fresh: Mapping[str, Quote]) -> None:
        """Marks alerts for a closer look where a lowered previous close suggests a book close."""
        database, board = self._services.database, self._services.exchange.last_known
        for symbol, quote in fresh.items():
            bar, seen = quote.bar, self._quotes.get(symbol)
            is_new_day = seen is None or seen.bar.day != bar.day
            if not (is_new_day and bar.previous_close and symbol in board.securities):
                continue
            eve = board.calendar.previous_trading_day(bar.day)
            before = await daily_bars.on_or_before(database, symbol, eve)
            # Where only the change is printed, the previous close is off by its rounding.
            if before and before.day == eve and bar.previous_close < before.close * _ROUNDING:
                async with database.write(_ALERTS) as tx:
                    await stored.trip_levels(tx, symbol, bar.day)

    def _instrument(self, symbol: str) -> Instrument | None:
        security = self._services.exchange.last_known.securities.get(symbol)
        return security.instrument if security else None

    async def _settle(
        self, alert: Alert, fresh: Mapping[str, Quote], histories: dict[str, Series]
    ) -> None:
        exchange, quote = self._services.exchange, fresh.get(alert.symbol)
        of, ruling = subject_of(alert.symbol, exchange.last_known), Ruling(alert)
        baseline = self._baselines.get(alert.symbol)
        if quote:
            known = histories.get(alert.symbol)
            if known is None or alert.priced_on < quote.bar.day - YEAR or alert.kind == "year_low":
                known = histories[alert.symbol] = await self._history(alert, of, quote)
            ruling = judge(
                alert, quote, known, self._instrument(alert.symbol), exchange.rules, baseline
            )
            quote = comparable(quote, known)
        async with self._notifier.addressing(alert.user_id) as context:
            settled = await stored.settle(
                await context.turn.work.begin(), self._kept(ruling, quote)
            )
            if settled and quote and (ruling.fires or ruling.restated_from):
                context.turn.say(_price_card(context, of, ruling, quote, baseline))

    def _kept(self, ruling: Ruling, quote: Quote | None) -> Alert:
        """The alert as it is to be stored after its ruling.

        An alert on all holdings stays on after it fires, so its part for this one is armed again.
        """
        alert, calendar = ruling.alert, self._services.exchange.last_known.calendar
        if not (quote and ruling.fires and alert.parent_id):
            return alert
        if alert.kind == "trailing":  # today's high is from before the fall
            alert = alert.trailing_from(quote.bar.close, quote.bar.day)
            return replace(alert, from_day=quote.bar.day)
        return alert.held_off(calendar.next_trading_day(quote.bar.day))

    async def _history(self, alert: Alert, of: Security | Index, quote: Quote) -> Series:
        database, exchange = self._services.database, self._services.exchange
        board, day = exchange.last_known, quote.bar.day
        eve = board.calendar.previous_trading_day(day)
        before = await daily_bars.on_or_before(database, of.symbol, eve)
        # A missing day would look like a book close.
        if alert.kind == "year_low" or before is None or before.day < eve:
            await exchange.fetch_history(of)
        return await series.load(database, board, of, min(alert.priced_on, day - YEAR), quote.bar)


def _highs_of(quote: Quote) -> Iterator[High]:
    """The prices that may raise a trailing stop's peak.

    The day's high counts only for stops set on earlier days, since it may predate today's.
    """
    bar = quote.bar
    yield High(quote.symbol, bar.close, bar.day, set_by=bar.day)
    if bar.high:
        yield High(quote.symbol, bar.high, bar.day, set_by=bar.day - timedelta(days=1))


def buttons_for(words: Words, of: Security | Index, alert: Alert) -> tuple[Button, ...]:
    value = "" if alert.value is None else f" {alert.value.normalize():f}"
    named = f"{typed_name(ALL_HOLDINGS if alert.parent_id else of)} {alert.kind}{value}"
    ended = alert.state == "fired" and not alert.parent_id
    again = [Button.running(words("watch.rearm"), f"alert {named}")] * ended
    return (*again, Button.running(words("watch.remove"), f"unwatch {named}"))


def _price_card(
    context: Personal, of: Security | Index, ruling: Ruling, quote: Quote, baseline: Baseline | None
) -> Card:
    words, alert, bar = context.words, ruling.alert, quote.bar
    name = name_of(of, words)
    lines = [f"{words.show(bar.close)}  {movement(words, bar.change, bar.change_percent)}"]
    if alert.kind in ("year_high", "year_low"):
        lines.append(words("price.range", low=bar.low, high=bar.high))
    lines += details(context, alert, quote, baseline)
    if before := ruling.restated_from:
        old, new = before.stop or before.value, alert.stop or alert.value
        lines.append(words("watch.restated", before=old, after=new))
    if alert.parent_id:
        lines.append(words("alerts.of_a_holding"))
    if ruling.gaps:
        last = ruling.gaps[-1]
        lines.append(words("watch.gap", before=last.before, after=last.after))
    what = describe(words, alert.kind, alert.value)
    return Card(
        title=f"🔔 {name}: {what}" if ruling.fires else words("watch.restated_title", symbol=name),
        lines=tuple(lines),
        footer=footer(words, [context.exchange.last_known.stamp(quote, context.now)]),
        buttons=buttons_for(words, of, alert),
    )
