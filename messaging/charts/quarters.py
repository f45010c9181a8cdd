"""What the chart of a company's quarters shows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from messaging.charts.shapes import CustomChart

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Quarter(NamedTuple):
    """One quarter. A figure that is not known leaves a gap."""

    label: str
    profit: float | None
    eps: float | None


@dataclass(frozen=True)
class Quarters(CustomChart):
    """Bars of each quarter's profit, above a line of its EPS."""

    quarters: tuple[Quarter, ...]
    profit_label: str
    eps_label: str

    def draw_on(self, figure: "Figure") -> None:
        from messaging.charts.quarters_drawing import draw_quarters  # only the child may

        draw_quarters(figure, self)
