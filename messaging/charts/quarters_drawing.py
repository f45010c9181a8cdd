"""Draws the chart of a company's quarters. Only the process that draws may import this."""

from math import nan

from matplotlib.figure import Figure

from messaging.charts.canvas import DOWN, FAINT, INK, LINES, UP, add_panel
from messaging.charts.quarters import Quarters


def draw_quarters(figure: Figure, chart: Quarters) -> None:
    profits, earnings = add_panel(figure, 0.47, 0.32), add_panel(figure, 0.17, 0.22)
    for place, (_, profit, eps) in enumerate(chart.quarters):
        if profit is None:
            profits.text(place, 0, "?", ha="center", va="bottom", color=FAINT)
        else:
            bar = profits.bar(place, profit, 0.65, color=UP if profit >= 0 else DOWN)
            profits.bar_label(bar, [f"{profit:.{2 if abs(profit) < 100 else 0}f}"], size=12)
        if eps is not None:
            earnings.annotate(
                f"{eps:.2f}", (place, eps), (0, 9), textcoords="offset points", ha="center", size=12
            )
    line = [nan if quarter.eps is None else quarter.eps for quarter in chart.quarters]
    earnings.plot(line, color=LINES[0], marker="o")
    for axes, label in ((profits, chart.profit_label), (earnings, chart.eps_label)):
        box = axes.get_position()
        axes.set_position((box.x0, box.y0, 0.92, box.height))  # each figure is written, so no scale
        axes.axhline(0, color=FAINT, linewidth=0.8)
        axes.set_title(label, loc="left", size=13, weight=600, color=INK)
        axes.use_sticky_edges = False
        axes.margins(y=0.16 if axes is profits else 0.3)
        axes.set(xlim=(-0.6, len(line) - 0.4), xticks=[], yticks=[])
    earnings.set_xticks(range(len(line)), [quarter.label for quarter in chart.quarters], size=11.5)
