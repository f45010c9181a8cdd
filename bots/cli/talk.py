"""The commands that talk to the agent."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.running import execute, importing

if TYPE_CHECKING:
    from config.settings import Settings
    from messaging.replies import Button
    from messaging.words import Words

User = Annotated[str, typer.Option(help="A local name, or a platform's user such as telegram:42.")]
Yes = Annotated[bool, typer.Option("--yes", help="Tap Approve on each card that this shows.")]


def run(
    worker: Annotated[
        bool, typer.Option("--worker", help="On PostgreSQL, share the running bot's work.")
    ] = False,
) -> None:
    """Start each platform that has a token; with none, the terminal chat."""

    async def work(settings: "Settings") -> None:
        import asyncio
        import signal

        from bots.logs import start_logging
        from bots.platforms import configured
        from bots.service import serve, serve_as_worker
        from bots.terminal.chat import chat
        from bots.wiring import open_assistant
        from market.sync.following import FollowingExchange

        if not (worker or configured(settings)):
            await chat(settings, "me")
            return
        start_logging(settings, quiet=False)
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        if worker:
            async with open_assistant(settings, market=FollowingExchange) as assistant:
                await serve_as_worker(assistant, stop)
        else:
            async with open_assistant(settings) as assistant:
                await serve(assistant, stop)

    execute(work)


def chat(user: User = "me") -> None:
    """Chat in the terminal."""
    from bots.terminal.chat import chat

    execute(lambda settings: chat(settings, user))


def ask(
    text: str,
    user: User = "me",
    attach: Annotated[
        list[Path] | None, typer.Option(exists=True, dir_okay=False, help="A file to send with it.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Send one message and print the answer."""
    with importing():
        from bots.terminal.chat import show_and_settle
        from bots.terminal.screen import Screen
        from bots.terminal.session import Session
        from bots.wiring import open_assistant
        from messaging.events import Attachment

    screen = Screen()
    attachments = tuple(
        Attachment(reference=str(path), name=path.name, size=path.stat().st_size)
        for path in attach or ()
    )

    async def choose(buttons: tuple["Button", ...], words: "Words") -> "Button | None":
        if buttons[0].style != "positive":  # a question, which --yes cannot answer
            return None
        if not yes:
            screen.console.print(words("terminal.needs_yes"))
        return buttons[0] if yes else None

    async def work(settings: "Settings") -> None:
        async with open_assistant(settings) as assistant:
            session = Session(assistant, user)
            await show_and_settle(session, screen, await session.say(text, attachments), choose)

    execute(work)


def tool(
    name: str,
    arguments: Annotated[str, typer.Argument(metavar="JSON")] = "{}",
    user: User = "me",
    yes: Yes = False,
) -> None:
    """Call one tool as the model would, and print its result as JSON.

    Exits with 1 if the call was refused or was not approved. Cards go to standard error.
    """
    with importing():
        from bots.terminal.screen import Screen, save
        from bots.terminal.session import Session
        from bots.wiring import open_assistant
        from messaging.events import storable

    try:
        parsed = json.loads(storable(arguments))
    except ValueError:
        parsed = arguments  # the runner refuses and logs it, like any other bad arguments

    async def work(settings: "Settings") -> None:
        async with open_assistant(settings) as assistant:
            session = Session(assistant, user)
            outcome, turn = await session.call(name, parsed)
            Screen(stderr=True).show(turn)
            if yes and outcome.status == "awaiting_approval":
                outcome = await session.approve(turn) or outcome
        file = outcome.card.file if outcome.card else None
        payload = outcome.payload | ({"file": str(save(file))} if file else {})
        typer.echo(storable(json.dumps(payload, ensure_ascii=False)))
        if outcome.status != "ok":
            raise typer.Exit(1)

    execute(work)


def tools(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """List the tools that the model is offered."""
    from tools.registry import tools_for

    async def work(settings: "Settings") -> None:
        offered = [tool for tool in tools_for(settings).values() if tool.offered]
        if as_json:
            fields = ("name", "description", "risk", "input_schema")
            listed = [{field: getattr(tool, field) for field in fields} for tool in offered]
            typer.echo(json.dumps(listed, ensure_ascii=False, indent=2))
        else:
            for tool in offered:
                typer.echo(f"{tool.name:24}{tool.risk:10}{tool.description.partition('. ')[0]}")

    execute(work)
