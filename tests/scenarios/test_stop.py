"""A request to stop always gets a reply, whatever is ahead of it."""

import asyncio

import pytest

from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.harness import ASHA, on

RUNS_ON = "runs to its end"


@pytest.fixture
async def slow_command(bot, chat, nepse):
    """A command that is under way, and the event that lets it finish."""
    await bot.command("index")
    chat.shown.clear()
    nepse.faults["/security/profile"] = stuck = asyncio.Event()
    await chat.command(ASHA, "company NABIL")
    await until(lambda: bot.program.count("inbox"))
    return stuck


async def arrives(bot, sending):
    seen = bot.program.count("seen_events")
    await sending
    await until(lambda: bot.program.count("seen_events") > seen)


async def said(bot):
    await until(bot.is_quiet)
    return [shown.text for shown in bot.chat.shown]


async def test_stop_behind_a_command_is_answered(bot, chat, slow_command):
    await arrives(bot, chat.command(ASHA, "stop"))
    slow_command.set()

    company, reply = await said(bot)

    assert ("NABIL" in company, RUNS_ON in reply) == (True, True)


@on("telegram")
async def test_the_bare_word_behind_a_quick_answer_is_answered(bot, chat, slow_command):
    await arrives(bot, chat.say(ASHA, "NABIL price"))
    await arrives(bot, chat.say(ASHA, "Stop!"))
    slow_command.set()

    _, price, reply = await said(bot)

    assert ("612.30" in price, RUNS_ON in reply) == (True, True)


@on("telegram")
async def test_a_question_behind_a_command_is_stopped_with_one_reply(bot, chat, slow_command):
    await arrives(bot, chat.say(ASHA, "explain"))
    await arrives(bot, chat.command(ASHA, "stop"))
    slow_command.set()

    assert (await said(bot))[1:] == ["Stopped."]


@on("telegram")
async def test_a_stop_outlasts_a_restart(bot, chat, model, nepse, slow_command):
    model.brain = says("An answer that nobody wants.")
    await arrives(bot, chat.say(ASHA, "explain"))
    await arrives(bot, chat.command(ASHA, "stop"))

    await bot.stop()
    slow_command.set()
    await bot.start()

    assert (await said(bot))[1:] == ["Stopped."]


@on("telegram")
@pytest.mark.parametrize("words", ["/stop", "/stop that please"])
async def test_stop_acts_even_past_the_limit_on_messages(bot, program, chat, model, words):
    program.limits["messages_per_minute"] = 1
    model.will(says("Never", gate=asyncio.Event()))
    await bot.start()
    await chat.say(ASHA, "explain")
    await until(lambda: model.requests)

    await chat.say(ASHA, words)

    assert await said(bot) == ["Stopped."]


@on("telegram")
async def test_the_bare_word_with_nothing_to_stop_costs_no_request(bot, model):
    [reply] = await bot.say("stop")

    assert ("not working on anything" in reply.text, model.requests) == (True, [])
