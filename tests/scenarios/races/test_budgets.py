"""One daily budget, drawn on by two processes. A request holds more than the whole of it."""

import asyncio

import pytest
from structlog.testing import capture_logs

from agent.llm.spend import BudgetMeter
from bots.terminal.session import Session
from messaging.cancellation import cancel_and_wait
from store.scopes import of_user
from store.unit_of_work import UnitOfWork
from tests.fakes.anthropic import Reply, says
from tests.fakes.server import until
from tests.harness import text_of
from tests.races import must_wait, race, uncommitted

ANSWER, USED_UP = "An answer.", "is used up"
COST = 3000
"""Of each of the fake's replies, in microdollars."""


@pytest.fixture
def limits():
    return {"daily_spend_usd": "0.02"}


@pytest.fixture
def waits():
    with capture_logs() as logs:
        yield lambda: sum("waits for money" in entry["event"] for entry in logs)


def asking(assistant, user):
    async def ask():
        return text_of(await Session(assistant, user).say("explain"))

    return asyncio.create_task(ask())


def row(program):
    return program.sql("SELECT microdollars, held FROM spend WHERE subject = 'all'")[0]


@pytest.mark.postgres
@pytest.mark.parametrize("limits", [{"daily_spend_usd": "0.003"}])
async def test_the_last_of_the_budget_pays_for_one_request(program, here, there, model):
    model.brain = says(ANSWER)
    turns = (Session(*each).say("explain") for each in ((here, "asha"), (there, "bikash")))

    hers, his = await race(program, here.services.database, "INSERT INTO spend", *turns)

    assert (text_of(hers), USED_UP in text_of(his)) == (ANSWER, True)
    assert (len(model.requests), row(program)) == (1, (COST, 0))


@pytest.mark.postgres
@pytest.mark.parametrize("limits", [{"daily_spend_usd": "0.003"}])
async def test_a_refund_that_is_being_settled_is_not_spent_twice(program, here, model):
    model.brain = says(ANSWER)
    hers = Session(here, "asha").say("explain")

    async with uncommitted(here.services.database, "INSERT INTO conversations", hers):
        his = asking(here, "bikash")
        assert await must_wait(program, his)

    assert USED_UP in await his
    assert row(program) == (COST, 0)


@pytest.mark.postgres
@pytest.mark.parametrize("limits", [{}])
async def test_a_turn_locks_the_budget_only_as_it_commits(program, here, there, model):
    model.brain = says(ANSWER)
    caller = await Session(here, "asha").ask_the_model("explain")

    async with UnitOfWork.on(here.services.database, of_user(caller.turn.user)) as work:
        caller.turn.work = work
        async with BudgetMeter(here.services, caller) as meter, meter.request(0):
            pass
        await work.begin()
        his = asking(there, "bikash")
        assert not await must_wait(program, his)

    assert (await his, row(program)) == (ANSWER, (2 * COST, 0))


async def test_money_that_another_process_holds_is_waited_for(program, here, there, model, waits):
    model.will(says(ANSWER, gate=(gate := asyncio.Event())), says(ANSWER))
    hers = asking(here, "asha")
    await until(lambda: model.requests)

    his = asking(there, "bikash")
    await until(lambda: waits() or his.done())
    assert len(model.requests) == 1
    gate.set()

    assert (await hers, await his) == (ANSWER, ANSWER)
    assert row(program) == (2 * COST, 0)


async def test_a_hold_that_is_never_settled_counts_as_spent(program, here, there, model, clock):
    model.brain = says(ANSWER, gate=asyncio.Event())
    frozen = asking(here, "asha")
    await until(lambda: model.requests)
    clock.advance(minutes=3)

    async with asyncio.timeout(20):
        assert USED_UP in await asking(there, "bikash")
    await cancel_and_wait([frozen])


@pytest.mark.parametrize("limits", [{"daily_spend_usd": "0.15"}])
async def test_two_processes_do_not_wait_for_each_others_refunds(program, here, there, model):
    """Both have a refund to give when their second requests find the budget full."""
    gate = asyncio.Event()
    first = Reply(calls=[("get_index_value", {})], gate=gate)
    model.brain = lambda request: says(ANSWER) if len(request["messages"]) > 2 else first
    turns = asking(here, "asha"), asking(there, "bikash")
    await until(lambda: len(model.requests) == 2)
    await program.change(
        "UPDATE spend SET microdollars = microdollars + 140000 WHERE subject = 'all'"
    )
    gate.set()

    async with asyncio.timeout(20):
        assert await asyncio.gather(*turns) == [ANSWER, ANSWER]
