"""Reads a user's file in a child process, with limits on time and memory."""

from datetime import date

from messaging.processes import ChildPool, OverLimit
from portfolio.imports.exports import Export, read_export
from portfolio.imports.sheets import Unreadable

FILE_READERS = ChildPool(size=3, seconds=8, megabytes=200)


async def read_in_child(content: bytes, today: date) -> Export:
    """Raises Unreadable, also for a file that needs too much time or memory."""
    try:
        return await FILE_READERS.run(read_export, content, today)
    except OverLimit as error:
        raise Unreadable("file_too_heavy") from error
