"""Checks what is on this machine: the settings, the HTTP port and the database."""

import asyncio
import os
import shlex
import ssl
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from bots.checkup.findings import Finding, Findings, failure, note, ok, warning
from bots.platforms import configured
from config.problems import OperatorError
from config.saving import variable_of, variables_given
from config.settings import SETTINGS_FILE, Settings
from messaging.platforms import Admission, of_user
from store.backend import cause_of
from store.database import Database
from store.run_lock import InUse
from store.tables import inbox
from users import people

_RESTORE = "Stop the bot, and run `nepse-mitra restore FILE` with your latest backup."


async def is_running(settings: Settings) -> bool:
    """Whether a `run` is using the database. One that cannot be opened has none."""
    try:
        async with Database.open(settings.database) as db, db.backend.run_lock(stand_by=False):
            return False
    except (OperatorError, DBAPIError) as error:
        return isinstance(error, InUse)


async def check_settings(settings: Settings, *, running: bool) -> Findings:
    yield ok(f"They are valid. The data folder is {settings.home}.")
    exposed = _exposed(settings.home / SETTINGS_FILE, Path(".env"))
    for finding in (*_misspelt(), *exposed, *_unusable_certificates(settings)):
        yield finding
    if not configured(settings):
        yield note("With no bot token, `run` chats in the terminal. `nepse-mitra setup` adds one.")
    elif not running:
        yield await _port(settings.http_host, settings.http_port)


def _misspelt() -> Iterator[Finding]:
    known = [*map(variable_of, Settings.model_fields)]
    also_read = {f"MITRA_{name.upper()}" for name in Settings.model_fields}
    for variable, place in variables_given().items():
        ours = variable.startswith("MITRA_") and not variable.startswith("MITRA_TEST_")
        if ours and variable.partition("__")[0] not in also_read:
            nearest = get_close_matches(variable, known, n=1, cutoff=0.8)
            yield warning(
                f"{variable}, in {place}, is no setting and is ignored.",
                f"Rename it to {nearest[0]}." if nearest else "Remove it, or see docs/settings.md.",
            )


def _exposed(*paths: Path) -> Iterator[Finding]:
    for path in paths:
        if os.name == "posix" and path.is_file() and path.stat().st_mode & 0o077:
            yield warning(
                f"Other users of this machine have access to {path}.",
                f"chmod 600 {shlex.quote(str(path))}",
            )


def _unusable_certificates(settings: Settings) -> Iterator[Finding]:
    for name in ("nepse_ca_file", "smtp_ca_file"):
        if path := getattr(settings, name):
            try:
                ssl.create_default_context(cafile=path)
            except OSError:
                yield failure(
                    f"No certificate can be read from {path}.",
                    f"{variable_of(name)} must name a PEM file, with BEGIN CERTIFICATE in it.",
                )


async def _port(host: str, port: int) -> Finding:
    try:
        server = await asyncio.get_running_loop().create_server(
            asyncio.Protocol, host, port, start_serving=False
        )
    except (OSError, UnicodeError) as error:
        return failure(
            f"The HTTP server could not listen on {host}:{port}: {error}",
            "Stop what is using that port, or change MITRA_HTTP_PORT or MITRA_HTTP_HOST.",
        )
    server.close()
    return ok(f"The HTTP server can listen on {host}:{port}.")


async def check_database(settings: Settings, *, running: bool) -> Findings:
    on_sqlite = settings.database.startswith("sqlite")
    try:
        async with Database.open(settings.database) as database:
            yield ok(f"{database.backend.name} can be written, and its format is current.")
            if on_sqlite:
                yield await _soundness(database)
                for finding in _exposed(Path(database.backend.name)):
                    yield finding
            yield note(f"{'A' if running else 'No'} bot is running on it.")
            async for finding in _contents(database, settings):
                yield finding
    except OperatorError as error:
        yield failure(
            str(error),
            "Check MITRA_HOME and MITRA_DATABASE_URL, and that this user may write there. If the "
            "file is damaged, run `nepse-mitra restore FILE` with your latest backup."
            if on_sqlite
            else "Check that the server is up, and the host, name and password in "
            "MITRA_DATABASE_URL. The database must exist, and its user may create tables.",
        )
    except DBAPIError as error:
        yield failure(f"It cannot be read: {cause_of(error)}", _RESTORE)


async def _soundness(database: Database) -> Finding:
    async with database.read() as connection:
        verdict = (await connection.exec_driver_sql("PRAGMA quick_check(1)")).scalar_one()
    return ok("Its pages are sound.") if verdict == "ok" else failure(verdict, _RESTORE)


async def _contents(database: Database, settings: Settings) -> Findings:
    [(set_aside,)] = await database.rows(select(func.count()).where(inbox.c.lane.is_(None)))
    if set_aside:
        yield warning(
            f"Messages that kept failing were set aside: {set_aside}.",
            "The bot's log gives the cause of each. Report it as a bug.",
        )
    everyone, _ = await people.everyone(database)
    admitted_on = {of_user(person.id) for person in everyone if person.role in ("member", "admin")}
    for platform in configured(settings):
        by_invitation = settings.access == "private" and platform.admission is Admission.INVITED
        if by_invitation and platform not in admitted_on:
            yield warning(
                f"The bot is private, and nobody on {platform.title} has been let in.",
                "Run `nepse-mitra setup`, or write to the running bot and give the id that it "
                "answers with to `nepse-mitra users admin`.",
            )
