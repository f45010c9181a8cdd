"""Counts the lines of Python that a text costs, and makes long, repetitive texts."""

import random
import sys
from pathlib import Path

import markdown_it

from tests.linear_time.patterns import ROOT

_COUNTED = (str(ROOT), str(Path(markdown_it.__file__).parent))
_LIBRARIES = str(Path(sys.prefix))


class Lines:
    """The lines run on this thread inside the block: ours, and the Markdown parser's."""

    def __enter__(self):
        self.count, self._before = 0, sys.gettrace()
        sys.settrace(self._entered)
        return self

    def __exit__(self, *_):
        sys.settrace(self._before)

    def _entered(self, frame, *_):
        name = frame.f_code.co_filename
        ours = name.startswith(_COUNTED[0]) and not name.startswith(_LIBRARIES)
        return self._ran if ours or name.startswith(_COUNTED[1]) else None

    def _ran(self, *_):
        self.count += 1
        return self._ran


async def grows_too_fast(read, text_of, repeats=8):
    """Whether `await read(text_of(n))` costs more than in proportion to n.

    Twice the text adds twice the lines if it is linear, and four times if it is quadratic. A cost
    may climb steeply up to a fixed limit, so it counts only if it goes on climbing.
    """
    counts = []
    for times in (1, 2, 4, 8, 16, 32, 64, 128):
        text = text_of(repeats * times)
        if len(counts) == 0:
            await read(text)  # fills the caches
        with Lines() as lines:
            await read(text)
        counts.append(lines.count)
        if len(counts) > 2 and counts[-1] - counts[-2] <= 2.3 * abs(counts[-2] - counts[-3]) + 50:
            return False
    return True


async def slow_texts(read, shapes):
    """The shapes, each a start, a part to repeat and an end, that cost too much."""
    return [
        (start, unit, end)
        for start, unit, end in shapes
        if await grows_too_fast(read, lambda n, s=start, u=unit, e=end: s + u * n + e)
    ]


def shapes_from(pieces, count, seed=0):
    """Each piece repeated by itself, and then some random mixtures."""
    rng = random.Random(seed)
    mixtures = (
        tuple("".join(rng.choices(pieces, k=rng.randint(least, 3))) for least in (0, 1, 0))
        for _ in range(count)
    )
    return [*(("", piece, "") for piece in pieces), *mixtures]
