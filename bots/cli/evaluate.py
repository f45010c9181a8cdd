"""The command that measures the configured model."""

import json
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.running import execute

if TYPE_CHECKING:
    from config.settings import Settings


def evaluate(
    repeats: Annotated[int, typer.Option(min=1, help="How often each case is run.")] = 1,
    only: Annotated[str, typer.Option(help="A case's name, kind, language or tool.")] = "",
    budget: Annotated[int, typer.Option(min=1, help="The most to spend, in US dollars.")] = 10,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with failed answers.")
    ] = False,
) -> None:
    """Run the evaluation cases against the configured model. This spends money."""
    from bots.evaluation.cases import load_cases
    from bots.evaluation.report import as_lines, summarise
    from bots.evaluation.running import run_cases
    from config.problems import OperatorError

    async def work(settings: "Settings") -> None:
        cases = [c for c in load_cases() if only in ("", c.name, c.kind, c.language, c.tool)]
        if not cases:
            raise OperatorError(f"No case has the name, kind, language or tool {only!r}.")
        scored = await run_cases(settings, cases, repeats, Decimal(budget))
        report = summarise(settings.model, scored)
        if not report["total"]["tokens_in"]:
            raise OperatorError(
                "The model never answered, so there is no score. Check its settings."
            )
        typer.echo(json.dumps(report, indent=2) if as_json else "\n".join(as_lines(report)))

    execute(work)
