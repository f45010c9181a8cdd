"""Checks, copies and moves whole SQLite files. Nothing here writes to a file that it reads."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from config.problems import OperatorError
from store.backend import BUSY_SECONDS
from store.migrations import refuse_newer

SUFFIXES = ("-wal", "-shm", "")
"""A database in use is three files."""
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class Damaged(OperatorError):
    """An SQLite file is corrupt."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path} is damaged, or is no database: {' '.join(cause.split())}")


def check(path: Path) -> None:
    """Raises unless it is a sound database of ours, in a format that this version reads."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises if the folder is someone else's)
        raise OperatorError(f"There is no file at {path}, or this user may not read it.")
    with _reading(path) as connection:
        [(verdict,)] = connection.execute("PRAGMA integrity_check(1)")
        if verdict != "ok":
            raise Damaged(path, verdict)
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        if not tables >= {"alembic_version", "installation"}:
            raise Damaged(path, "it does not have nepse-mitra's tables")
        for (revision,) in connection.execute("SELECT version_num FROM alembic_version"):
            refuse_newer(revision, str(path))


def copy(source: Path, target: Path) -> None:
    """Writes a snapshot with no deleted rows and no write-ahead log. It blocks no writer."""
    with _reading(source) as connection:
        connection.execute("VACUUM INTO ?", (str(target),))


def move(source: Path, target: Path) -> None:
    """Moves a database along with its write-ahead log, which may hold its newest rows."""
    for suffix in SUFFIXES:
        if (part := Path(f"{source}{suffix}")).exists():
            part.rename(f"{target}{suffix}")


@contextmanager
def scratch(parent: Path, *, create: bool = False) -> Iterator[Path]:
    """A private folder on the disk that the result goes to. /tmp may be small, or shared."""
    try:
        if create:
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".mitra-", dir=parent) as name:
            yield Path(name)
    except OSError as error:
        raise OperatorError(f"Cannot write in {parent}: {error.strerror}") from error


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    address = f"{path.resolve().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(address, timeout=BUSY_SECONDS, uri=True)) as connection:
            yield connection
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith(_DAMAGE):
            raise Damaged(path, str(error)) from error
        raise OperatorError(f"Cannot copy {path}: {error}") from error
