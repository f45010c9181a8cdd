"""Runs cases against the configured model, in a demo market of their own."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import chain

from agent.llm import conversation_history
from bots.assistant import Assistant
from bots.evaluation.cases import Case
from bots.evaluation.sandbox import plant_description, sandbox
from bots.evaluation.saved import SavedTurn
from bots.evaluation.scoring import Run, failures
from bots.evaluation.transcript import TranscribedModel, Transcript, transcribing
from bots.terminal.session import Session
from bots.wiring import model_for, open_assistant
from config.clock import NEPAL
from config.problems import OperatorError
from config.settings import Settings
from market.values import Security
from portfolio import ledger
from portfolio.books import open_books
from tools.results import Json

NOW = datetime(2026, 8, 21, 16, 0, tzinfo=NEPAL)
"""The cases' dates count from this Friday, 5 Bhadra 2083."""
_AT_ONCE = 4


@dataclass(frozen=True)
class Scored:
    """One run of a case, and the checks that it failed."""

    run: Run
    failures: list[str]
    saved: bool = False


async def run_cases(
    settings: Settings,
    cases: Sequence[Case],
    repeats: int,
    budget: Decimal,
    save: Callable[[SavedTurn], None] | None = None,
) -> list[list[Scored]]:
    """For each case, its runs. The operator's own data and budgets are not touched.

    `save` is given each turn in which the model finished an answer.
    """
    turnstile = asyncio.Semaphore(_AT_ONCE)
    with sandbox(settings, budget) as apart:
        configured = model_for(apart)
        model = TranscribedModel(configured) if configured else None
        async with open_assistant(apart, lambda: NOW, model=model) as assistant:
            board = await assistant.services.exchange.board()

            def symbol_of(text: str) -> str:
                found = board.names.find(text)
                return found.symbol if isinstance(found, Security) else text

            async def score(number: int, repeat: int) -> Scored:
                async with turnstile:
                    with transcribing() as transcript:
                        run = await _run(assistant, cases[number], f"{number}-{repeat}")
                turn = _saved_turn(run.case, repeat, transcript) if save else None
                if save and turn:
                    save(turn)
                return Scored(run, failures(run, symbol_of), saved=turn is not None)

            scored: dict[int, list[Scored]] = {}
            # A planted description is there for everyone, so those that share one run together.
            for description in sorted({case.description for case in cases}):
                await plant_description(assistant.services, description)
                batch = [n for n, case in enumerate(cases) if case.description == description]
                tasks = {
                    n: [asyncio.create_task(score(n, k)) for k in range(repeats)] for n in batch
                }
                # One failure cancels no other run, whose answer may already have been paid for.
                await asyncio.gather(*chain(*tasks.values()), return_exceptions=True)
                scored |= {n: [task.result() for task in runs] for n, runs in tasks.items()}
    return [scored[n] for n in range(len(cases))]


async def _run(assistant: Assistant, case: Case, user: str) -> Run:
    session, services = Session(assistant, user, sends_mail=False), assistant.services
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
        else await conversation_history.last_words(services.database, caller.turn.conversation)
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


def _saved_turn(case: Case, repeat: int, transcript: Transcript) -> SavedTurn | None:
    if (played := transcript.as_saved()) is None:
        return None
    return SavedTurn(
        id=f"{case.name}-{case.language}-{repeat + 1}",
        user=case.text,
        market="demo",
        at=NOW,
        straight_to_model=True,
        **case.model_dump(include={"language", "setup", "quoted", "description"}),
        **played,
    )


def _parsed(arguments: str) -> Json:
    try:
        parsed: Json = json.loads(arguments)
    except ValueError:  # the log cuts very long ones short
        return {}
    return parsed
