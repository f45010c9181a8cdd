"""The command line. Each command imports what it needs only when run, so that --help is quick."""

import gc
import os
import sys
from typing import Annotated

import typer

from bots.cli import backups, doctor, evaluate, log, market, mcp, setup, talk, users
from config.platform_folders import platform_modules

app = typer.Typer(
    help="An assistant for investors on the Nepal Stock Exchange, in Telegram, Slack or a browser.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(setup.setup)
app.command()(doctor.doctor)
for _command in (talk.run, talk.chat, talk.ask, talk.tool, talk.tools, log.log):
    app.command()(_command)
for _module in platform_modules("commands"):
    _module.add_commands(app, users.app)
app.command()(backups.backup)
app.command()(backups.restore)
app.command()(backups.copy_to_postgres)
app.command("eval")(evaluate.evaluate)
app.add_typer(market.app, name="market")
app.add_typer(mcp.app, name="mcp")
app.add_typer(users.app, name="users")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"nepse-mitra {version('nepse-mitra')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Show the version and exit.", callback=_show_version, is_eager=True
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    # At the default, imports and turns set off many needless searches. The second figure keeps
    # the middle generation small, since every turn waits while it is searched.
    gc.set_threshold(20_000, 1)
    sys.setswitchinterval(0.001)  # a busy thread delays each trip to the database by this long
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # it would search every package
    app(prog_name="nepse-mitra")
