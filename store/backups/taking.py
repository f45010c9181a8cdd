"""Writes a backup, beside a running bot. It appears whole or not at all."""

import os
from pathlib import Path

from config.problems import OperatorError
from store.address import locate
from store.backups import files
from store.copying import copy_tables, has_data
from store.database import Database


async def back_up(url: str, file: Path, *, replace: bool = False) -> None:
    place = locate(url)
    own = place if isinstance(place, Path) else None
    with files.scratch(file.parent) as scratch:
        _refuse_to_overwrite(file, own, replace)
        source = own or await _download(url, scratch / "download")
        files.check(source)
        files.copy(source, scratch / "backup")
        _publish(scratch / "backup", file)


def _refuse_to_overwrite(file: Path, database: Path | None, replace: bool) -> None:
    if database and str(file.resolve()) in (f"{database.resolve()}{s}" for s in files.SUFFIXES):
        raise OperatorError(f"{file} is the database itself. Name another file.")
    if file.exists() and not file.is_file():
        raise OperatorError(f"{file} is not a plain file. Name the file to write.")
    if file.exists() and not replace:
        raise OperatorError(f"{file} already exists. Name another file, or add --replace.")


async def _download(url: str, path: Path) -> Path:
    async with Database.open(url) as source, Database.open(path) as target:
        if not await has_data(source):
            raise OperatorError(f"{source.backend.name} is empty. Is it the right database?")
        await copy_tables(source, target)
    return path


def _publish(made: Path, file: Path) -> None:
    made.chmod(0o600)
    with made.open("rb+") as written:
        os.fsync(written.fileno())
    made.replace(file)
