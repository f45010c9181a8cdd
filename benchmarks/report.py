"""A line of the report."""

from dataclasses import dataclass

_COLUMNS = "{:<52} {:>11} {:>11} {:>7}  {:<24} {}"
_VERDICTS = {True: "met", False: "NOT MET", None: "-"}

HEADING = _COLUMNS.format("measurement", "ours", "against", "ratio", "target", "verdict")


class Spoiled(Exception):
    """The work that was to be measured did not happen, so a figure would mislead."""


@dataclass(frozen=True)
class Line:
    name: str
    ours: str
    against: str = "-"
    ratio: float | None = None
    target: str = "-"
    met: bool | None = None

    def __str__(self) -> str:
        ratio = "-" if self.ratio is None else f"{self.ratio:.2f}×"
        return _COLUMNS.format(
            self.name, self.ours, self.against, ratio, self.target, _VERDICTS[self.met]
        )


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.0f} MB"
