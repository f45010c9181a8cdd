"""The colours and axes that all charts share. Only the process that draws may import this."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from messaging.words import grouped

UP, DOWN, INK, FAINT, MARK = "#12805c", "#d1383d", "#1d2430", "#667085", "#8a4fd3"
LINES = ("#1f6fd6", "#e07b00", "#12805c", "#8a4fd3", "#d1383d")


def add_panel(figure: Figure, bottom: float, height: float, suffix: str = "") -> Axes:
    """Adds axes across the figure, with the scale on the right. Sizes are shares of its height."""
    axes = figure.add_axes((0.04, bottom, 0.81, height))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.yaxis.tick_right()
    axes.yaxis.set_major_locator(MaxNLocator(5))
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda value, _: grouped(Decimal(f"{value:.2f}"), 0) + suffix)
    )
    axes.grid(axis="y")
    return axes


def date_ticks(axes: Axes, places: Sequence[float], days: Sequence[date]) -> None:
    """Labels the first, middle and last day."""
    chosen = sorted({0, len(days) // 2, len(days) - 1})
    axes.set_xticks([places[n] for n in chosen], [days[n].isoformat() for n in chosen])
    labels = axes.get_xticklabels()
    if len(labels) > 1:
        labels[0].set_horizontalalignment("left")
        labels[-1].set_horizontalalignment("right")
