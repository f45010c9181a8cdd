"""Wall time of `nepse-mitra --help`, against only importing the model's SDK."""

import asyncio
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE
from functools import partial
from pathlib import Path

from benchmarks.environment import environment
from benchmarks.launch import new_home
from benchmarks.report import Line, Spoiled
from benchmarks.rounds import interleave


async def measure(quick: bool) -> list[Line]:
    with new_home() as home:
        ours = partial(_seconds, home, str(Path(sys.executable).with_name("nepse-mitra")), "--help")
        sdk = partial(_seconds, home, sys.executable, "-c", "import anthropic")
        await interleave(ours, sdk, rounds=1)  # the first run also compiles, and reads the disk
        medians = await interleave(ours, sdk, 3 if quick else 11)
    return [medians.line("help: wall time, against import anthropic", at_most=0.25)]


async def _seconds(home: Path, *command: str) -> float:
    variables, began = environment(home), time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        *command, env=variables, cwd=home, stdout=DEVNULL, stderr=PIPE
    )
    _, errors = await process.communicate()
    if process.returncode:
        raise Spoiled(f"{' '.join(command)} failed: {errors.decode()}")
    return time.perf_counter() - began
