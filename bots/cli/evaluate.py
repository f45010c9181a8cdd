"""The command that measures the configured model, and the answer check on a model's saved turns."""

import json
from contextlib import nullcontext
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.running import execute

if TYPE_CHECKING:
    from bots.evaluation.replaying import Conditions
    from config.settings import Settings

_REPLAY = "With --replay"


def evaluate(
    repeats: Annotated[int, typer.Option(min=1, help="How often each case is run.")] = 1,
    only: Annotated[
        str,
        typer.Option(
            help="A case's name, kind, language or tool; or a saved turn's id, language or fault."
        ),
    ] = "",
    budget: Annotated[int, typer.Option(min=1, help="The most to spend, in US dollars.")] = 10,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with failed answers.")
    ] = False,
    *,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the model's turns in this new file.")
    ] = None,
    replay: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Judge saved turns instead. It needs no key."),
    ] = None,
    market: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="The market data that the turns were played on. By default the one that they "
            "name, or market/ beside the file, or your stored data.",
            rich_help_panel=_REPLAY,
        ),
    ] = None,
    investor_files: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="The exports that some turns imported first. By default investor-files/ beside "
            "the file.",
            rich_help_panel=_REPLAY,
        ),
    ] = None,
    at: Annotated[
        datetime | None,
        typer.Option(
            metavar="TIME",
            formats=["%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"],
            help="When they were played, in Nepal, such as 2026-08-21T16:00. By default the time "
            "that they name, or 16:00 on the market data's last day.",
            rich_help_panel=_REPLAY,
        ),
    ] = None,
) -> None:
    """Run the evaluation cases against the configured model, which spends money; or replay some."""
    from bots.evaluation.replaying import Conditions
    from config.clock import NEPAL
    from config.problems import OperatorError

    async def work(settings: "Settings") -> None:
        if replay is None:
            if market or investor_files or at:
                raise OperatorError("--market, --investor-files and --at go with --replay.")
            await _score(settings, only, repeats, Decimal(budget), record, as_json=as_json)
        elif record:
            raise OperatorError("Use either --record or --replay.")
        else:
            conditions = Conditions(market, investor_files, at and at.replace(tzinfo=NEPAL))
            await _replay(settings, replay, conditions.beside(replay), only, as_json=as_json)

    execute(work)


async def _score(
    settings: "Settings",
    only: str,
    repeats: int,
    budget: Decimal,
    record: Path | None,
    *,
    as_json: bool,
) -> None:
    from bots.evaluation.cases import load_cases
    from bots.evaluation.report import as_lines, summarise
    from bots.evaluation.running import run_cases
    from bots.evaluation.saved import saving_turns
    from config.problems import OperatorError

    cases = [c for c in load_cases() if only in ("", c.name, c.kind, c.language, c.tool)]
    if not cases:
        raise OperatorError(f"No case has the name, kind, language or tool {only!r}.")
    with saving_turns(record) if record else nullcontext() as save:
        scored = await run_cases(settings, cases, repeats, budget, save)
    report = summarise(settings.model, scored)
    if not report["total"]["tokens_in"]:
        raise OperatorError("The model never answered, so there is no score. Check its settings.")
    typer.echo(json.dumps(report, indent=2) if as_json else "\n".join(as_lines(report)))
    if record:
        runs, saved = report["total"]["runs"], sum(s.saved for of_case in scored for s in of_case)
        rest = " The model finished no answer in the others." * (saved < runs)
        typer.echo(f"Saved {saved} of {runs} turns in {record}.{rest}", err=True)


async def _replay(
    settings: "Settings", file: Path, conditions: "Conditions", only: str, *, as_json: bool
) -> None:
    from bots.evaluation.replay_report import as_lines, summarise, warning
    from bots.evaluation.replaying import replay
    from bots.evaluation.saved import read_turns

    report = summarise(await replay(settings, read_turns(file), conditions, only))
    typer.echo(
        json.dumps(report, indent=2, ensure_ascii=False) if as_json else "\n".join(as_lines(report))
    )
    if problem := warning(report):
        typer.echo(problem, err=True)
        raise typer.Exit(1)
