"""A chart of bars that go right for a positive figure and left for a negative one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from messaging.charts.shapes import CustomChart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEAST_ROWS = 6


class SignedBar(NamedTuple):
    """One bar, with its name and its figure as the reader should see it."""

    label: str
    size: float
    text: str


@dataclass(frozen=True)
class SignedBars(CustomChart):
    """Each label stands across the axis from its bar, and its figure at the bar's end."""

    bars: tuple[SignedBar, ...]

    def draw_on(self, figure: "Figure") -> None:
        from messaging.charts.canvas import FAINT, LINES

        axes = figure.add_axes((0.04, 0.07, 0.92, 0.78))
        axes.set_axis_off()
        longest = max((abs(bar.size) for bar in self.bars), default=0) or 1
        for row, bar in enumerate(self.bars):
            length = bar.size / longest
            side, near, far = (1, "left", "right") if length >= 0 else (-1, "right", "left")
            # Not green and red, which would call one side good and the other bad.
            axes.barh(row, length, 0.68, color=LINES[0] if side > 0 else LINES[1])
            axes.text(-0.04 * side, row, bar.label, ha=far, va="center")
            axes.text(length + 0.04 * side, row, bar.text, ha=near, va="center", weight=600)
        axes.axvline(0, color=FAINT, linewidth=0.8)
        reach = 1.15 + 0.065 * max((len(bar.text) for bar in self.bars), default=0)
        axes.set(xlim=(-reach, reach), ylim=(max(len(self.bars), _LEAST_ROWS) - 0.5, -0.5))
