"""Compresses large files for their stay in the outbox.

Writing 20 MB, and overwriting it once it is sent, would each hold SQLite's write lock for longer
than ten ordinary replies take. An export shrinks to a small fraction of that.
"""

import asyncio
import zlib
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from messaging.replies import Outgoing

Packed: TypeAlias = Mapping[bytes, bytes]
"""Each large file's content, and the same compressed."""

LARGE_BYTES = 1_000_000


async def pack(replies: Iterable[Outgoing]) -> Packed:
    """Call it before the transaction begins. zlib lets go of the GIL."""
    files = (outgoing.post.file.content for outgoing in replies if outgoing.post.file)
    large = [content for content in files if len(content) >= LARGE_BYTES]
    return {content: await asyncio.to_thread(zlib.compress, content, 1) for content in large}


async def unpack(stored: bytes) -> bytes:
    return await asyncio.to_thread(zlib.decompress, stored)
