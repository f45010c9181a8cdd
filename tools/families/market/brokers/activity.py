"""The tools that say which brokers bought and sold."""

import datetime as dt
from collections.abc import Callable, Mapping
from decimal import Decimal
from heapq import nlargest
from typing import Annotated, Any, TypeVar

from pydantic import Field

from market.exchange import PATIENCE_SECONDS
from market.floorsheet import activity, storing
from market.floorsheet.activity import Sides
from market.values import two_places
from messaging import charts
from messaging.heavy_work import one_at_a_time
from messaging.words import Words
from store.database import Database
from tools.arguments import ONE_LINE, Day, Symbol, find_security
from tools.context import Public
from tools.definition import Risk, tool
from tools.families.market.brokers import rows
from tools.families.market.brokers.coverage import cover
from tools.families.market.brokers.result import BrokerActivity
from tools.periods import Period
from tools.pictures import Picture
from tools.results import Choices, PublicRefusal

Key = TypeVar("Key", int, str)

Broker = Annotated[
    Annotated[int, Field(ge=1, le=9999, strict=True)]
    | Annotated[str, Field(min_length=1, max_length=80, pattern=ONE_LINE)],
    Field(description="A broker's number, such as 58, or its name in Latin letters"),
]

_TOP = 5
_MOST_CHOICES = 6
_HOW_THE_MARKET_IS_RANKED = (
    "net_buyers and net_sellers add up the units of different securities, so cheap ones dominate. "
    "To say who bought or sold most, use net_buyers_in_rupees and net_sellers_in_rupees. "
    "net_amount is the rupees bought less the rupees sold, and its sign can differ from the units'."
)


@tool(Risk.LOW)
async def get_broker_activity(
    context: Public,
    symbol: Symbol | None = None,
    broker: Broker | None = None,
    start: Day | None = None,
    end: Day | None = None,
) -> BrokerActivity:
    """The floorsheet: which brokers bought and sold, in finished sessions.

    Use it for a security's net buyers and sellers (`symbol`), a broker's main securities
    (`broker`), one broker in one security (both), or the market's top brokers (neither). Do not
    use it for prices, or for brokers' fees. A broker is many clients: never present its figures as
    one investor's, or as a signal. It needs nothing: without dates it gives the latest day.
    `start` and `end` are both included; `start` alone runs to now, and `end` alone is that day.
    """
    return await _activity(context, symbol, broker, start, end, period=None)


@tool(Risk.LOW, offered=False, noted=True)
async def show_broker_activity(
    context: Public,
    symbol: Symbol | None = None,
    broker: Broker | None = None,
    start: Day | None = None,
    end: Day | None = None,
    period: Period | None = None,
) -> BrokerActivity:
    """`get_broker_activity` with its chart. A `period` ends on the latest day that is stored."""
    result = await _activity(context, symbol, broker, start, end, period)
    if (shape := result.shape(context.words)) is None:
        return result
    picture = Picture(shown_to_the_user=shape.frame.subtitle, png=await charts.draw(shape))
    return result.model_copy(update={"chart": picture})


async def _activity(
    context: Public,
    asked_symbol: str | None,
    asked_broker: int | str | None,
    start: dt.date | None,
    end: dt.date | None,
    period: Period | None,
) -> BrokerActivity:
    database = context.database
    symbol = await _find_symbol(context, asked_symbol) if asked_symbol else None
    if context.exchange.floorsheet:
        await context.exchange.floorsheet.prepare(PATIENCE_SECONDS)
    async with one_at_a_time("floorsheet", slow_after_seconds=0.25):
        coverage = await cover(context, symbol, start, end, period)
        days, names = coverage.days, await storing.broker_names(database)
        broker = None if asked_broker is None else _find_broker(asked_broker, names)
        sides = await activity.by_broker(database, days, symbol)
        if broker and names and broker not in names and broker not in sides:
            raise PublicRefusal("unknown_broker", asked=str(broker))
        if broker and not symbol:
            figures = await _of_a_broker(database, days, broker, sides, names)
        else:
            figures = await _of_all_brokers(database, days, symbol, sides, names)
        if broker and symbol:
            own = sides.get(broker)
            figures["broker_position"] = rows.EitherSide.of(own) if own else None
        else:
            largest = await activity.largest_trades(database, days, symbol=symbol, broker=broker)
            figures["largest_trades"] = [*map(rows.OneTrade.of, largest)]
    return BrokerActivity(
        stamp=coverage.stamps[0],
        coverage=coverage,
        symbol=symbol,
        broker=broker,
        broker_name=names.get(broker or 0),
        start=days[0],
        end=days[-1],
        trading_days=len(days),
        complete=not (coverage.flawed or coverage.unchecked or coverage.missing),
        warnings=coverage.warnings(Words(), symbol),
        **figures,
    )


async def _of_all_brokers(
    database: Database,
    days: list[dt.date],
    symbol: str | None,
    sides: Mapping[int, Sides],
    names: Mapping[int, str],
) -> dict[str, Any]:
    totals, priced = await activity.totals(database, days, symbol), symbol is not None
    figures: dict[str, Any] = {
        "trades": totals.trades,
        "quantity": totals.quantity,
        "turnover": totals.amount,
        "net_buyers": [
            rows.NetBuyer.of(sides[number], priced=priced, broker=number, name=names.get(number))
            for number in _top(sides, lambda its: its.net)
        ],
        "net_sellers": [
            rows.NetSeller.of(sides[number], priced=priced, broker=number, name=names.get(number))
            for number in _top(sides, lambda its: -its.net)
        ],
    }
    if symbol is None:
        figures["top_brokers"] = _ranked(sides, names)[:_TOP]
        figures["net_buyers_in_rupees"] = _net_amounts(sides, names, lambda its: its.net_amount)
        figures["net_sellers_in_rupees"] = _net_amounts(sides, names, lambda its: -its.net_amount)
        figures["how_ranked"] = _HOW_THE_MARKET_IS_RANKED
    elif totals.quantity:
        figures["average_price"] = two_places(totals.amount / totals.quantity)
        figures["concentration"] = _concentration(sides, totals.quantity)
    return figures


async def _of_a_broker(
    database: Database,
    days: list[dt.date],
    broker: int,
    of_all: Mapping[int, Sides],
    names: Mapping[int, str],
) -> dict[str, Any]:
    """Securities are ranked in rupees, since a unit may cost Rs 10 or Rs 40,000."""
    if broker not in of_all:
        return {}
    sides, whole = await activity.by_security(database, days, broker), of_all[broker].turnover
    bought = {symbol: its for symbol, its in sides.items() if its.net > 0}
    sold = {symbol: its for symbol, its in sides.items() if its.net < 0}
    return {
        "broker_turnover": next(row for row in _ranked(of_all, names) if row.broker == broker),
        "main_securities": [
            rows.SecurityTurnover.of(sides[symbol], whole, symbol=symbol)
            for symbol in _top(sides, lambda its: its.turnover)
        ],
        "net_bought": [
            rows.NetBought.of(sides[symbol], symbol=symbol)
            for symbol in _top(bought, lambda its: its.net_amount)
        ],
        "net_sold": [
            rows.NetSold.of(sides[symbol], symbol=symbol)
            for symbol in _top(sold, lambda its: -its.net_amount)
        ],
    }


def _top(sides: Mapping[Key, Sides], size: Callable[[Sides], Decimal | int]) -> list[Key]:
    """The largest few that are above zero. A tie goes to the lower number or symbol."""
    keys = sorted(key for key, its in sides.items() if size(its) > 0)
    return nlargest(_TOP, keys, key=lambda key: size(sides[key]))


def _net_amounts(
    sides: Mapping[int, Sides], names: Mapping[int, str], size: Callable[[Sides], Decimal]
) -> list[rows.NetAmount]:
    return [
        rows.NetAmount(broker=number, name=names.get(number), net_amount=sides[number].net_amount)
        for number in _top(sides, size)
    ]


def _ranked(sides: Mapping[int, Sides], names: Mapping[int, str]) -> list[rows.BrokerTurnover]:
    whole = sum((its.turnover for its in sides.values()), Decimal(0))
    order = sorted(sides, key=lambda number: (-sides[number].turnover, number))
    return [
        rows.BrokerTurnover.of(sides[n], whole, broker=n, name=names.get(n), rank=rank)
        for rank, n in enumerate(order, start=1)
    ]


def _concentration(sides: Mapping[int, Sides], quantity: int) -> rows.Concentration:
    bought = [its.bought for its in sides.values() if its.bought]
    sold = [its.sold for its in sides.values() if its.sold]
    return rows.Concentration(
        top_5_bought_percent=two_places(Decimal(100 * sum(nlargest(_TOP, bought))) / quantity),
        top_5_sold_percent=two_places(Decimal(100 * sum(nlargest(_TOP, sold))) / quantity),
        buying_brokers=len(bought),
        selling_brokers=len(sold),
    )


async def _find_symbol(context: Public, text: str) -> str:
    """Promoter shares and new listings are in the floorsheet, though on no list of securities."""
    exact, listed = text.strip().upper(), (await context.exchange.board()).securities
    if exact not in listed and await activity.has_traded(context.database, exact):
        return exact
    return (await find_security(context, text)).symbol


def _find_broker(asked: int | str, names: Mapping[int, str]) -> int:
    text = str(asked).strip()
    if text.isdecimal() and 0 < int(text) < 10_000:
        return int(text)
    typed = text.casefold().split()
    fitting = {
        number: name
        for number, name in sorted(names.items())
        if typed and all(_begins_a_word(word, name) for word in typed)
    }
    if len(fitting) == 1:
        return next(iter(fitting))
    if not fitting or len(fitting) > _MOST_CHOICES:
        raise PublicRefusal("unknown_broker", asked=text)
    options = {f"{number} {name}": str(number) for number, name in fitting.items()}
    choices = Choices(options, argument="broker")
    raise PublicRefusal("ambiguous", choices, asked=text, matches=list(options))


def _begins_a_word(typed: str, name: str) -> bool:
    return any(word.startswith(typed) for word in name.casefold().split())
