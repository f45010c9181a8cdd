"""Serves the web chat alone, and prints a link that signs the operator in."""

import asyncio
import signal
from contextlib import AsyncExitStack
from functools import partial

import typer

from bots.assistant import Assistant
from bots.checkup.installation import is_running
from bots.logs import start_logging
from bots.service import serve
from bots.web.checkup import check_the_page
from bots.web.platform import PLATFORM
from bots.web.site import site_of
from bots.wiring import open_assistant
from config.clock import system_clock
from config.problems import OperatorError
from config.settings import Settings
from messaging import platforms
from messaging.platforms import Admission
from messaging.words import Words
from store.database import Database
from store.scopes import of_user
from users import people
from users.web import sign_in_links


async def serve_with_a_link(settings: Settings, user: str) -> None:
    """If the page is being served already, it only prints a new link."""
    if not (platforms.is_user_id(user) or _is_at_the_shell(user)):
        raise OperatorError(f"{user!r} is not an id like {platforms.example_ids()}.")
    if running := await running_on(settings):
        await _print_link_to_running(running, user)
        return
    settings = settings.model_copy(update={"web_url": site_of(settings)})
    async with AsyncExitStack() as stack:
        assistant = await _open_with_prices(stack, settings)
        settings, database = assistant.services.settings, assistant.services.database
        start_logging(settings, quiet=False)
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        started = partial(_print_link, database, settings, user)
        await serve(assistant, stop, platforms=[PLATFORM], started=started)


def _is_at_the_shell(user: str) -> bool:
    """Whether it is the id of a terminal's user, such as local:me."""
    prefix, _, name = user.partition(":")
    shells = {p.user_prefix for p in platforms.every() if p.admission is Admission.SHELL}
    return prefix in shells and bool(name.strip()) and name.isprintable() and ":" not in name


async def running_on(settings: Settings) -> Settings | None:
    """The settings of the bot that is running, if one is. `web` may have gone to the demo."""
    if await is_running(settings):
        return settings
    demo = _in_the_demo(settings)
    return demo if (demo.home / "demo.db").exists() and await is_running(demo) else None


def _in_the_demo(settings: Settings) -> Settings:
    return settings.model_copy(update={"market": "demo"})  # which has a database of its own


async def _open_with_prices(stack: AsyncExitStack, settings: Settings) -> Assistant:
    assistant = await stack.enter_async_context(open_assistant(settings))
    board = await assistant.services.exchange.board()
    if board.quotes or board.securities:
        return assistant
    words = Words()
    reason = assistant.services.exchange.trouble or words("terminal.nothing_stored")
    typer.echo(words("terminal.going_to_demo", reason=reason), err=True)
    await stack.aclose()
    return await stack.enter_async_context(open_assistant(_in_the_demo(settings)))


async def _print_link_to_running(settings: Settings, user: str) -> None:
    if (await check_the_page(site_of(settings))).level == "FAIL":
        raise OperatorError(
            f"A bot is already running, and no web chat answers at {site_of(settings)}. "
            "Stop it first, or set MITRA_WEB_URL and restart it."
        )
    typer.echo("The web chat is already running.", err=True)
    async with Database.open(settings.database) as database:
        await _print_link(database, settings, user)


async def _print_link(database: Database, settings: Settings, user: str) -> None:
    expires_at = system_clock() + sign_in_links.OPERATOR_LINK_LIFE
    async with database.write(of_user(user)) as tx:
        await people.set_role(database, tx, user, "admin")
        link = await sign_in_links.make(tx, site_of(settings), user, expires_at)
    typer.echo(f"\nOpen this link to sign in as {user}. It works once, within an hour.", err=True)
    typer.echo(link)
