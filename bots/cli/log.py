"""The command that shows the operator what the tools were asked and what they answered."""

import json
import re
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bots.cli.running import execute

if TYPE_CHECKING:
    from config.settings import Settings
    from tools.runtime.log import Logged, Total

_UNITS = {"m": "minutes", "h": "hours", "d": "days"}

Outcome = Literal["ok", "error", "awaiting_approval", "denied", "expired", "not_pending", "unknown"]
When = Annotated[str | None, typer.Option(help="A date or time in Nepal, or an age: 30m, 6h, 7d.")]


def log(
    user: Annotated[str | None, typer.Option(help="Such as telegram:42.")] = None,
    tool: str | None = None,
    outcome: Outcome | None = None,
    since: When = None,
    until: When = None,
    limit: Annotated[int, typer.Option(min=0, help="How many of the latest calls to list.")] = 20,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with whole outputs.")
    ] = False,
) -> None:
    """List tool calls, and sum up which tools were chosen, failed and cost what."""
    from bots.terminal.session import user_id
    from store.database import Database
    from tools.results import as_json as plain
    from tools.runtime import log as calls

    async def work(settings: "Settings") -> None:
        wanted = calls.Filter(user and user_id(user), tool, outcome, _moment(since), _moment(until))
        async with Database.open(settings.database) as database:
            latest = await calls.latest(database, wanted, limit)
            totals = await calls.totals(database, wanted)
        if as_json:
            report = {"calls": [*map(asdict, latest)], "totals": [*map(asdict, totals)]}
            typer.echo(json.dumps(plain(report), indent=2))
        else:
            typer.echo(_as_text(latest, totals))

    execute(work)


def _moment(text: str | None) -> datetime | None:
    from config.clock import NEPAL, system_clock
    from config.problems import OperatorError

    if text is None:
        return None
    if age := re.fullmatch(r"(\d{1,5})([mhd])", text):
        return system_clock() - timedelta(**{_UNITS[age[2]]: int(age[1])})
    try:
        moment = datetime.fromisoformat(text)
    except ValueError as error:
        raise OperatorError(f"{text!r} is not a time like 2026-08-21T11:00 or 6h.") from error
    return moment.replace(tzinfo=moment.tzinfo or NEPAL)


def _as_text(latest: list["Logged"], totals: list["Total"]) -> str:
    from config.clock import NEPAL
    from messaging.text.inert import visible

    if not totals:
        return "No tool calls match."
    lines: list[str] = []
    for call in latest:
        lines += (
            f"{call.at.astimezone(NEPAL):%Y-%m-%d %H:%M:%S}  {call.user_id or '(deleted)'}  "
            f"{call.origin}  {call.tool}  {call.outcome}  {call.duration_ms} ms",
            f"  {call.arguments[:200]}",
            f"  → {call.output[:200]}",
        )
    lines += ("", f"{'tool':26}{'calls':>7}{'failed':>8}{'mean ms':>9}{'model cost':>12}")
    lines += (
        f"{t.tool[:25]:26}{t.calls:7}{t.failed:8}{t.mean_ms:9}{f'${t.microdollars / 1e6:.4f}':>12}"
        for t in totals
    )
    return "\n".join(visible(" ".join(line.splitlines())) for line in lines)
