"""What the web chat adds to the command line."""

from typing import Annotated

import typer


def web(
    user: Annotated[
        str, typer.Option(help="Whom the link signs in, as an admin. It can be telegram:42.")
    ] = "web:operator",
) -> None:
    """Serve the web chat, and print a link that signs you in. It needs no token or key."""
    from bots.cli.running import execute
    from bots.web.starting import serve_with_a_link

    execute(lambda settings: serve_with_a_link(settings, user))


def invite(
    name: Annotated[
        str, typer.Argument(help="A new member's name, or the id of someone who needs a new link.")
    ],
) -> None:
    """Print a link that signs someone in to the web chat. It works once, within three days."""
    from bots.cli.running import execute
    from bots.web.inviting import print_invitation

    execute(lambda settings: print_invitation(settings, name))


def add_commands(app: typer.Typer, users: typer.Typer) -> None:
    app.command()(web)
    users.command()(invite)
