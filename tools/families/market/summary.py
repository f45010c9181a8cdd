"""The whole market's day."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel

from market import facts
from market.rules import in_force
from market.symbols.indices import INDICES
from market.values import Bar, State
from messaging.replies import Button, Card
from messaging.words import Phrase, Words
from tools import pictures
from tools.arguments import known_board
from tools.buttons import command_button, refresh_button
from tools.context import Public
from tools.dated import Dated, footer
from tools.definition import Risk, tool
from tools.families.market.quotes import movement
from tools.pictures import Picture
from tools.results import PublicRefusal

_MOVERS = 5


class Mover(BaseModel):
    """One of the day's top securities, by gain, loss or turnover."""

    symbol: str
    price: Annotated[Decimal, facts.money("price")]
    change_percent: Annotated[Decimal | None, facts.percent("change", "signed")]
    turnover: Annotated[Decimal | None, facts.money("turnover")]


class MarketSummary(Dated):
    """The whole market's latest day in brief."""

    subject: ClassVar[str] = facts.MARKET

    market: State | Literal["holiday"]
    holiday: str | None
    next_trading_day: dt.date
    index: Annotated[Decimal | None, facts.money("price")]
    index_change: Annotated[Decimal | None, facts.money("change", "signed")]
    index_change_percent: Annotated[Decimal | None, facts.percent("change", "signed")]
    turnover: Annotated[Decimal | None, facts.money("turnover")]
    advancers: Annotated[int, facts.number("", "up")]
    decliners: Annotated[int, facts.number("", "down")]
    unchanged: Annotated[int, facts.number()]
    sector_change_percent: Annotated[dict[str, Decimal | None], facts.percent("change", "signed")]
    top_gainers: list[Mover]
    top_losers: list[Mover]
    top_turnover: list[Mover]
    heat_map: Picture | None
    traded: Annotated[int | None, facts.number()] = None
    """How many securities traded. It includes those whose change is unknown."""
    sectors_up: Annotated[int | None, facts.number("", "up")] = None
    sectors_down: Annotated[int | None, facts.number("", "down")] = None
    sectors_unchanged: Annotated[int | None, facts.number()] = None
    sectors_known: Annotated[int | None, facts.number()] = None
    daily_limit_percent: Annotated[Decimal | None, facts.percent("daily_limit")] = None
    shares_at_upper_limit: Annotated[int | None, facts.number()] = None
    shares_at_lower_limit: Annotated[int | None, facts.number()] = None

    def card(self, words: Words) -> Card:
        if self.heat_map:
            return self.heat_map.card(words, self.stamp)
        move = movement(words, self.index_change, self.index_change_percent)
        lines = [
            words(f"summary.{self.market}", holiday=self.holiday, next=self.next_trading_day),
            "",
            f"{words('indices.nepse')} {words.show(self.index)}  {move}",
            words("summary.turnover", amount=words.large_rupees(self.turnover)),
            words("summary.breadth", up=self.advancers, down=self.decliners, flat=self.unchanged),
        ]
        known = [item for item in self.sector_change_percent.items() if item[1] is not None]
        for key, (name, change) in zip(("best", "worst"), known[:1] + known[1:][-1:], strict=False):
            sector, change_text = Phrase(f"sectors.{name}"), words.percent(change)
            lines.append(words(f"summary.{key}_sector", sector=sector, change=change_text))
        for key, movers in (("gainers", self.top_gainers), ("losers", self.top_losers)):
            lines += ("", words(f"summary.{key}")) if movers else ()
            lines += (
                f"{m.symbol} {words.show(m.price)} ({words.percent(m.change_percent)})"
                for m in movers
            )
        return Card(
            title=words("summary.title"), lines=tuple(lines), footer=footer(words, self.stamps())
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        if self.heat_map:
            return (command_button(words, "market"), command_button(words, "sources"))
        return (
            refresh_button(words, "market"),
            command_button(words, "heatmap"),
            command_button(words, "sources"),
        )


@tool(Risk.LOW)
async def get_market_summary(context: Public, heat_map: bool = False) -> MarketSummary:
    """Whether NEPSE is open, and its latest day: index, turnover, breadth, sectors and top movers.

    Use it for "how is the market", "is it open today", the day's turnover, top gainers or losers,
    and the daily price limit (circuit) and how many shares are at it. With `heat_map` the user is
    also sent a picture of the sectors. Do not use it for one security, or for whether another date
    is a trading day. It needs nothing.
    """
    board = await known_board(context)
    day = await context.exchange.whole_day()
    traded = [(security, quote) for security, quote in board.quoted() if quote.bar.day == day]
    if not traded:
        raise PublicRefusal("no_market_data")
    main = board.quotes.get(INDICES["nepse"].symbol)
    index = main.bar if main and main.bar.day == day else None
    changes = [quote.bar.change for _, quote in traded if quote.bar.change is not None]
    shares = {s.symbol: quote.bar for s, quote in traded if s.instrument in ("equity", None)}
    # An import lacks some securities, and its index rows hold the whole market's turnover.
    amounts = [quote.bar.turnover for _, quote in traded]
    turnover = (index and index.turnover) or (None not in amounts and sum(filter(None, amounts)))
    state, holiday = board.state(context.now), board.calendar.holiday(context.today)
    sectors = board.sector_changes() if index else {}
    moves = [change for change in sectors.values() if change is not None]
    rules = context.exchange.rules
    bands = [
        (bar.close, *rules.price_limits(bar.previous_close, "equity", bar.day))
        for bar in shares.values()
        if bar.previous_close
    ]
    picture = None
    if heat_map:
        if main is None:
            raise PublicRefusal("no_price", symbol="NEPSE")
        stamp = board.stamp(main, context.now)
        picture = await pictures.of_sectors(context.words, board, main.bar, stamp)
    return MarketSummary(
        market="holiday" if holiday and state == "closed" else state,
        holiday=holiday,
        next_trading_day=board.calendar.next_session(context.now),
        index=index.close if index else None,
        index_change=index.change if index else None,
        index_change_percent=index.change_percent if index else None,
        turnover=Decimal(turnover) if turnover else None,
        advancers=sum(change > 0 for change in changes),
        decliners=sum(change < 0 for change in changes),
        unchanged=changes.count(Decimal(0)),
        sector_change_percent=dict(sectors.items()),
        top_gainers=_top(shares, {name: bar.change_percent or 0 for name, bar in shares.items()}),
        top_losers=_top(shares, {name: -(bar.change_percent or 0) for name, bar in shares.items()}),
        top_turnover=_top(shares, {name: bar.turnover or 0 for name, bar in shares.items()}),
        heat_map=picture,
        traded=len(traded),
        sectors_up=sum(move > 0 for move in moves) if moves else None,
        sectors_down=sum(move < 0 for move in moves) if moves else None,
        sectors_unchanged=moves.count(Decimal(0)) if moves else None,
        sectors_known=len(moves),
        daily_limit_percent=in_force(rules.daily_limit, context.today).percent,
        shares_at_upper_limit=sum(close >= upper for close, _, upper in bands) if bands else None,
        shares_at_lower_limit=sum(close <= lower for close, lower, _ in bands) if bands else None,
        stamp=max(
            (board.stamp(quote, context.now) for _, quote in traded), key=lambda s: not s.stale
        ),
    )


def _top(bars: dict[str, Bar], scores: dict[str, Decimal | int]) -> list[Mover]:
    ranked = sorted((name for name in bars if scores[name] > 0), key=lambda name: -scores[name])
    return [
        Mover(
            symbol=name, price=bar.close, change_percent=bar.change_percent, turnover=bar.turnover
        )
        for name, bar in ((name, bars[name]) for name in ranked[:_MOVERS])
    ]
