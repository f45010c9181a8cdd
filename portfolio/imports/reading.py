"""Reads a user's file in a child process, with limits on time and memory."""

from datetime import date
from typing import Any, NamedTuple

from messaging.processes import ChildPool, OverLimit
from portfolio.entries import Source
from portfolio.imports.exports import Skipped, read_export
from portfolio.imports.lines import as_plain
from portfolio.imports.sheets import Unreadable

FILE_READERS = ChildPool(size=3, seconds=8, megabytes=200)


class PlainExport(NamedTuple):
    """An `Export` whose entries are plain JSON values."""

    source: Source
    lines: list[list[Any]]
    skipped: list[Skipped]


async def read_in_child(content: bytes, today: date) -> PlainExport:
    """Raises Unreadable, also for a file that needs too much time or memory."""
    try:
        return await FILE_READERS.run(_read, content, today)
    except OverLimit as error:
        raise Unreadable("file_too_heavy") from error


def _read(content: bytes, today: date) -> PlainExport:
    export = read_export(content, today)
    return PlainExport(export.source, [*map(as_plain, export.entries)], export.skipped)
