"""Draws charts with matplotlib."""

import io
from importlib.resources import files

import matplotlib as mpl
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import Rectangle

from messaging.charts.candles import draw_candles, height_of
from messaging.charts.canvas import DOWN, FAINT, INK, LINES, MARK, UP, add_panel, date_ticks
from messaging.charts.shapes import Amounts, Bars, Candles, Chart, Comparison, Frame, HeatMap

_HEAT = LinearSegmentedColormap.from_list("heat", (DOWN, "#f1f2f4", UP))
_WIDTH = 5.4
_HALF_A_LEGEND = 30
"""The characters that fit in one of two columns."""
_STYLE = {
    "font.family": "Mukta",
    "font.size": 13,
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "grid.color": "#e6e8ec",
    "axes.axisbelow": True,
}

for _weight in ("Regular", "SemiBold"):
    fontManager.addfont(str(files("config").joinpath(f"fonts/Mukta-{_weight}.ttf")))


def render(chart: Chart) -> bytes:
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        height = height_of(chart) if isinstance(chart, Candles) else _WIDTH
        figure = Figure(figsize=(_WIDTH, height), dpi=200)
        _frame(figure, chart.frame)
        match chart:
            case Candles():
                draw_candles(figure, chart)
            case Comparison():
                _comparison(figure, chart)
            case Amounts():
                _amounts(figure, chart)
            case HeatMap():
                _heat_map(figure, chart)
            case Bars():
                _bars(figure, chart)
            case _:
                chart.draw_on(figure)
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
    return picture.getvalue()


def _frame(figure: Figure, frame: Frame) -> None:
    scale = _WIDTH / figure.get_figheight()  # a taller picture keeps the same margins
    for text, y, size, weight, colour in (
        (frame.title, 1 - 0.07 * scale, 19, 600, INK),
        (frame.subtitle, 1 - 0.125 * scale, 13, 400, INK),
        (frame.footer, 0.02 * scale, 10.5, 400, FAINT),
    ):
        drawn = figure.text(0.04, y, text.replace("⚠ ", ""), size=size, weight=weight, color=colour)
        width = drawn.get_window_extent().width / figure.bbox.width
        drawn.set_fontsize(size * min(1, 0.92 / max(width, 0.01)))


def _comparison(figure: Figure, chart: Comparison) -> None:
    columns = 1 if any(len(line.label) > _HALF_A_LEGEND for line in chart.lines) else 2
    rows = -(-(len(chart.lines) + bool(chart.marks)) // columns)
    axes = add_panel(figure, 0.13, 0.70 - 0.055 * rows, "%")
    axes.axhline(0, color=FAINT, linewidth=0.8)
    for line, colour in zip(chart.lines, LINES, strict=False):
        places = [day.toordinal() for day, _ in line.points]
        axes.plot(places, [percent for _, percent in line.points], color=colour, label=line.label)
    if chart.marks:
        places, heights = [day.toordinal() for day, _ in chart.marks], [y for _, y in chart.marks]
        axes.plot(places, heights, "o", color=MARK, mfc="white", ms=5, label=chart.mark_label)
    days = sorted({day for line in chart.lines for day, _ in line.points})
    date_ticks(axes, [day.toordinal() for day in days], days)
    axes.margins(x=0.01)
    figure.legend(
        loc="upper left",
        bbox_to_anchor=(0.02, 0.87),
        ncols=columns,
        frameon=False,
        fontsize=12,
        handlelength=1,
        labelspacing=0.2,
        columnspacing=1,
    )


def _amounts(figure: Figure, chart: Amounts) -> None:
    axes = add_panel(figure, 0.13, 0.65)
    height = 0.6 if chart.part_of_value else 0.65  # its legend takes a second row
    axes.set_position((0.04, 0.13, 0.76, height))  # room for amounts in crores
    for line, colour, width, steps in (
        (chart.value, LINES[0], 2.0, "default"),
        (chart.invested, FAINT, 1.3, "steps-post"),
        (chart.benchmark, LINES[1], 1.1, "default"),
    ):
        if line.points:
            places = [day.toordinal() for day, _ in line.points]
            amounts = [amount for _, amount in line.points]
            axes.plot(places, amounts, color=colour, lw=width, drawstyle=steps, label=line.label)
    if part := chart.part_of_value:
        places = [day.toordinal() for day, _ in part.points]
        amounts = [amount for _, amount in part.points]
        axes.plot(places, amounts, color=LINES[0], lw=1.6, ls=(0, (2, 1)), label=part.label)
    days = [day for day, _ in chart.value.points]
    date_ticks(axes, [day.toordinal() for day in days], days)
    axes.margins(x=0.01)
    figure.legend(
        loc="upper left",
        bbox_to_anchor=(0.02, 0.87),
        ncols=2 if part else 3,
        frameon=False,
        fontsize=12,
        handlelength=1,
        columnspacing=1,
    )


def _heat_map(figure: Figure, chart: HeatMap) -> None:
    axes, columns = figure.add_axes((0.035, 0.07, 0.93, 0.78)), 3
    axes.set(xlim=(0, columns), ylim=(-(-len(chart.tiles) // columns), 0))
    axes.set_axis_off()
    widest = max(2, *(abs(tile.percent or 0) for tile in chart.tiles))
    for position, tile in enumerate(chart.tiles):
        row, column = divmod(position, columns)
        strength = (tile.percent or 0) / widest
        fill, ink = _HEAT((strength + 1) / 2), "white" if abs(strength) > 0.7 else INK
        axes.add_patch(
            Rectangle((column, row), 1, 1, facecolor=fill, edgecolor="white", linewidth=3)
        )
        axes.text(column + 0.5, row + 0.38, tile.label, ha="center", size=12.5, color=ink)
        axes.text(column + 0.5, row + 0.78, tile.text, ha="center", size=16, weight=600, color=ink)


def _bars(figure: Figure, chart: Bars) -> None:
    axes = figure.add_axes((0.27, 0.08, 0.55, 0.76))
    labels, percents, texts = zip(*chart.bars, strict=True)
    drawn = axes.barh(range(len(labels)), percents, 0.65, color=LINES[0], tick_label=labels)
    axes.bar_label(drawn, texts, padding=4)
    axes.set_ylim(max(len(labels), 6) - 0.5, -0.5)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelcolor=INK)
    axes.set_xticks([])
