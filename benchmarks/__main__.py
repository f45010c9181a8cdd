"""Runs the benchmarks. Exits with 1 if a target is missed, and 2 if a row cannot be measured."""

import argparse
import asyncio
import sys
import traceback
from collections.abc import Callable, Coroutine
from typing import Any

from benchmarks import (
    alerts,
    cpu,
    crowd,
    ledger,
    memory,
    overload,
    request,
    startup,
    stored,
    tap,
    throughput,
)
from benchmarks.report import HEADING, Line

ROWS: dict[str, Callable[[bool], Coroutine[Any, Any, list[Line]]]] = {
    "turn": cpu.measure_turn,
    "quick": cpu.measure_quick_answer,
    "crowd": crowd.measure,
    "tap": tap.measure,
    "stored": stored.measure,
    "alerts": alerts.measure,
    "memory": memory.measure,
    "help": startup.measure,
    "throughput": throughput.measure,
    "request": request.measure,
    "overload": overload.measure,
    "ledger": ledger.measure,
}
"""Each is told whether the run is a quick one."""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--quick", action="store_true", help="small runs, too noisy to quote")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in ROWS]:
        parser.error(f"no such benchmark: {', '.join(unknown)}")

    print(HEADING, flush=True)
    status = 0
    for name in options.names or ROWS:
        try:
            lines = asyncio.run(ROWS[name](options.quick))
        except Exception:
            traceback.print_exc()
            print(f"{name}: COULD NOT BE MEASURED", flush=True)
            status = 2
            continue
        print(*lines, sep="\n", flush=True)
        if any(line.met is False for line in lines):
            status = max(status, 1)
    return status


if __name__ == "__main__":
    sys.exit(main())
