"""Wall time of a command, from its start to its exit."""

import sys
from functools import partial
from pathlib import Path

from benchmarks.asks import QUICK_ANSWER
from benchmarks.checkouts import CHECKOUT, RELEASE, checkout_of, require_code_from
from benchmarks.commands import NEPSE_MITRA, wall_seconds
from benchmarks.environment import environment
from benchmarks.launch import new_home
from benchmarks.report import Line
from benchmarks.rounds import Medians, Timing, interleave


async def measure_help(quick: bool) -> list[Line]:
    with new_home() as home:
        ours = _timing(home, CHECKOUT, NEPSE_MITRA, "--help")
        sdk = _timing(home, CHECKOUT, sys.executable, "-c", "import anthropic")
        medians = await _compare(ours, sdk, quick)
    return [medians.line("help: wall time, against import anthropic", at_most=0.25)]


async def measure_ask(quick: bool) -> list[Line]:
    command, expected = (NEPSE_MITRA, "ask", QUICK_ANSWER.text), QUICK_ANSWER.expected
    with new_home() as home, new_home() as old_home, checkout_of(RELEASE) as release:
        ours = _timing(home, CHECKOUT, *command, expected=expected)
        released = _timing(old_home, release, *command, expected=expected)
        medians = await _compare(ours, released, quick)
    return [medians.line(f"ask: wall time, against {RELEASE}", at_most=0.5)]


async def _compare(ours: Timing, against: Timing, quick: bool) -> Medians:
    await interleave(ours, against, rounds=1)  # the first run also compiles, and makes the tables
    return await interleave(ours, against, 3 if quick else 11)


def _timing(home: Path, code: Path, *command: str, expected: str = "") -> Timing:
    variables = environment(home) | {"PYTHONPATH": str(code)}
    require_code_from(code, variables, home)
    return partial(wall_seconds, command, variables, home, expected)
