"""Runs the benchmarks. Exits with 1 if a target is missed, and 2 if a row cannot be measured."""

import argparse
import asyncio
import sys
import traceback
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeAlias

from benchmarks import (
    alerts,
    bystander,
    charts,
    cpu,
    crowd,
    floorsheet,
    idle_streams,
    ledger,
    market_import,
    memory,
    overload,
    reminders,
    request,
    sold,
    startup,
    stored,
    tap,
    throughput,
    workers,
)
from benchmarks.launch import USUAL, Setup
from benchmarks.loads import LOADS
from benchmarks.report import HEADING, Line

Measuring: TypeAlias = Coroutine[Any, Any, list[Line]]

ROWS: dict[str, Callable[[bool], Measuring]] = {
    "turn": cpu.measure_turn,
    "quick": cpu.measure_quick_answer,
    "crowd": crowd.measure,
    "tap": tap.measure,
    "stored": stored.measure,
    "alerts": alerts.measure,
    "reminders": reminders.measure,
    "memory": memory.measure,
    "help": startup.measure_help,
    "ask": startup.measure_ask,
    "import": market_import.measure,
    "streams": idle_streams.measure,
    "workers": workers.measure,
    "throughput": throughput.measure,
    "request": request.measure,
    "overload": overload.measure,
    "ledger": ledger.measure,
    "floorsheet": floorsheet.measure,
}
"""Each is told whether the run is a quick one."""

ROWS_WITH_SETUP: dict[str, Callable[[bool, Setup], Measuring]] = {
    **{f"bystander:{name}": partial(bystander.measure, name) for name in LOADS},
    "sold": sold.measure,
    "charts": charts.measure,
}
"""These also run on Slack, on PostgreSQL or at another commit."""


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    setup = Setup(options.slack, options.postgres, options.revision)
    rows = {name: partial(row, options.quick) for name, row in ROWS.items() if setup == USUAL}
    rows |= {name: partial(row, options.quick, setup) for name, row in ROWS_WITH_SETUP.items()}
    chosen = []
    for asked in options.names or rows:
        if asked in ROWS and setup != USUAL:
            parser.error(f"{asked} cannot be run with --slack, --postgres or --revision")
        if not (named := [name for name in rows if asked in (name, name.partition(":")[0])]):
            parser.error(f"no such benchmark: {asked}")
        chosen += named

    print(HEADING, flush=True)
    status = 0
    for name in chosen:
        try:
            lines = asyncio.run(rows[name]())
        except Exception:
            traceback.print_exc()
            print(f"{name}: COULD NOT BE MEASURED", flush=True)
            status = 2
            continue
        print(*lines, sep="\n", flush=True)
        if any(line.met is False for line in lines):
            status = max(status, 1)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    names = ", ".join((*ROWS, "bystander", *ROWS_WITH_SETUP))
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {names}")
    parser.add_argument("--quick", action="store_true", help="small runs, too noisy to quote")
    some = parser.add_argument_group("for bystander, sold and charts")
    some.add_argument("--slack", action="store_true", help="users write on Slack")
    some.add_argument("--postgres", action="store_true", help="store in a private PostgreSQL")
    some.add_argument("--revision", metavar="COMMIT", help="run that commit, not this checkout")
    return parser


if __name__ == "__main__":
    sys.exit(main())
