"""The command that serves the web chat on this machine."""

from typing import Annotated

import typer

from bots.cli.running import execute


def web(
    user: Annotated[
        str, typer.Option(help="Whom the link signs in, as an admin. It can be telegram:42.")
    ] = "web:operator",
) -> None:
    """Serve the web chat, and print a link that signs you in. It needs no token or key."""
    from bots.web.starting import serve_with_a_link

    execute(lambda settings: serve_with_a_link(settings, user))
