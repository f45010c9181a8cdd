"""What the broker tools return, and how it reads on a phone."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Annotated, Any, ClassVar

from pydantic import Field, SerializerFunctionWrapHandler, SkipValidation, model_serializer

from market import facts
from market.board import Stamp
from messaging.charts.shapes import Frame
from messaging.charts.signed_bars import SignedBar, SignedBars
from messaging.replies import Button, Card, File
from messaging.words import Words
from tools.buttons import command_button
from tools.dated import Dated, footer
from tools.families.market.brokers.coverage import Coverage
from tools.families.market.brokers.rows import (
    BrokerTurnover,
    Concentration,
    EitherSide,
    NetAmount,
    NetBought,
    NetBuyer,
    NetSeller,
    NetSold,
    OneTrade,
    Position,
    SecurityTurnover,
    Turnover,
)
from tools.pictures import Picture

_GENERIC = frozenset(
    [
        "securities",
        "securites",
        "security",
        "stock",
        "stocks",
        "share",
        "broking",
        "broker",
        "brokers",
        "brokerage",
        "company",
        "co",
        "pvt",
        "private",
        "ltd",
        "limited",
        "public",
        "house",
        "services",
        "service",
        "and",
        "&",
    ]
)
_LONGEST_NAME = 18


class BrokerActivity(Dated):
    """Trading by broker: in one security, through one broker, both, or in the whole market."""

    size_factor: ClassVar[int] = 2

    coverage: SkipValidation[Coverage] = Field(exclude=True)
    symbol: str | None
    broker: Annotated[int | None, facts.number()]
    broker_name: str | None
    start: dt.date
    end: dt.date
    trading_days: Annotated[int, facts.number()]
    complete: bool
    """Whether every trading day is there, and agrees with the prices' totals."""
    warnings: list[str]
    trades: Annotated[int | None, facts.number()] = None
    quantity: Annotated[int | None, facts.units("volume")] = None
    turnover: Annotated[Decimal | None, facts.money("turnover")] = None
    average_price: Annotated[Decimal | None, facts.money("trade_price")] = None
    broker_position: EitherSide | None = None
    broker_turnover: BrokerTurnover | None = None
    net_buyers: list[NetBuyer] = Field(default_factory=list)
    net_sellers: list[NetSeller] = Field(default_factory=list)
    net_buyers_in_rupees: list[NetAmount] | None = None
    net_sellers_in_rupees: list[NetAmount] | None = None
    how_ranked: str | None = None
    """These three are only for the whole market, where the units are of different securities."""
    concentration: Concentration | None = None
    top_brokers: list[BrokerTurnover] | None = None
    main_securities: list[SecurityTurnover] | None = None
    net_bought: list[NetBought] | None = None
    net_sold: list[NetSold] | None = None
    largest_trades: list[OneTrade] = Field(default_factory=list)
    chart: Picture | None = None

    @model_serializer(mode="wrap")
    def _without_what_does_not_apply(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if value is not None}

    def stamps(self) -> Sequence[Stamp]:
        return self.coverage.stamps

    def labels(self, words: Words) -> tuple[str, ...]:
        warnings = self.coverage.warnings(words, self.symbol)
        return (*warnings, *self._why_rupees(words), words("floorsheet.many_clients"))

    def _why_rupees(self, words: Words) -> list[str]:
        return [words("floorsheet.why_rupees")] if self.net_buyers_in_rupees else []

    def card(self, words: Words) -> Card:
        opening = [self._period(words), *self.coverage.warnings(words, self.symbol)]
        sections = [opening, *filter(None, map(list, self._sections(words)))]
        name = "-".join(map(str, filter(None, ("floorsheet", self.symbol, self.broker))))
        file_name = f"{name.replace('/', '-')}.png"
        return Card(
            title=self._title(words),
            lines=tuple(line for section in sections for line in (*section, ""))[:-1],
            footer=(words("floorsheet.many_clients"), *footer(words, self.stamps())),
            file=File(name=file_name, content=self.chart.png) if self.chart else None,
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        line = ["broker", self.broker] if self.broker else ["floorsheet"]
        command = " ".join(map(str, filter(None, (*line, self.symbol))))
        days = " ".join(dict.fromkeys((str(self.start), str(self.end))))
        buttons = []
        if self.chart is None and self.shape(words):
            buttons.append(Button.running(words("steps.chart"), f"{command} {days}"))
        if self.end - self.start < dt.timedelta(weeks=1):
            period = "1w" if self.start == self.end else "1m"
            buttons.append(
                Button.running(words(f"floorsheet.last_{period}"), f"{command} {period}")
            )
        if self.symbol:
            buttons.append(Button.running(words("floorsheet.price"), f"price {self.symbol}"))
        elif self.broker:
            buttons.append(command_button(words, "floorsheet"))
        return tuple(buttons)

    def shape(self, words: Words) -> SignedBars | None:
        """Its chart. None if there is nothing to draw."""
        bars, subtitle = tuple(self._bars(words)), "chart_units" if self.symbol else "chart_rupees"
        [source] = footer(words, self.stamps())
        if not self.complete:
            source = f"{words('floorsheet.chart_incomplete')} · {source}"
        days = " – ".join(dict.fromkeys((str(self.start), str(self.end))))
        title = self._title(words, short=True)
        frame = Frame(title, words(f"floorsheet.{subtitle}", days=days), source)
        return SignedBars(frame, bars) if bars else None

    def _bars(self, words: Words) -> Iterator[SignedBar]:
        def in_rupees(label: str, amount: Decimal) -> SignedBar:
            return SignedBar(label, float(amount), words.large_rupees(abs(amount)))

        for number, name, units in self._net_units():
            mark = "» " if number == self.broker else ""
            yield SignedBar(mark + _short_name(number, name), units, words.show(abs(units)))
        for held in (*(self.net_bought or ()), *reversed(self.net_sold or ())):
            yield in_rupees(held.symbol, held.net_amount)
        buyers, sellers = self.net_buyers_in_rupees or [], self.net_sellers_in_rupees or []
        for top in (*buyers, *reversed(sellers)):
            yield in_rupees(_short_name(top.broker, top.name), top.net_amount)

    def _net_units(self) -> list[tuple[int, str | None, int]]:
        """A security's largest net buyers and sellers, and the broker that was asked about."""
        rows = (*self.net_buyers, *reversed(self.net_sellers)) if self.symbol else ()
        brokers = {row.broker: (row.broker, row.name, row.net_quantity) for row in rows}
        if self.broker and (held := self.broker_position):
            brokers[self.broker] = (self.broker, self.broker_name, held.net_quantity)
        return sorted(brokers.values(), key=lambda broker: -broker[2])

    def _title(self, words: Words, *, short: bool = False) -> str:
        if self.broker is None:
            key = "floorsheet.title" if self.symbol else "floorsheet.market_title"
            return words(key, symbol=self.symbol)
        if short and self.symbol:
            return words("floorsheet.title", symbol=self.symbol)
        title = words("floorsheet.broker", number=str(self.broker))
        return " · ".join(filter(None, (title, self.broker_name, self.symbol)))

    def _period(self, words: Words) -> str:
        if self.start == self.end:
            return words.show(self.end)
        first, last = str(self.start), str(self.end)
        return words("floorsheet.period", first=first, last=last, count=self.trading_days)

    def _sections(self, words: Words) -> Iterator[Iterable[str]]:
        def listed(heading: str, lines: Iterable[str]) -> list[str]:
            lines = list(lines)
            return [words(f"floorsheet.{heading}"), *lines] if lines else []

        yield self._of_the_broker(words)
        yield self._totals(words)
        if self.symbol and not self.broker:
            for heading, brokers in (("buyers", self.net_buyers), ("sellers", self.net_sellers)):
                yield listed(
                    heading, (_net(words, _short_name(b.broker, b.name), b) for b in brokers)
                )
            if top := self.concentration:
                shares = words.rate(top.top_5_bought_percent), words.rate(top.top_5_sold_percent)
                yield [words("floorsheet.concentration", bought=shares[0], sold=shares[1])]
        tops, mains = self.top_brokers or (), self.main_securities or ()
        yield listed("top", (_share(words, _short_name(b.broker, b.name), b) for b in tops))
        yield listed("buyers_in_rupees", _amounts(words, self.net_buyers_in_rupees))
        yield listed("sellers_in_rupees", _amounts(words, self.net_sellers_in_rupees))
        yield self._why_rupees(words)
        yield listed("main", (_share(words, s.symbol, s) for s in mains))
        for heading, held in (("net_bought", self.net_bought), ("net_sold", self.net_sold)):
            yield listed(heading, (_net(words, s.symbol, s) for s in held or ()))
        yield listed(
            "largest", (line for t in self.largest_trades for line in self._trade(words, t))
        )

    def _totals(self, words: Words) -> Iterator[str]:
        if self.trades == 0:
            yield words("floorsheet.no_trades", symbol=self.symbol)
        elif self.trades:
            yield from [words("floorsheet.all_brokers")] if self.broker else []
            amount = words.large_rupees(self.turnover)
            yield words("floorsheet.totals", trades=self.trades, units=self.quantity, amount=amount)
        if self.average_price:
            yield words("floorsheet.average", price=words.rupees(self.average_price))

    def _of_the_broker(self, words: Words) -> Iterator[str]:
        if own := self.broker_turnover:
            yield words("floorsheet.bought", amount=words.large_rupees(own.bought_amount))
            yield words("floorsheet.sold", amount=words.large_rupees(own.sold_amount))
            yield words("floorsheet.rank", rank=own.rank, share=words.rate(own.share_percent))
        elif held := self.broker_position:
            yield words("floorsheet.net", units=_signed(words, held.net_quantity))
            if held.bought:
                yield words("floorsheet.bought_units", units=held.bought, price=held.average_buy)
            if held.sold:
                yield words("floorsheet.sold_units", units=held.sold, price=held.average_sell)
        elif self.broker:
            yield words("floorsheet.idle")

    def _trade(self, words: Words, trade: OneTrade) -> Iterator[str]:
        what = words("floorsheet.trade", units=trade.quantity, price=trade.rate)
        yield what if self.symbol else f"{trade.symbol} {what}"
        who = words("floorsheet.parties", buyer=str(trade.buyer), seller=str(trade.seller))
        yield f"  {who}" if self.start == self.end else f"  {who} · {trade.day}"


def _net(words: Words, label: str, row: Position) -> str:
    price = row.average_buy if row.net_quantity > 0 else row.average_sell
    return f"{label}: {_signed(words, row.net_quantity)} @ {words.show(price)}"


def _amounts(words: Words, brokers: Sequence[NetAmount] | None) -> Iterator[str]:
    for row in brokers or ():
        yield f"{_short_name(row.broker, row.name)}: {words.large_rupees(abs(row.net_amount))}"


def _share(words: Words, label: str, row: Turnover) -> str:
    return f"{label}: {words.large_rupees(row.turnover)} ({words.rate(row.share_percent)})"


def _signed(words: Words, units: int) -> str:
    return f"{'+' if units > 0 else ''}{words.show(units)}"


def _short_name(number: int, name: str | None) -> str:
    """As traders say it: "58 Naasa" for Naasa Securities Co. Ltd."""
    first, *rest = (name or "").split() or [""]
    short = first
    for word in rest:
        if word.strip("().,").casefold() in _GENERIC or len(f"{short} {word}") > _LONGEST_NAME:
            break
        short = f"{short} {word}"
    if short.casefold() == "nepal" and rest:
        short = f"{short} {rest[0]}"
    return f"{number} {short}".strip()
