"""Shows the watchlist, with each symbol's price and alerts."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from market import facts
from market.board import Stamp
from market.companies.untraded import no_longer_traded
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio.alerts import stored
from portfolio.alerts.conditions import HOLDINGS, Condition
from tools.buttons import refresh_button
from tools.context import Personal
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.notifications.watchlist_names import (
    describe,
    shown_name,
    subject_of,
)
from tools.results import Result


class AlertRow(BaseModel):
    """One alert on a watched symbol."""

    condition: Condition
    value: Annotated[Decimal | None, facts.Measure("alert", None)]
    state: Literal["armed", "waiting", "fired"]
    stop_price: Annotated[Decimal | None, facts.Measure("alert", None)] = None
    """Where a trailing stop now stands."""


class Watched(BaseModel):
    """One watched symbol, with its price and its alerts."""

    symbol: str
    price: Annotated[Decimal | None, facts.money("price")]
    change_percent: Annotated[Decimal | None, facts.percent("change", "signed")]
    alerts: list[AlertRow]
    no_longer_traded: bool = False
    is_all_holdings: bool = False

    def line(self, words: Words) -> str:
        if self.is_all_holdings:
            return self.symbol
        if self.no_longer_traded:
            return words("untraded.row", symbol=self.symbol)
        return f"{self.symbol} {words.show(self.price)} ({words.percent(self.change_percent)})"

    def lines(self, words: Words) -> Iterator[str]:
        yield self.line(words)
        for alert in self.alerts:
            what = describe(words, alert.condition, alert.value)
            what += f" ({words.show(alert.stop_price)})" if alert.stop_price else ""
            yield words(f"watch.{alert.state}", what=what)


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
                is_all_holdings=symbol == HOLDINGS,
                symbol=shown_name(subject_of(symbol, board), words),
                price=quote.bar.close if quote else None,
                change_percent=quote.bar.change_percent if quote else None,
                no_longer_traded=symbol in stopped,
                alerts=[
                    AlertRow(
                        condition=alert.kind,
                        value=alert.value,
                        state=alert.state,
                        stop_price=alert.stop,
                    )
                    for alert in own
                    if alert.kind != "watch"
                ],
            )
        )
    return Watchlist(watched=watched, dated=stamps)
