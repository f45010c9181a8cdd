"""Replays an account's entries to find its holdings, their cost, and the gain on each sale."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from market import costs
from market.costs import Fill
from market.rules import Rules
from market.values import Instrument, Security, four_places
from portfolio.entries import LONG_AGO, OPENING, REINVESTED, Entry, LedgerWarning
from portfolio.reconciliation.timeline import Timeline
from portfolio.valuing.funds import is_open_ended
from portfolio.valuing.priced_part import PricedPart

_ZERO = Decimal(0)
_CLOSE_ENOUGH = Decimal("0.01")


class Lot(NamedTuple):
    """Units that were acquired together, and since when they have been held."""

    quantity: Decimal
    since: date | None
    """None if no record says when it came."""


@dataclass(frozen=True)
class Sale:
    """One sale's proceeds, gain and tax."""

    symbol: str
    day: date
    quantity: Decimal
    proceeds: Decimal | None
    """After fees, before tax. This and the rest are None where a price or a cost is unknown."""
    taxable_gain: Decimal | None = None
    tax: Decimal | None = None
    real_gain: Decimal | None = None
    """After tax, against the cash that was really paid."""
    price: Decimal | None = None
    wacc: Decimal | None = None
    lots: tuple[Lot, ...] = ()
    """The units that were sold, oldest first. Their age sets the rate of tax."""


@dataclass
class Position:
    """What one account holds of one security, and what it cost."""

    symbol: str
    instrument: Instrument
    par: Decimal
    quantity: Decimal = _ZERO
    wacc: Decimal | None = None
    tax_cost: Decimal | None = _ZERO
    bonus_at_par: Decimal = _ZERO
    """The part of the tax cost that was never paid. A merger can make it negative."""
    cost_assumed: bool = False
    reported: bool = False
    """Whether a WACC report has set the cost of the units that are held."""
    acquired: Decimal = _ZERO
    """Every unit that came since none was held, sold or not."""
    lots: deque[Lot] = field(default_factory=deque)
    sales: list[Sale] = field(default_factory=list)
    warnings: list[LedgerWarning] = field(default_factory=list)
    open_ended: bool = False
    merged: bool = False
    """Whether some of the units came from a merger."""
    priced: PricedPart = field(default_factory=PricedPart)
    """Kept only while the tax cost is unknown."""

    @property
    def invested(self) -> Decimal | None:
        return None if self.tax_cost is None else max(self.tax_cost - self.bonus_at_par, _ZERO)

    @property
    def known_part(self) -> PricedPart | None:
        """The part of the holding whose cost is known. None if no unit's cost is."""
        if self.tax_cost is not None and self.invested is not None:
            whole = PricedPart()
            whole.add(self.quantity, self.tax_cost, self.invested)
            return whole
        # Once the unpriced units are sold, their unknown cost is still in the average of the rest.
        return self.priced if 0 < self.priced.quantity < self.quantity else None

    def add(self, lots: list[Lot], cost: Decimal | None, unpaid: Decimal = _ZERO) -> None:
        """`unpaid` is the part of the cost that no cash was paid for."""
        units = sum((lot.quantity for lot in lots), _ZERO)
        if cost is None:
            self.priced = self.known_part or self.priced
            self.priced.add_unpriced(units)
        elif self.tax_cost is None:
            self.priced.add(units, cost, cost - unpaid)
        self._grow(lots, cost, unpaid)

    def add_bonus(self, lot: Lot) -> None:
        if self.tax_cost is None:
            self.priced.add_bonus(lot.quantity, self.par, self.quantity)
        self._grow([lot], lot.quantity * self.par, lot.quantity * self.par)

    def _grow(self, lots: list[Lot], cost: Decimal | None, unpaid: Decimal) -> None:
        self.lots += lots
        self.bonus_at_par += unpaid
        units = sum(lot.quantity for lot in lots)
        self.quantity, self.acquired = self.quantity + units, self.acquired + units
        self.tax_cost = None if cost is None or self.tax_cost is None else self.tax_cost + cost
        self.wacc = None if self.tax_cost is None else four_places(self.tax_cost / self.quantity)

    def oldest(self, quantity: Decimal) -> Iterator[Lot]:
        for lot in self.lots:
            if quantity <= 0:
                return
            yield lot._replace(quantity=min(lot.quantity, quantity))
            quantity -= lot.quantity

    def take(self, quantity: Decimal) -> None:
        """Removes units. The WACC does not change unless none are left."""
        for taken in list(self.oldest(quantity)):
            lot = self.lots.popleft()
            if lot.quantity > taken.quantity:
                self.lots.appendleft(lot._replace(quantity=lot.quantity - taken.quantity))
        if self.tax_cost is None:
            self.priced.take(quantity)
        self.bonus_at_par *= (self.quantity - quantity) / self.quantity
        self.quantity -= quantity
        self.tax_cost = None if self.wacc is None else self.wacc * self.quantity
        if not self.quantity:
            self.wacc, self.tax_cost, self.cost_assumed = None, _ZERO, False
            self.reported, self.merged, self.acquired = False, False, _ZERO

    def tax_percent(self, fill: Fill, rules: Rules) -> Decimal:
        """The rates of the oldest units, weighted by their number."""
        weighted = sum(
            lot.quantity
            * costs.tax_percent(rules, fill.day, (fill.day - (lot.since or fill.day)).days)
            for lot in self.oldest(fill.quantity)
        )
        return weighted / fill.quantity

    def settled(self, fill: Fill, rules: Rules) -> Decimal:
        """The cash that a trade moves, with fees. An open-ended fund's fees are not known."""
        if self.open_ended:
            return fill.quantity * fill.price
        return costs.bill(fill, rules).settled

    def sale(self, fill: Fill, rules: Rules) -> Sale:
        """What selling the oldest units would bring. It changes nothing."""
        proceeds = self.settled(fill, rules)
        sale = replace(self.unpriced_sale(fill.day, fill.quantity), price=fill.price)
        if self.wacc is None or self.invested is None:
            return replace(sale, proceeds=proceeds)
        gain = proceeds - self.wacc * fill.quantity
        tax = costs.tax_on(gain, self.tax_percent(fill, rules))
        paid = self.invested * fill.quantity / self.quantity
        return replace(
            sale, proceeds=proceeds, taxable_gain=gain, tax=tax, real_gain=proceeds - tax - paid
        )

    def unpriced_sale(self, day: date, quantity: Decimal) -> Sale:
        lots = tuple(self.oldest(quantity))
        return Sale(self.symbol, day, quantity, None, wacc=self.wacc, lots=lots)


class Replay:
    """Applies an account's timelines in order, to get the position in each security."""

    def __init__(
        self,
        timelines: Mapping[str, Timeline],
        rules: Rules,
        securities: Mapping[str, Security],
        pars: Mapping[str, Decimal],
        open_ended: Collection[str] = (),
    ) -> None:
        self._open_ended = open_ended
        self._timelines, self._rules, self._securities, self._pars = (
            timelines,
            rules,
            securities,
            pars,
        )
        self._positions: dict[str, Position] = {}
        self._merged: dict[str, Position] = {}
        """What each merger took out of its old security."""
        self._with_history = {
            symbol
            for symbol, timeline in timelines.items()
            if any(
                e.kind == "bonus" and e.credited not in (None, LONG_AGO) for e in timeline.entries
            )
        }
        """Where the history shows a bonus, and so every sale since."""
        self._merged_from = {
            entry.reference: symbol
            for symbol, timeline in timelines.items()
            for entry in timeline.entries
            if entry.kind == "merger_out" and entry.reference
        }

    def position(self, symbol: str) -> Position:
        if symbol not in self._positions:
            entries = self._timelines[symbol].entries
            listed = self._securities.get(symbol)
            price = next((e.price for e in entries if e.price and e.kind != "dividend"), None)
            instrument = costs.instrument_at(price, listed.instrument if listed else None)
            open_ended = is_open_ended(symbol, entries, listed=listed is not None)
            open_ended |= symbol in self._open_ended
            instrument = "mutual_fund" if open_ended else instrument
            par = self._pars.get(symbol) or self._rules.par_of(symbol, instrument)
            position = Position(symbol, instrument, par, open_ended=open_ended)
            self._positions[symbol] = position
            traded: defaultdict[tuple[str, date], Decimal] = defaultdict(Decimal)
            for entry in entries:
                traded[entry.kind, entry.day] += entry.quantity
            for entry in entries:
                self._play(position, entry, traded[entry.kind, entry.day])
        return self._positions[symbol]

    def _play(self, position: Position, entry: Entry, units_that_day: Decimal) -> None:
        fill = None
        if entry.price is not None and entry.kind in ("buy", "sell"):
            fill = Fill(
                entry.kind,
                entry.quantity,
                entry.price,
                entry.day,
                position.instrument,
                units_that_day,
            )
        age_unknown = entry.kind == "added" or entry.credited == LONG_AGO
        lots = [Lot(entry.quantity, None if age_unknown else entry.credited or entry.day)]
        match entry.kind:
            case "buy" if fill:
                # MeroShare rounds each purchase's rate before it averages them.
                rate = four_places(position.settled(fill, self._rules) / entry.quantity)
                position.add(lots, rate * entry.quantity)
            case "buy" | "added":  # only an opening holding has a price here: its WACC
                position.add(lots, entry.price and entry.price * entry.quantity)
            case "ipo" | "rights":
                _allot(position, entry, lots[0])
            case "bonus":
                position.add_bonus(lots[0])
            case "merger_in":
                self._merge_in(position, entry, lots)
            case "wacc" if entry.source == "typed":
                _fall_back_on(position, entry)
            case "wacc":
                _overrule(position, entry, every_sale_known=entry.symbol in self._with_history)
            case "sell" | "merger_out" | "removed":
                self._take_out(position, entry, fill)

    def _take_out(self, position: Position, entry: Entry, fill: Fill | None) -> None:
        if entry.kind == "sell":
            position.sales.append(
                position.sale(fill, self._rules)
                if fill
                else position.unpriced_sale(entry.day, entry.quantity)
            )
        elif entry.kind == "merger_out":
            part = entry.quantity / position.quantity
            self._merged[entry.reference] = replace(
                position,
                quantity=entry.quantity,
                tax_cost=position.tax_cost and position.tax_cost * part,
                bonus_at_par=position.bonus_at_par * part,
                lots=deque(position.oldest(entry.quantity)),
            )
        position.take(entry.quantity)

    def _merge_in(self, position: Position, entry: Entry, lots: list[Lot]) -> None:
        """The new units take over the old ones' whole cost, and their age."""
        if entry.reference in self._merged_from:
            self.position(self._merged_from[entry.reference])
        old = self._merged.pop(entry.reference, None) if entry.reference else None
        if old is None:
            position.add(lots, None)
            return
        scaled = [
            lot._replace(quantity=Decimal(int(lot.quantity * entry.quantity / old.quantity)))
            for lot in old.lots
        ]
        remainder = entry.quantity - sum(lot.quantity for lot in scaled)
        scaled[-1] = scaled[-1]._replace(quantity=scaled[-1].quantity + remainder)
        position.add([lot for lot in scaled if lot.quantity], old.tax_cost, old.bonus_at_par)
        position.merged = True
        position.cost_assumed |= old.cost_assumed


def _allot(position: Position, entry: Entry, lot: Lot) -> None:
    """Adds allotted units to the position.

    An unknown price is taken to be par, except for an open-ended fund, which sells at its NAV.
    """
    reinvested = entry.reference == REINVESTED  # a dividend paid for them, and no cash
    cost = entry.quantity * (entry.price or position.par)
    if entry.price is not None:
        position.add([lot], cost, unpaid=cost if reinvested else _ZERO)
    elif reinvested:
        position.add_bonus(lot)
    else:
        position.add([lot], None if position.open_ended else cost)
    position.cost_assumed |= entry.price is None


def _fall_back_on(position: Position, typed: Entry) -> None:
    """Uses the cost that the user typed for a holding, if no file gives a better one.

    The WACC of an opening holding is stated after the other records, and so replaces theirs.
    """
    unknown = position.wacc is None or (position.cost_assumed and not position.reported)
    stated = typed.reference == OPENING
    if position.quantity and typed.price and (unknown or stated):
        position.wacc, position.tax_cost = typed.price, typed.price * position.quantity
        position.cost_assumed = not stated


def _overrule(position: Position, report: Entry, *, every_sale_known: bool) -> None:
    if not position.quantity or report.price is None:
        return
    worked_out = None if position.cost_assumed or position.reported else position.wacc
    if worked_out is not None and abs(worked_out - report.price) > _CLOSE_ENOUGH:
        position.warnings.append(
            LedgerWarning("wacc_differs", position.symbol, report.price, worked_out)
        )
    paid = position.invested
    if position.wacc != report.price:
        position.wacc, position.tax_cost = report.price, report.price * position.quantity
    if position.merged and paid is not None and position.tax_cost is not None:
        # A report can restate merged units at par. That changes the tax, and not what was paid.
        position.bonus_at_par, position.reported = position.tax_cost - paid, True
        return
    if report.quantity > position.acquired and not every_sale_known:
        # The bonus was spread over all of the report's units, and left in part with those sold.
        position.bonus_at_par *= position.acquired / report.quantity
        position.acquired = report.quantity
    position.cost_assumed, position.reported = position.quantity > report.quantity, True
