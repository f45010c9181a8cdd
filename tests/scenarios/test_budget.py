"""Money that is only held for requests under way is waited for, and never called used up."""

import asyncio
import time
from collections import Counter
from itertools import count

import pytest
from sqlalchemy import Engine, event
from structlog.testing import capture_logs

from agent.llm.spend import BudgetMeter
from bots.terminal.session import Session
from messaging.cancellation import cancel_and_wait
from tests.fakes.anthropic import Reply, calls, says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, on, text_of
from tests.timing import NEVER

ANSWER = "An answer."
COST = 3000
"""Of each of the fake's replies, in microdollars. What a request holds is over 40,000."""
pytestmark = on("telegram")


def counted(program):
    return program.sql("SELECT microdollars FROM spend WHERE subject = 'all'")[0][0]


@pytest.fixture
def waits():
    with capture_logs() as logs:
        yield lambda: sum("waits for money" in entry["event"] for entry in logs)


async def crowd(bot, size):
    bot.program.limits["turn_seconds"] = NEVER  # the last in line waits for all the others
    await bot.start()
    for person in range(1, size + 1):
        await bot.chat.say(person, "explain")


async def replies(bot):
    await until(bot.is_quiet, seconds=200)
    return Counter(shown.text.partition(",")[0] for shown in bot.chat.shown)


async def test_with_money_to_spare_a_turn_writes_once_a_request_and_once_to_settle(bot, model):
    model.will(calls("get_index_value"), says(ANSWER))
    await bot.start()
    verbs = []

    def note(_connection, _cursor, statement, *_):
        if "spend" in statement and "spend.day <" not in statement:  # the sweep of old days
            verbs.append(statement.split()[0])

    event.listen(Engine, "before_cursor_execute", note)
    try:
        await bot.say("explain")
    finally:
        event.remove(Engine, "before_cursor_execute", note)

    assert verbs == ["INSERT", "INSERT", "UPDATE"]


@pytest.mark.slow
async def test_two_hundred_users_at_once_are_all_answered(bot, program, chat, model, waits):
    model.brain = says(ANSWER, gate=(gate := asyncio.Event()))

    await crowd(bot, 200)
    await until(lambda: len(model.requests) + waits() + len(chat.shown) == 200, seconds=200)
    assert 0 < len(model.requests) < 200  # the default $10 cannot hold for all of them
    gate.set()

    assert await replies(bot) == {ANSWER: 200}
    assert counted(program) == 200 * COST


@pytest.mark.slow
async def test_a_crowd_spends_the_whole_budget_and_no_more(bot, program, model):
    program.limits["daily_spend_usd"] = "0.30"
    model.brain = says(ANSWER)

    await crowd(bot, 200)

    assert await replies(bot) == {ANSWER: 100, "This bot's model budget for today": 100}
    assert (len(model.requests), counted(program)) == (100, 300_000)


async def test_turns_of_several_requests_do_not_wait_for_each_other_for_ever(bot, program, model):
    program.limits["daily_spend_usd"] = "0.20"
    model.brain = lambda r: says(ANSWER) if len(r["messages"]) > 4 else calls("get_index_value")

    await crowd(bot, 20)

    await until(bot.is_quiet)
    assert sum(shown.text.startswith(ANSWER) for shown in bot.chat.shown) == 20
    assert counted(program) == 60 * COST


async def test_a_turn_holds_nothing_while_its_tools_run(bot, program, chat, model, nepse):
    program.limits["daily_spend_usd"] = "0.02"
    await bot.command("index")
    nepse.faults["/security/profile"] = stuck = asyncio.Event()
    model.will(calls("get_company_profile", symbol="NABIL"), says(ANSWER), says("A bank."))
    await chat.say(ASHA, "explain")
    await until(lambda: model.requests)

    await chat.say(BIKASH, "explain")

    await until(lambda: len(chat.shown) > 1)
    assert chat.shown[1].text == ANSWER
    stuck.set()


async def test_waiting_for_ones_own_budget_holds_up_nobody_else(bot, program, chat, model, waits):
    program.limits["user_daily_spend_usd"] = "0.02"
    model.will(says("First.", gate=(gate := asyncio.Event())), says("Other."), says("Second."))
    await bot.start()
    await chat.say(ASHA, "explain")
    await until(lambda: model.requests)
    await chat.say(ASHA, "explain", group=True)
    await until(waits)

    await chat.say(BIKASH, "explain")
    await until(lambda: any(shown.text == "Other." for shown in chat.shown))
    gate.set()

    assert await replies(bot) == {"First.": 1, "Other.": 1, "Second.": 1}


async def test_a_wait_can_be_stopped_and_the_next_in_line_goes_on(bot, program, chat, model, waits):
    program.limits["daily_spend_usd"] = "0.02"
    model.brain = says(ANSWER, gate=(gate := asyncio.Event()))
    await bot.start()
    for person in (1, 2, 3):
        await chat.say(person, "explain")
        await until(lambda n=person: len(model.requests) + waits() == n)

    await chat.command(2, "stop")
    await until(lambda: chat.shown)
    gate.set()

    assert await replies(bot) == {"Stopped.": 1, ANSWER: 2}
    assert counted(program) == 2 * COST


async def test_a_wait_ends_with_the_turns_time(bot, program, model, monkeypatch):
    program.limits["daily_spend_usd"] = "0.02"
    model.brain = Reply(ANSWER, gate=asyncio.Event())
    await crowd(bot, 1)
    await until(lambda: model.requests)
    hurried = bot.assistant.services.settings.limits.model_copy(update={"turn_seconds": 0.1})
    monkeypatch.setattr(bot.assistant.loop.load(), "_limits", hurried)

    async with asyncio.timeout(20):
        turn = await Session(bot.assistant, "me").say("explain")

    assert text_of(turn).startswith("Sorry, I could not get an answer just now")


async def test_a_turn_that_is_cancelled_as_it_reserves_leaves_nothing_counted(program, chat, model):
    model.will(says(ANSWER))
    async with program.assistant() as assistant:
        caller = await Session(assistant, "me").ask_the_model("explain")

        async def reserve(held):
            async with BudgetMeter(assistant.services, caller) as meter, meter.request(0):
                held.set()
                await asyncio.Event().wait()

        for steps in count():
            turn = asyncio.create_task(reserve(held := asyncio.Event()))
            for _ in range(steps):
                await asyncio.sleep(0)
                time.sleep(0.001)  # noqa: ASYNC251 (so that the database's thread keeps up)
            was_held = held.is_set()
            await cancel_and_wait([turn])
            async with assistant.services.database.write():
                assert counted(program) == COST
            if was_held:
                break


async def test_what_a_crashed_process_held_counts_as_spent(bot, program, model):
    program.limits["daily_spend_usd"] = "0.02"
    model.brain = says(ANSWER)
    await bot.say("explain")
    await program.change("UPDATE spend SET microdollars = microdollars + 50000")

    [refusal] = await bot.say("explain", BIKASH)

    assert "budget for today, $0.02, is used up" in refusal.text
