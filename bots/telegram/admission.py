"""Makes the operator the Telegram bot's first admin, by a code that only their terminal shows."""

import asyncio
import secrets

import typer

from bots.checkup.findings import ok, warning
from bots.checkup.installation import is_running
from bots.setup.asking import agrees
from bots.telegram.owner import sender_of, start_link
from config.problems import OperatorError
from config.settings import Settings
from store.database import Database
from store.scopes import of_user
from users import people

_PATIENCE_MINUTES = 3
_BY_HAND = (
    "Write to the running bot, which answers with your id. Then run `nepse-mitra users admin ID`."
)


async def admit_the_operator(settings: Settings) -> None:
    async with Database.open(settings.database) as database:
        everyone, _ = await people.everyone(database)
        if any(person.id.startswith("telegram:") and person.role == "admin" for person in everyone):
            return
        if not agrees("\nThe Telegram bot has no admin yet. Let yourself in now?", usually=True):
            typer.echo(_BY_HAND)
            return
        try:
            user, name = await _find_the_operator(settings)
        except OperatorError as error:
            typer.echo(warning(f"You were not let in. {error}", _BY_HAND).shown(settings.secrets))
            return
        async with database.write(of_user(user)) as tx:
            await people.set_role(database, tx, user, "admin")
    typer.echo(ok(f"{name} ({user}) is now an admin.").shown(()))


async def _find_the_operator(settings: Settings) -> tuple[str, str]:
    if await is_running(settings):
        raise OperatorError("The bot is running, and takes its own messages.")
    code = str(secrets.randbelow(9 * 10**9) + 10**9)
    link = await start_link(settings, code)
    typer.echo(f"Open {link} and tap Start,\nor send the bot: /start {code}\nWaiting…")
    try:
        async with asyncio.timeout(_PATIENCE_MINUTES * 60):
            return await sender_of(settings, code)
    except TimeoutError as error:
        raise OperatorError(f"The code did not come in {_PATIENCE_MINUTES} minutes.") from error
