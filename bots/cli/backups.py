"""The commands that copy the whole database."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.running import execute

if TYPE_CHECKING:
    from config.settings import Settings


def backup(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite FILE.")] = False,
) -> None:
    """Write the whole database to one file. The bot can go on running."""
    from store.backups.taking import back_up

    async def work(settings: "Settings") -> None:
        await back_up(settings.database, file, replace=replace)
        typer.echo(f"Backed up to {file}. It holds every user's data, so keep it private.")

    execute(work)


def restore(file: Path) -> None:
    """Replace the database with a backup, and keep what it replaces. Stop the bot first."""
    from config.clock import system_clock
    from store.backups.restoring import restore

    async def work(settings: "Settings") -> None:
        rows, kept = await restore(settings.database, file, settings.home, system_clock())
        typer.echo(f"Restored {rows:,} rows from {file}.")
        if kept:
            typer.echo(f"What they replaced is kept in {kept}")

    execute(work)


def copy_to_postgres(
    file: Annotated[
        Path | None, typer.Argument(help="By default, mitra.db in the data folder.")
    ] = None,
) -> None:
    """Copy an SQLite database into the empty one at MITRA_DATABASE_URL. Stop the bot first."""
    from store.backups.restoring import copy_to_postgres

    async def work(settings: "Settings") -> None:
        source = file or settings.home / "mitra.db"
        rows = await copy_to_postgres(settings.database, source, settings.home)
        typer.echo(f"Copied {rows:,} rows. {source} is unchanged, and no longer needed.")

    execute(work)
