"""Fills the database from an SQLite file, in one transaction, while no bot can start."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from config.problems import OperatorError
from store.address import locate
from store.backend import cause_of
from store.backups import files
from store.backups.taking import back_up
from store.copying import copy_tables, has_data
from store.database import Database
from store.sqlite import locked
from store.tables import metadata


async def restore(url: str, file: Path, home: Path, now: datetime) -> tuple[int, Path | None]:
    """The number of rows, and the file that keeps what they replaced, if there was anything."""
    files.check(file)
    place = locate(url)
    folder = place.parent if isinstance(place, Path) else home
    kept = _unused(folder, f"before-restore-{now.astimezone(UTC):%Y%m%dT%H%M%SZ}")
    async with _upgraded_copy(file, folder) as source:
        if isinstance(place, Path):
            _set_aside_if_damaged(place, kept)
        async with Database.open(url) as target, target.backend.run_lock(stand_by=False):
            if await has_data(target):
                await back_up(url, kept)
            rows = await copy_tables(source, target, replace=True)
    return rows, kept if kept.exists() else None


async def copy_to_postgres(url: str, file: Path, home: Path) -> int:
    """The number of rows. No bot may be using the file, or what it did next would be left out."""
    if isinstance(locate(url), Path):
        raise OperatorError("Set MITRA_DATABASE_URL to the PostgreSQL database to copy into.")
    files.check(file)
    with locked(file):
        async with (
            _upgraded_copy(file, home) as source,
            Database.open(url) as target,
            target.backend.run_lock(stand_by=False),
        ):
            return await copy_tables(source, target)


@asynccontextmanager
async def _upgraded_copy(file: Path, folder: Path) -> AsyncIterator[Database]:
    """Opening a database upgrades it, and the operator's file must stay as it is."""
    with files.scratch(folder, create=True) as scratch:
        files.copy(file, path := scratch / "copy")
        async with Database.open(path) as database:
            try:
                for table in metadata.sorted_tables:
                    await database.rows(select(table).limit(1))
            except DBAPIError as error:
                raise files.Damaged(file, cause_of(error)) from error
            yield database


def _set_aside_if_damaged(path: Path, kept: Path) -> None:
    if not path.exists():
        return
    with locked(path):
        try:
            files.check(path)
        except files.Damaged:
            files.move(path.resolve(), kept)


def _unused(folder: Path, stem: str) -> Path:
    names = (f"{stem}-{number}.db" if number > 1 else f"{stem}.db" for number in count(1))
    return next(folder / name for name in names if not (folder / name).exists())
