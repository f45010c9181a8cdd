"""An index's highest close, which is called all-time only if the history is whole."""

import datetime as dt
from decimal import Decimal
from typing import Annotated

from market import facts
from market.prices.records import highest_close
from market.symbols.indices import INDICES, IndexName
from market.values import percent_change
from messaging.replies import Button, Card
from messaging.words import Words
from tools.arguments import known_board
from tools.buttons import command_button
from tools.context import Public
from tools.dated import Dated, footer
from tools.results import PublicRefusal


class IndexHigh(Dated):
    """An index's highest close, and how far from it the index stands."""

    index: IndexName
    value: Annotated[Decimal, facts.money("price")]
    highest_close: Annotated[Decimal, facts.money("high")]
    highest_close_date: Annotated[dt.date, facts.day("high")]
    below_highest_close_percent: Annotated[Decimal, facts.percent("distance")]
    """Negative while a running session is above it."""
    is_all_time_high: bool
    """Whether `highest_close` may be called that."""
    history_begins: Annotated[dt.date, facts.day()]
    warnings: list[str]

    def labels(self, words: Words) -> tuple[str, ...]:
        return tuple(self.warnings)

    def card(self, words: Words) -> Card:
        kind = "all_time" if self.is_all_time_high else "highest_known"
        percent = self.below_highest_close_percent
        place = "below" if percent > 0 else "above" if percent < 0 else "at"
        basis = words("index_high.basis", day=self.history_begins)
        return Card(
            title=words(f"indices.{self.index}"),
            lines=(
                words(f"index_high.{kind}", close=self.highest_close),
                words("index_high.on", day=self.highest_close_date),
                words(f"index_high.{place}", value=self.value, percent=abs(percent)),
                *(self.warnings or [basis]),
            ),
            footer=footer(words, self.stamps(), of_index=True),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        chart = command_button(words, "chart", f"{self.index.replace('_', ' ')} index all")
        return (chart, command_button(words, "sources"))


async def index_high(context: Public, name: IndexName) -> IndexHigh:
    index, board, words = INDICES[name], await known_board(context), context.words
    await context.exchange.fetch_history(index)
    quote = board.quotes.get(index.symbol)
    high = await highest_close(context.database, index, quote.bar) if quote else None
    if quote is None or high is None:
        raise PublicRefusal("no_price", symbol=index.code)
    warnings = [] if high.is_all_time else [words("index_high.short", day=high.since)]
    if high.missing_months:
        warnings.append(words("index_high.holes", count=high.missing_months))
    return IndexHigh(
        index=name,
        value=quote.bar.close,
        highest_close=high.close,
        highest_close_date=high.day,
        below_highest_close_percent=-percent_change(high.close, quote.bar.close),
        is_all_time_high=high.is_all_time,
        history_begins=high.since,
        warnings=warnings,
        stamp=board.stamp(quote, context.now),
    )
