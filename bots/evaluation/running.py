"""Runs cases against the configured model, in a demo market of their own."""

import asyncio
import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from agent import history
from agent.router import Router
from bots.evaluation.cases import Case
from bots.evaluation.scoring import Run, failures
from bots.terminal.session import Session
from bots.wiring import open_router
from config.clock import NEPAL
from config.problems import OperatorError
from config.settings import Settings
from market import profiles
from market.figures import Security
from portfolio import ledger
from portfolio.books import open_books
from tools.results import Json

NOW = datetime(2026, 8, 21, 16, 0, tzinfo=NEPAL)
"""The cases' dates count from this Friday, 5 Bhadra 2083."""
_AT_ONCE = 4
_ISOLATED: Json = {"market": "demo", "mcp_servers": {}, "smtp_host": "127.0.0.1"}
"""A mail server makes send_statement one of the tools. No case has an address to send to."""


@dataclass(frozen=True)
class Scored:
    run: Run
    failures: list[str]


async def run_cases(
    settings: Settings, cases: Sequence[Case], repeats: int, budget: Decimal
) -> list[list[Scored]]:
    """For each case, its runs. The operator's own data and budgets are not touched."""
    limits = settings.limits.model_copy(
        update={"daily_spend_usd": budget, "user_daily_spend_usd": budget}
    )
    turnstile = asyncio.Semaphore(_AT_ONCE)
    with tempfile.TemporaryDirectory() as home:
        apart = settings.model_copy(update=_ISOLATED | {"home": Path(home), "limits": limits})
        async with open_router(apart, lambda: NOW) as router:
            exchange = router.services.exchange
            board = await exchange.board()

            def symbol_of(text: str) -> str:
                found = board.names.find(text)
                return found.symbol if isinstance(found, Security) else text

            async def score(case: Case, user: str) -> Scored:
                async with turnstile:
                    run = await _run(router, case, user)
                return Scored(run, failures(run, symbol_of))

            scored: dict[int, list[Scored]] = {}
            nabil = await exchange.profile(board.securities["NABIL"])
            # A planted description is there for everyone, so those that share one run together.
            for description in sorted({case.description for case in cases}):
                async with router.services.database.write() as tx:
                    await profiles.save(
                        tx, "NABIL", replace(nabil, description=description or None)
                    )
                batch = [n for n, case in enumerate(cases) if case.description == description]
                try:
                    async with asyncio.TaskGroup() as group:
                        tasks = {
                            n: [
                                group.create_task(score(cases[n], f"{n}-{k}"))
                                for k in range(repeats)
                            ]
                            for n in batch
                        }
                except* OperatorError as stopped:
                    raise stopped.exceptions[0] from None
                scored |= {n: [task.result() for task in runs] for n, runs in tasks.items()}
    return [scored[n] for n in range(len(cases))]


async def _run(router: Router, case: Case, user: str) -> Run:
    session, services = Session(router, user), router.services
    for line in case.setup:
        await session.say(line)
    caller = await session.ask_the_model(case.text, case.quoted)
    if caller.setback in ("limit_total_spend", "limit_user_spend"):
        raise OperatorError(
            "The budget ran out before the cases did, so there is no score. Raise --budget."
        )
    buttons = [
        b for reply in caller.turn.replies for b in reply.post.buttons if b.style == "positive"
    ]
    answer = (
        ""
        if caller.setback
        else await history.last_words(services.database, caller.turn.conversation)
    )
    for button in buttons:
        await session.tap(button.action)
    async with services.database.read() as connection:
        entries = await ledger.read(connection, session.user)
    holdings: dict[str, Decimal] = {}
    for book in (
        await open_books(services.database, services.exchange.last_known, entries)
    ).values():
        holdings |= {s: holdings.get(s, 0) + book.held(s) for s in book.positions if book.held(s)}
    return Run(
        case=case,
        answer=answer.strip("…"),
        calls=[(call.tool, _parsed(call.arguments)) for call in caller.calls],
        cards=len(buttons),
        holdings=holdings,
        tokens_in=caller.tokens_in,
        tokens_out=caller.tokens_out,
        microdollars=caller.microdollars,
    )


def _parsed(arguments: str) -> Json:
    try:
        parsed: Json = json.loads(arguments)
    except ValueError:  # the log cuts very long ones short
        return {}
    return parsed
