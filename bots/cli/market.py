"""The commands that fill the store with market data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from bots.cli.running import execute

if TYPE_CHECKING:
    from config.settings import Settings
    from market.datasets.reading import Tally

app = typer.Typer(help="Load market data.", no_args_is_help=True)


@app.command("import")
def import_(folder: Path) -> None:
    """Load saved market data from a folder. A second import changes nothing."""
    from rich.console import Console
    from rich.progress import track

    from config.clock import system_clock
    from config.problems import OperatorError
    from market.datasets.loading import Loader
    from store.database import Database

    async def work(settings: "Settings") -> None:
        if settings.market == "demo":
            raise OperatorError("The demo market is generated. Unset MITRA_MARKET to import data.")
        async with Database.open(settings.database) as database:
            loader = Loader(database, system_clock)
            for file in track(loader.files_in(folder), "Importing", console=Console(stderr=True)):
                await loader.load_file(*file)
            await loader.announce()
        _report(loader.tallies, loader.problems)

    execute(work)


def _report(tallies: Mapping[str, "Tally"], problems: Sequence[str]) -> None:
    for kind, tally in tallies.items():
        counts = f"{tally.read:,} read, {tally.dropped.total():,} dropped"
        typer.echo(f"{kind}: {counts}, {tally.changed:,} new or changed")
        for verb, reasons in (("dropped", tally.dropped), ("mended", tally.mended)):
            for reason, count in reasons.most_common():
                typer.echo(f"  {verb} {count:,}: {reason}")
    for problem in problems:
        typer.echo(problem, err=True)
    if problems:
        raise typer.Exit(1)
