"""Decodes a user's picture or PDF in a child process, with limits on size, time and memory."""

from collections.abc import Sequence
from typing import NamedTuple

from messaging.processes import OverLimit
from portfolio.imports.reading import FILE_READERS
from portfolio.imports.sheets import Unreadable

MAX_PAGES = 10
"""Pictures and PDF pages in one message or album."""
MAX_MEGAPIXELS = 16
MAX_TILES = 30
_MAX_BYTES = 18_000_000
"""Of all the tiles. Base64 adds a third, and Anthropic takes 32 MB in a request."""


class Tile(NamedTuple):
    """A picture, or one of the overlapping parts of a tall one."""

    jpeg: bytes
    pixels: int


class Tiled(NamedTuple):
    """One file's tiles, from top to bottom, and how many pages it had."""

    pages: int
    tiles: list[Tile]


async def tile_in_child(content: bytes) -> Tiled:
    """Raises Unreadable, also for a file that needs too much time or memory."""
    try:
        return await FILE_READERS.run(_tiled, content)
    except OverLimit as error:
        raise Unreadable("picture_too_heavy") from error


def check_together(files: Sequence[Tiled]) -> None:
    """Raises Unreadable if they are too much for one request."""
    if sum(file.pages for file in files) > MAX_PAGES:
        raise Unreadable("picture_too_many_pages", cap=MAX_PAGES)
    sizes = [len(tile.jpeg) for file in files for tile in file.tiles]
    if len(sizes) > MAX_TILES or sum(sizes) > _MAX_BYTES:
        raise Unreadable("picture_too_long")


def _tiled(content: bytes) -> Tiled:
    from portfolio.imports.pictures import tiled  # so that only a child loads the decoders

    return tiled(content)
