"""Times a command from its start to its exit."""

import asyncio
import sys
import time
from asyncio.subprocess import PIPE
from pathlib import Path

from benchmarks.report import Spoiled

NEPSE_MITRA = str(Path(sys.executable).with_name("nepse-mitra"))


async def wall_seconds(
    command: tuple[str, ...], variables: dict[str, str], home: Path, expected: str
) -> float:
    began = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        *command, env=variables, cwd=home, stdout=PIPE, stderr=PIPE
    )
    output, errors = await process.communicate()
    if process.returncode or expected not in output.decode():
        raise Spoiled(f"{' '.join(command)} failed: {output.decode()}{errors.decode()}")
    return time.perf_counter() - began
