"""Measures two things by turns, so that a machine whose speed drifts treats both alike."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from statistics import median
from typing import TypeAlias

from benchmarks.report import Line, duration

Timing: TypeAlias = Callable[[], Awaitable[float]]


@dataclass(frozen=True)
class Medians:
    ours: float
    against: float
    ratio: float
    """The median of each round's ratio, which need not be the ratio of the medians."""

    def line(self, name: str, at_most: float | None = None) -> Line:
        times = duration(self.ours), duration(self.against)
        if at_most is None:
            return Line(name, *times, self.ratio)
        return Line(name, *times, self.ratio, f"at most {at_most:g}×", self.ratio <= at_most)


async def interleave(ours: Timing, against: Timing, rounds: int) -> Medians:
    """Each returns seconds. They take turns to go first."""
    first: list[float] = []
    second: list[float] = []
    order = [(ours, first), (against, second)]
    for _ in range(rounds):
        for timing, seconds in order:
            seconds.append(await timing())
        order.reverse()
    ratios = [mine / theirs for mine, theirs in zip(first, second, strict=True)]
    return Medians(median(first), median(second), median(ratios))
