"""Draws bars that go right for a positive figure and left for a negative one."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from messaging.charts.shapes import Share

_POSITIVE, _NEGATIVE, _AXIS = "#1f6fd6", "#e07b00", "#667085"
"""Not green and red, which would call one side good and the other bad."""
_LEAST_ROWS = 6


def draw_signed_bars(figure: Figure, bars: Sequence[Share]) -> None:
    """Each label stands across the axis from its bar, and its figure at the bar's end."""
    axes = figure.add_axes((0.04, 0.07, 0.92, 0.78))
    axes.set_axis_off()
    longest = max((abs(bar.percent or 0) for bar in bars), default=0) or 1
    for row, bar in enumerate(bars):
        length = (bar.percent or 0) / longest
        side, near, far = (1, "left", "right") if length >= 0 else (-1, "right", "left")
        axes.barh(row, length, 0.68, color=_POSITIVE if side > 0 else _NEGATIVE)
        axes.text(-0.04 * side, row, bar.label, ha=far, va="center", size=12.5)
        axes.text(length + 0.04 * side, row, bar.text, ha=near, va="center", size=12.5, weight=600)
    axes.axvline(0, color=_AXIS, linewidth=0.8)
    axes.set(xlim=(-1.75, 1.75), ylim=(max(len(bars), _LEAST_ROWS) - 0.5, -0.5))
