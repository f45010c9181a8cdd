"""Draws candles, with their volume and indicators in panels underneath."""

from bisect import bisect_left
from math import nan

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from messaging.charts.canvas import DOWN, FAINT, INK, LINES, MARK, UP, add_panel, date_ticks
from messaging.charts.shapes import Candles, Curve

_AVERAGES = (LINES[0], LINES[1], INK)
_BAND = "#5b8db8"
# In inches. The picture grows taller with each panel, so that the candles keep their size.
_SQUARE, _HEADING, _FOOT, _VOLUME, _PANEL, _GAP, _LEGEND_ROW = 5.4, 0.86, 0.7, 0.6, 0.9, 0.32, 0.26
_LEGEND_COLUMNS = 3


def height_of(chart: Candles) -> float:
    panels = bool(chart.indicators.rsi) + bool(chart.indicators.macd)
    return _SQUARE + panels * (_PANEL + _GAP)


def draw_candles(figure: Figure, chart: Candles) -> None:
    height, shown = height_of(chart), chart.indicators
    entries = len(shown.averages) + bool(shown.bands) + bool(chart.marks)
    legend = -(-entries // _LEGEND_COLUMNS) * _LEGEND_ROW
    bottom, panels = _FOOT, []
    for curves, draw in ((shown.macd, _macd), (shown.rsi, _rsi)):
        if curves:
            panels.append(add_panel(figure, bottom / height, _PANEL / height))
            draw(panels[-1], curves)
            _legend(panels[-1])
            bottom += _PANEL + _GAP
    volumes = add_panel(figure, bottom / height, _VOLUME / height)
    bottom += _VOLUME + _GAP / 2
    prices = add_panel(figure, bottom / height, (height - _HEADING - legend - bottom) / height)
    panels += [volumes, prices]
    _prices_and_volumes(prices, volumes, chart)
    _overlays(prices, chart)
    if entries:
        _legend(prices)
    days = [candle.day for candle in chart.candles]
    margin = max(1, (20 - len(days)) / 2)
    for axes in panels:
        axes.set_xlim(-margin, len(days) - 1 + margin)
        axes.set_xticks([])
    date_ticks(panels[0], range(len(days)), days)
    if len(days) < 15:
        panels[0].set_xticks([len(days) - 1], [days[-1].isoformat()], ha="center")


def _prices_and_volumes(prices: Axes, volumes: Axes, chart: Candles) -> None:
    days, opens, highs, lows, closes, traded = zip(*chart.candles, strict=True)
    places = range(len(days))
    colours = [UP if candle.close >= candle.open else DOWN for candle in chart.candles]
    thinnest = (max(highs) - min(lows) or max(highs) / 50) / 300
    bodies = [max(abs(close - open_), thinnest) for open_, close in zip(opens, closes, strict=True)]
    prices.use_sticky_edges = False
    prices.vlines(places, lows, highs, colors=colours, linewidth=0.9)
    prices.bar(places, bodies, 0.7, [*map(min, opens, closes)], color=colours)
    volumes.bar(places, traded, 0.7, color=colours, alpha=0.6)
    volumes.set_yticks([])
    volumes.text(1.01, 0.3, chart.volume_label, transform=volumes.transAxes, size=11, color=FAINT)


def _overlays(prices: Axes, chart: Candles) -> None:
    for curve, colour in zip(chart.indicators.averages, _AVERAGES, strict=False):
        prices.plot(_points(curve), color=colour, linewidth=1.4, label=curve.label)
    if chart.indicators.bands:
        lower, middle, upper = map(_points, chart.indicators.bands)
        prices.fill_between(
            range(len(lower)),
            lower,
            upper,
            color=_BAND,
            alpha=0.2,
            zorder=0.8,
            label=chart.band_label,
        )
        prices.plot(middle, color=_BAND, linewidth=0.9, linestyle="--")
    days = [candle.day for candle in chart.candles]
    for number, day in enumerate(chart.marks):
        place, label = min(bisect_left(days, day), len(days) - 1), chart.mark_label * (number == 0)
        prices.axvline(place, color=MARK, linestyle=":", linewidth=1.4, label=label)


def _rsi(axes: Axes, curves: tuple[Curve, ...]) -> None:
    [curve] = curves
    axes.axhspan(30, 70, color=FAINT, alpha=0.1, linewidth=0)
    axes.plot(_points(curve), color=LINES[0], linewidth=1.4, label=curve.label)
    axes.set(ylim=(0, 100), yticks=(30, 70))


def _macd(axes: Axes, curves: tuple[Curve, ...]) -> None:
    line, signal = map(_points, curves)
    gaps = [one - other for one, other in zip(line, signal, strict=True)]
    colours = [UP if gap >= 0 else DOWN for gap in gaps]
    axes.vlines(range(len(gaps)), 0, gaps, colors=colours, linewidth=1.6, alpha=0.6)
    for curve, colour in zip(curves, LINES, strict=False):
        axes.plot(_points(curve), color=colour, linewidth=1.3, label=curve.label)
    axes.yaxis.set_major_locator(MaxNLocator(3))


def _points(curve: Curve) -> list[float]:
    return [nan if value is None else value for value in curve.values]


def _legend(axes: Axes) -> None:
    """Above the panel, where it hides no price."""
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=_LEGEND_COLUMNS,
        frameon=False,
        fontsize=12,
        handlelength=1.1,
        handletextpad=0.4,
        labelspacing=0.1,
        columnspacing=1,
        borderpad=0,
        borderaxespad=0.1,
    )
