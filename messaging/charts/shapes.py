"""What each kind of chart shows. All text in them is already in the reader's language."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Frame:
    """The text above and below a chart."""

    title: str
    subtitle: str
    footer: str


class Candle(NamedTuple):
    """One day's prices and volume."""

    day: date
    open: float
    high: float
    low: float
    close: float
    volume: float


class Curve(NamedTuple):
    """One line of an indicator, with a value for each candle that has one."""

    label: str
    values: tuple[float | None, ...]


class Indicators(NamedTuple):
    """What is drawn over and under the candles."""

    averages: tuple[Curve, ...] = ()
    bands: tuple[Curve, ...] = ()
    """Lower, middle and upper."""
    rsi: tuple[Curve, ...] = ()
    macd: tuple[Curve, ...] = ()
    """The line and its signal."""


@dataclass(frozen=True)
class Candles:
    """A candlestick chart with volume, and marks on chosen days."""

    frame: Frame
    candles: tuple[Candle, ...]
    marks: tuple[date, ...]
    mark_label: str
    volume_label: str
    indicators: Indicators = field(default_factory=Indicators)
    band_label: str = ""


class Line(NamedTuple):
    """One labelled series in a comparison."""

    label: str
    points: tuple[tuple[date, float], ...]


@dataclass(frozen=True)
class Comparison:
    """A chart of several lines."""

    frame: Frame
    lines: tuple[Line, ...]
    marks: tuple[tuple[date, float], ...] = ()
    """Points on the lines."""
    mark_label: str = ""


class Share(NamedTuple):
    """A labelled percentage, drawn as a tile or a bar."""

    label: str
    percent: float | None
    text: str


@dataclass(frozen=True)
class HeatMap:
    """A chart of tiles, coloured by their percentages."""

    frame: Frame
    tiles: tuple[Share, ...]


@dataclass(frozen=True)
class Bars:
    """A bar chart of percentages."""

    frame: Frame
    bars: tuple[Share, ...]


@dataclass(frozen=True)
class Amounts:
    """A chart in rupees: a value over the cash that was invested, beside a benchmark."""

    frame: Frame
    value: Line
    invested: Line
    benchmark: Line
    """It may have no points."""
    part_of_value: Line | None = None
    """Drawn dashed, on days when only a part of the value is known."""


@dataclass(frozen=True)
class CustomChart(ABC):
    """A kind of chart that lives in its own module. Its `repr` must show all that it draws."""

    frame: Frame

    @abstractmethod
    def draw_on(self, figure: "Figure") -> None:
        """Draws between 7% and 85% of the figure's height; the frame is already there.

        It runs in a child process. Import `canvas` and matplotlib inside it, so that the bot's
        own process never loads them.
        """


Chart: TypeAlias = Amounts | Candles | Comparison | HeatMap | Bars | CustomChart
