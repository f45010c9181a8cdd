"""The commands that serve tools over MCP, and attach outside ones."""

from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.running import execute, let_ctrl_c_interrupt

if TYPE_CHECKING:
    from bots.mcp.review import Review
    from config.settings import Settings

app = typer.Typer(
    help="Serve the public tools over MCP on stdio; or, with a command, manage outside tools."
)

Name = Annotated[str, typer.Argument(help="As `mcp list` gives it, such as notes__search.")]
_OTHERS_NAMED = 100


@app.callback(invoke_without_command=True)
def _serve_by_default(context: typer.Context) -> None:
    async def work(settings: "Settings") -> None:
        from bots.mcp.server import PublicTools
        from bots.wiring import open_services

        async with open_services(settings) as services:
            await PublicTools(services).serve()

    if context.invoked_subcommand is None:
        execute(work)


@app.command("list")
def list_() -> None:
    """Ask each attached server for its tools. Exits with 1 if a listed one cannot be used."""
    from bots.mcp.attached import attach
    from bots.mcp.review import Review
    from store.database import Database
    from tools.mcp.protocol import NoAnswer
    from tools.mcp.showing import spelt_out

    async def work(settings: "Settings") -> None:
        if not settings.mcp_servers:
            typer.echo("No MCP server is attached. docs/mcp.md says how to attach one.")
        all_well = True
        async with Database.open(settings.database) as database, attach(settings) as servers:
            for name, server in settings.mcp_servers.items():
                try:
                    listing = await servers[name].listing()
                except NoAnswer as error:
                    typer.echo(_unreachable(name, error))
                    all_well = False
                    continue
                for tool in server.tools:
                    review = await Review.of(database, name, server, tool, listing)
                    typer.echo(f"{review.name:32} {review.risk:7} {review.state}")
                    all_well &= review.state == "accepted"
                if others := sorted(listing.tools.keys() - set(server.tools))[:_OTHERS_NAMED]:
                    names = ", ".join(spelt_out(other[:64]) for other in others)
                    typer.echo(f"{name} also has these, which are not in its `tools`: {names}")
        if not all_well:
            raise typer.Exit(1)

    execute(work)


@app.command()
def show(name: Name) -> None:
    """Print an outside tool's description and schema, and what changed since it was accepted."""

    async def work(settings: "Settings") -> None:
        typer.echo("\n".join((await _review(settings, name)).lines()))

    execute(work)


@app.command()
def accept(
    name: Name,
    fingerprint: Annotated[
        str | None, typer.Option(help="Do not ask, if it is still the text that `mcp show` gave.")
    ] = None,
) -> None:
    """Show an outside tool, and ask whether the model may be offered it."""
    from config.clock import system_clock
    from config.problems import OperatorError
    from store.database import Database
    from tools.mcp import pins

    async def work(settings: "Settings") -> None:
        review = await _review(settings, name)
        if review.current is None or review.obstacle:
            raise OperatorError(f"{name} cannot be accepted: {review.obstacle}.")
        typer.echo("\n".join(review.lines()))
        if fingerprint not in (None, review.current.fingerprint):
            raise OperatorError(f"{name} was not accepted: its fingerprint is not the one given.")
        if review.state == "accepted":
            return
        if fingerprint is None:
            let_ctrl_c_interrupt()
            typer.confirm("Accept it?", abort=True)
        async with Database.open(settings.database) as database:
            await pins.accept(database, name, review.current, system_clock())
        typer.echo(f"Accepted {name}. Restart a running bot to offer it.")

    execute(work)


async def _review(settings: "Settings", wanted: str) -> "Review":
    from bots.mcp.attached import attach
    from bots.mcp.review import Review
    from config.mcp_servers import offered_name
    from config.problems import OperatorError
    from store.database import Database
    from tools.mcp.protocol import NoAnswer

    listed = {
        offered_name(name, tool): (name, tool)
        for name, server in settings.mcp_servers.items()
        for tool in server.tools
    }
    if wanted not in listed:
        raise OperatorError(f"The settings list no {wanted}, only: {', '.join(listed) or 'none'}.")
    name, tool = listed[wanted]
    async with Database.open(settings.database) as database, attach(settings) as servers:
        try:
            listing = await servers[name].listing()
        except NoAnswer as error:
            raise OperatorError(_unreachable(name, error)) from error
        return await Review.of(database, name, settings.mcp_servers[name], tool, listing)


def _unreachable(name: str, error: Exception) -> str:
    return f"{name} cannot be reached ({error}). Try its command or url by hand."
