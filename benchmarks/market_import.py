"""Wall time of `market import` on the real daily prices, into a new database each time."""

import sys

from benchmarks.checkouts import CHECKOUT
from benchmarks.commands import NEPSE_MITRA, wall_seconds
from benchmarks.environment import environment
from benchmarks.launch import new_home
from benchmarks.report import Line, Spoiled
from benchmarks.rounds import Timing, interleave

_PRICES = CHECKOUT.parent / "shared" / "data" / "market" / "prices"


async def measure(quick: bool) -> list[Line]:
    rows = sum(path.read_bytes().strip().count(b"\n") for path in _PRICES.glob("*.csv"))
    if not rows:
        raise Spoiled(f"It needs the real prices, in {_PRICES}")
    ours = _timing(rows, NEPSE_MITRA, "market", "import", ".")
    bare = _timing(rows, sys.executable, "-m", "benchmarks.peers.importer", "prices")
    medians = await interleave(ours, bare, 1 if quick else 5)
    return [medians.line("import: wall time, against csv and executemany", at_most=4)]


def _timing(rows: int, *command: str) -> Timing:
    async def seconds() -> float:
        with new_home() as home:
            (home / "prices").symlink_to(_PRICES)
            variables = environment(home) | {"MITRA_MARKET": "stored"}
            return await wall_seconds(command, variables, home, f"price days: {rows:,} read")

    return seconds
