"""Charts as PNG pictures, sized for a phone. They are drawn off the event loop, and remembered."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from messaging.charts.shapes import Chart

# One thread, because matplotlib is not safe in several. It also makes askers share a drawing.
_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="charts")


async def draw(chart: Chart) -> bytes:
    return await asyncio.get_running_loop().run_in_executor(_THREAD, _draw, chart)


@lru_cache(maxsize=64)
def _draw(chart: Chart) -> bytes:
    from messaging.charts.drawing import render  # matplotlib is slow to import

    return render(chart)
