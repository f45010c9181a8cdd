"""What `setup` asks about the web chat."""

import typer
from pydantic import ValidationError

from bots.checkup.findings import failure
from bots.setup.asking import ask
from bots.web.settings import WebSettings
from config.problems import describe
from config.saving import variables_given
from config.settings import Settings


def ask_for_the_address(settings: Settings) -> dict[str, str]:
    typer.echo(
        "\nWeb chat: `nepse-mitra web` serves it on this machine, and needs nothing more."
        f"\nFor other people, put HTTPS in front of port {settings.http_port} and give its address."
        "\nThen `nepse-mitra users invite NAME` prints a link for each of them."
    )
    if place := variables_given().get("MITRA_WEB_URL"):
        typer.echo(f"MITRA_WEB_URL is set in {place}, which wins over what is saved.")
        return {}
    current = WebSettings.of(settings).web_url
    while typed := ask(f"Public address (Enter {f'keeps {current}' if current else 'skips'}): "):
        try:
            return {"web_url": str(WebSettings(web_url=typed).web_url)}
        except ValidationError as error:
            typer.echo(failure(describe(error), "").shown(()))
    return {}
