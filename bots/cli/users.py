"""The commands that let people in and shut them out. They take effect on a running bot."""

from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.running import execute

if TYPE_CHECKING:
    from config.settings import Settings
    from users.people import Access

app = typer.Typer(help="List, invite, admit and block people.")

User = Annotated[str, typer.Argument(help="As the bot told them, such as telegram:42.")]


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_()


@app.command("list")
def list_() -> None:
    """List everyone who is known, with their access."""
    from store.database import Database
    from users import people
    from users.web import invitations

    async def work(settings: "Settings") -> None:
        async with Database.open(settings.database) as database:
            everyone, nameless = await people.everyone(database)
            names = await invitations.names(database)
        for person in everyone:
            typer.echo(f"{person.id:40}{person.role or '-':9}{names.get(person.id, '')}".rstrip())
        if nameless:
            typer.echo(f"{nameless} more blocked, whose data was deleted")
        elif not everyone:
            typer.echo("Nobody yet. Whoever writes to the bot is told their id.")

    execute(work)


@app.command()
def allow(user: User) -> None:
    """Admit someone as a member. It also lifts a block, and ends an admin's powers."""
    _set_access(user, "member")


@app.command()
def block(user: User) -> None:
    """Shut someone out. Their data stays."""
    _set_access(user, "blocked")


@app.command()
def admin(user: User) -> None:
    """Admit someone as an admin, who can admit and block others from the chat."""
    _set_access(user, "admin")


def _whole_id(user: str) -> str:
    """A bare number is taken for an id on the first platform whose ids are numbers."""
    from config.problems import OperatorError
    from messaging import platforms

    readings = [f"{p.user_prefix}:{user}" for p in platforms.every()] if user.isdigit() else [user]
    if found := next(filter(platforms.is_user_id, readings), None):
        return found
    raise OperatorError(f"{user!r} is not an id like {platforms.example_ids()}.")


def _set_access(user: str, access: "Access") -> None:
    from messaging.words import Words
    from store.database import Database
    from store.scopes import of_user
    from users import people

    async def work(settings: "Settings") -> None:
        qualified = _whole_id(user)
        scope = of_user(qualified)
        async with Database.open(settings.database) as database, database.write(scope) as tx:
            await people.set_role(database, tx, qualified, access)
        typer.echo(Words()(f"access.now_{access}", user=qualified))

    execute(work)
