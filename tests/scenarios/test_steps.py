"""Buttons that stand for a command."""

import asyncio

import pytest

from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH


async def test_a_button_runs_its_command_without_waiting_for_the_model(bot, chat, model):
    [card] = await bot.command("index")
    model.will(says("Hello.", gate=asyncio.Event()))
    await chat.say(ASHA, "tell me a story")
    await until(lambda: model.requests)
    await chat.tap(ASHA, card, "run:price NABIL")
    await until(lambda: any("NABIL" in shown.text for shown in chat.shown))


@pytest.mark.parametrize(
    "line", ["bought 10 NABIL 500", "delete_my_data", "export", "nonsense", ""]
)
async def test_a_forged_button_runs_no_other_command(bot, line):
    [card] = await bot.command("index")
    assert await bot.tap(card, f"run:{line}") == []
    await bot.notice("no longer works")


async def test_a_button_does_not_let_a_blocked_person_in(bot, chat, program):
    [card] = await bot.command("index", group=True)
    async with program.terminal() as operator:
        await operator.approve(await operator.say(f"/block {chat.user(BIKASH)}"))
    assert await bot.tap(card, "run:price NABIL", person=BIKASH) == []
