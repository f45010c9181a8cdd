"""What the figures in a result mean, so that an answer's figures can be checked against them.

A result declares this on each field: `price: Annotated[Decimal, money("price")]`. The name is one
of the measures in config/answer_check/measures.toml, which lists the words that people use for it.
"""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

Unit: TypeAlias = Literal["money", "percent", "units", "number", "date"]
"""Index points count as money. A number is a ratio or a count."""

Direction: TypeAlias = Literal["signed", "up", "down"]
"""Whether a figure is a rise or a fall: by its own sign, or always."""

MARKET = "nepse"
"""The subject of the whole market's figures. Any other index goes by its name too."""
PORTFOLIO = "portfolio"
"""The subject of a user's totals."""


@dataclass(frozen=True)
class Measure:
    """What one field measures."""

    name: str
    """Empty where any words may describe it, as with the result of a sum."""
    unit: Unit | None
    direction: Direction | None = None
    period: str = ""
    """What tells it from others of its name, such as the 50 days of a moving average."""
    if_negative: str = ""
    """The measure that a negative value has instead, as a net purchase below zero is a sale."""
    gross: bool = False
    """Whether it is one side of a broker's trading, before the other side is taken off."""
    charged: bool = False
    """Whether it is a fee or a tax, at the rate that its result gives under the same name."""


def money(name: str, direction: Direction | None = None, *, period: str = "") -> Measure:
    return Measure(name, "money", direction, period)


def charge(name: str) -> Measure:
    return Measure(name, "money", charged=True)


def percent(name: str, direction: Direction | None = None) -> Measure:
    return Measure(name, "percent", direction)


def units(name: str) -> Measure:
    return Measure(name, "units")


def number(name: str = "", direction: Direction | None = None) -> Measure:
    return Measure(name, "number", direction)


def day(name: str = "") -> Measure:
    return Measure(name, "date")


WORKED_OUT = Measure("", None)
"""The result of any sum, or a figure that was asked for. It cannot be given as a price."""
UNDECLARED = Measure("", None)
"""Of a field that declares nothing. It is a source for any figure of its row's subject."""


class Fact(NamedTuple):
    """One figure or date that an answer may state. A tuple, since each turn makes hundreds."""

    value: Decimal | date
    measure: Measure = UNDECLARED
    subject: str = ""
    """A symbol, an index's name or PORTFOLIO. Empty where it is about nothing in particular."""
    period: str = ""
    """Its measure's, or the fiscal year of its row."""
    day: date | None = None
    """Of the market data that it came with."""
    source: str = ""
    """The id of the call that gave it."""
    stale: bool = False
    general: bool = False
    """Whether it is from the guide, whose examples are no source for any company's figures."""
    brokers: frozenset[str] = frozenset()
    """Of a floorsheet's figure: its brokers' numbers, and the first two words of their names."""
    report: str = ""
    """Of a figure that a company filed: its report, such as "2082/83 Q3"."""
    traded_on: date | None = None
    """Of a figure of one trade in the floorsheet."""

    @property
    def amount(self) -> Decimal:
        """Its value, or 0 for a date."""
        return self.value if isinstance(self.value, Decimal) else Decimal(0)

    @property
    def sign(self) -> int:
        """1 for a rise or a gain, -1 for a fall or a loss, and 0 for anything else."""
        if self.measure.direction == "signed" and isinstance(self.value, Decimal):
            return int(self.value.compare(0))
        return {"up": 1, "down": -1}.get(self.measure.direction or "", 0)
