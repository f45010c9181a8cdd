"""Charts as PNG pictures, sized for a phone. They are drawn in a child process, and remembered."""

import asyncio
import gc
import hashlib
from weakref import WeakValueDictionary

from messaging.charts.shapes import Chart
from messaging.processes import COMPUTATION
from messaging.time_limits import queued_for

_REMEMBERED = 64

_pictures: dict[bytes, bytes] = {}
"""By the chart's hash, since a long chart is larger than its picture. The last used is last."""
_being_drawn: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()


async def draw(chart: Chart) -> bytes:
    key = hashlib.sha256(repr(chart).encode()).digest()
    drawing = _being_drawn.setdefault(key, asyncio.Lock())  # so that askers share a drawing
    async with queued_for(drawing):
        picture = _pictures.pop(key, None) or await COMPUTATION.run(_draw, chart)
        _pictures[key] = picture
    if len(_pictures) > _REMEMBERED:
        del _pictures[next(iter(_pictures))]
    return picture


def _draw(chart: Chart) -> bytes:
    from messaging.charts.drawing import render  # only the child imports matplotlib

    picture = render(chart)
    gc.collect()  # a figure is full of cycles, and holds megabytes of pixels
    return picture
