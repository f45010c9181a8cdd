"""The exchange's dated rules, from config/rules.toml and the operator's own additions."""

import math
import tomllib
from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    model_validator,
)

from config.files import read_toml
from config.problems import OperatorError, describe
from market.values import Instrument

RULES_FILE = "rules.toml"

Percent = Annotated[Decimal, Field(ge=0, le=40)]


class Dated(BaseModel):
    """A rule that applies from a given day until the next rule of its kind."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    since: date = Field(alias="from")


class Week(Dated):
    """The weekdays on which the exchange trades."""

    days: frozenset[Literal["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]] = Field(min_length=1)


class Hours(Dated):
    """The times of the pre-open session, the open and the close."""

    pre_open: time
    open: time
    close: time


class DailyLimit(Dated):
    """How far a price may move in one day, in percent."""

    percent: Decimal = Field(gt=0, lt=100)


class Settlement(Dated):
    """How many trading days a trade takes to settle."""

    trading_days: NonNegativeInt


class Tick(Dated):
    """The smallest step in an order's price."""

    usual: Decimal = Field(gt=0)
    mutual_fund: Decimal = Field(gt=0)


class Lot(Dated):
    """The fewest units in an order. It need not be a multiple of them."""

    usual: PositiveInt
    mutual_fund: PositiveInt

    def of(self, instrument: Instrument | None) -> int:
        return self.mutual_fund if instrument == "mutual_fund" else self.usual


class Holiday(Dated):
    """A closed day that the rules add to NEPSE's own list."""

    name: str


class Par(Dated):
    """The par value of each kind of security, and the exceptions."""

    usual: Decimal = Field(gt=0)
    mutual_fund: Decimal = Field(gt=0)
    debenture: Decimal = Field(gt=0)
    exceptions: dict[str, Decimal] = Field({}, alias="except")


class Scale(BaseModel):
    """The broker's commission slabs and SEBON's fee for one kind of security."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    up_to: tuple[Decimal, ...]
    percents: tuple[Percent, ...]
    minimum: Decimal = Field(ge=0)
    sebon_percent: Percent

    @model_validator(mode="after")
    def _has_a_rate_for_each_slab(self) -> Self:
        if len(self.percents) != len(self.up_to) + 1 or list(self.up_to) != sorted(self.up_to):
            raise ValueError("`up_to` must rise, and `percents` must have one entry more")
        return self


class Fees(Dated):
    """The DP charge, and the fee scale for each kind of security."""

    dp_charge: Decimal = Field(ge=0)
    equity: Scale
    mutual_fund: Scale
    debenture: Scale


class GainsTax(Dated):
    """The capital gains tax rates, and the longest holding that counts as short-term."""

    short_percent: Percent
    long_percent: Percent
    institution_percent: Percent = Decimal(10)
    short_days: NonNegativeInt = 365
    confirmed: bool = True


class DividendTax(Dated):
    """The tax on dividends, in percent."""

    percent: Percent


class Rules(BaseModel):
    """Every dated rule, by kind."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    week: tuple[Week, ...]
    hours: tuple[Hours, ...]
    daily_limit: tuple[DailyLimit, ...]
    settlement: tuple[Settlement, ...]
    tick: tuple[Tick, ...]
    lot: tuple[Lot, ...]
    holiday: tuple[Holiday, ...]
    par: tuple[Par, ...]
    fees: tuple[Fees, ...]
    gains_tax: tuple[GainsTax, ...]
    dividend_tax: tuple[DividendTax, ...]

    def par_of(self, symbol: str, instrument: Instrument) -> Decimal:
        par = self.par[-1]
        usual = {"mutual_fund": par.mutual_fund, "debenture": par.debenture}.get(
            instrument, par.usual
        )
        return par.exceptions.get(symbol, usual)

    def tick_of(self, instrument: Instrument | None, day: date) -> Decimal:
        ticks = in_force(self.tick, day)
        return ticks.mutual_fund if instrument == "mutual_fund" else ticks.usual

    def price_limits(
        self, previous_close: Decimal, instrument: Instrument | None, day: date
    ) -> tuple[Decimal, Decimal]:
        """The day's lowest and highest allowed price, each rounded inwards to the tick."""
        tick = self.tick_of(instrument, day)
        reach = previous_close * in_force(self.daily_limit, day).percent / 100
        lower, upper = (previous_close - reach) / tick, (previous_close + reach) / tick
        return math.ceil(lower) * tick, math.floor(upper) * tick


Rule = TypeVar("Rule", bound=Dated)


def in_force(rules: Sequence[Rule], day: date) -> Rule:
    """The last rule that began on or before the day; the first, for days before them all."""
    return rules[max(0, bisect_right(rules, day, key=lambda rule: rule.since) - 1)]


def load_rules(home: Path) -> Rules:
    """An entry in the operator's file replaces ours of the same kind and date, or joins them."""
    ours, path = read_toml(RULES_FILE), home / RULES_FILE
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        theirs = tomllib.loads(text, parse_float=Decimal)
        Rules.model_validate(ours | theirs)
    except ValidationError as error:
        raise OperatorError(f"Bad rule in {path}: {describe(error)}") from error
    except (OSError, ValueError) as error:
        raise OperatorError(f"Cannot read {path}: {error}") from error
    merged = {}
    for kind, entries in ours.items():
        by_date = {str(entry["from"]): entry for entry in (*entries, *theirs.get(kind, ()))}
        merged[kind] = [by_date[since] for since in sorted(by_date)]
    return Rules.model_validate(merged)
