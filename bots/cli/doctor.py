"""The command that checks an installation."""

from collections import Counter
from typing import TYPE_CHECKING

import typer

from bots.cli.running import execute

if TYPE_CHECKING:
    from config.settings import Settings


def doctor() -> None:
    """Check the settings, the database and every outside service.

    Exits with 1 if a check fails. It sends nobody a message, and is safe beside a running bot.
    It asks the model one question.
    """
    from bots.checkup.examination import examine
    from bots.checkup.findings import silence_the_libraries
    from config.clock import system_clock

    async def work(settings: "Settings") -> None:
        silence_the_libraries(settings.log_level)
        levels, last_heading = Counter[str](), None
        async for heading, finding in examine(settings, system_clock):
            if heading != last_heading:
                typer.echo(last_heading := heading)
            typer.echo(finding.shown(settings.secrets))
            levels[finding.level] += 1
        typer.echo(f"\nFailures: {levels['FAIL']}. Warnings: {levels['warn']}.")
        if levels["FAIL"]:
            raise typer.Exit(1)

    execute(work)
