"""What each kind of chart shows. All text in them is already in the reader's language."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True)
class Frame:
    title: str
    subtitle: str
    footer: str


class Candle(NamedTuple):
    day: date
    open: float
    high: float
    low: float
    close: float
    volume: float


@dataclass(frozen=True)
class Candles:
    frame: Frame
    candles: tuple[Candle, ...]
    marks: tuple[date, ...]
    mark_label: str
    volume_label: str


class Line(NamedTuple):
    label: str
    points: tuple[tuple[date, float], ...]


@dataclass(frozen=True)
class Comparison:
    frame: Frame
    lines: tuple[Line, ...]


class Share(NamedTuple):
    label: str
    percent: float | None
    text: str


@dataclass(frozen=True)
class HeatMap:
    frame: Frame
    tiles: tuple[Share, ...]


@dataclass(frozen=True)
class Bars:
    frame: Frame
    bars: tuple[Share, ...]


Chart: TypeAlias = Candles | Comparison | HeatMap | Bars
