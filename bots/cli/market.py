"""The commands that fill the store with market data."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from bots.cli.running import execute, importing

if TYPE_CHECKING:
    from config.settings import Settings
    from market.datasets.reading import Tally
    from market.sync.sources import Health

app = typer.Typer(help="Load market data.", no_args_is_help=True)


@app.command("import")
def import_(folder: Path) -> None:
    """Load saved market data from a folder. A second import changes nothing."""
    with importing():
        from rich.console import Console
        from rich.progress import track

        from config.clock import system_clock
        from config.problems import OperatorError
        from market.datasets.loading import Loader
        from market.floorsheet.importing import findings
        from store.database import Database

    async def work(settings: "Settings") -> None:
        if settings.market == "demo":
            raise OperatorError("The demo market is generated. Unset MITRA_MARKET to import data.")
        async with Database.open(settings.database) as database:
            loader = Loader(database, system_clock)
            files = loader.files_in(folder)
            await loader.load_files(track(files, "Importing", console=Console(stderr=True)))
            await loader.announce()
            for finding in await findings(database):
                typer.echo(finding)
        _report(loader.tallies, loader.problems)

    execute(work)


@app.command()
def sync() -> None:
    """Fetch whatever is missing. It can be interrupted, and goes on where it stopped."""
    from rich.console import Console
    from rich.progress import track

    from bots.wiring import open_assistant
    from config.problems import OperatorError
    from market.floorsheet.importing import findings
    from market.sync import sources

    async def work(settings: "Settings") -> None:
        async with open_assistant(settings) as assistant:
            exchange, database = assistant.services.exchange, assistant.services.database
            if exchange.backfill is None:
                raise OperatorError(
                    "MITRA_MARKET is `stored`, so no request may leave the machine."
                )
            await exchange.refresh()
            jobs = await exchange.backfill.everything()
            for job in track(jobs, "Syncing", console=Console(stderr=True)):
                await exchange.backfill.run(job)
            if exchange.floorsheet:
                typer.echo("Fetching the floorsheet…", err=True)
                await exchange.floorsheet.fetch_all()
            for finding in await findings(database):
                typer.echo(finding)
            await sources.record(database, "import", assistant.services.clock(), None)
            health = await sources.read(database)
        typer.echo("\n".join(_by_kind(health)))
        if any(source.error for source in health.values()):
            raise typer.Exit(1)

    execute(work)


def _by_kind(health: Mapping[str, "Health"]) -> Iterator[str]:
    kinds: defaultdict[str, list[Health]] = defaultdict(list)
    for name, source in sorted(health.items()):
        kinds[name.split()[0]].append(source)
    for kind, found in kinds.items():
        errors = [source.error for source in found if source.error]
        newest = max((source.as_of for source in found if source.as_of), default=None)
        line = f"{kind}: {len(found) - len(errors)} fetched" + (
            f", data to {newest}" if newest else ""
        )
        if kind != "import":
            yield line + (f"; {len(errors)} failed: {errors[0]}" if errors else "")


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
