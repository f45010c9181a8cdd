"""A browser is served by one process, while any may run its turns and deliver its replies."""

import asyncio

import pytest

from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.harness import on

pytestmark = [pytest.mark.postgres, on("web")]

PEOPLE = range(100, 103)
LONG = "यो एउटा लामो वाक्य हो। " * 100
"""More than one notification holds."""


@pytest.fixture(autouse=True)
async def browsers_reach_the_worker(program, worker):
    await worker.start()
    program.options["http_port"] = int(worker.url.rpartition(":")[2])


async def test_drafts_and_answers_reach_it_from_either(bot, chat, model, worker):
    gate = asyncio.Event()
    model.brain = worker.model.brain = says(f"{LONG}Done. More", pauses={"More": gate})

    people = []
    while not (model.requests and worker.model.requests):  # either may claim the other's share
        people.append(person := 100 + len(people))
        assert len(people) < 20
        await chat.say(person, "think")
        await until(lambda p=person: LONG in getattr(chat.drafts.get(f"p{p}"), "text", ""))
    gate.set()
    await until(lambda: bot.is_quiet() and not chat.drafts and not any(chat.typing.values()))

    assert [shown.text.endswith("More") for shown in chat.shown] == [True] * len(people)


async def test_a_deletion_in_either_ends_the_stream(bot, program):
    for person in PEOPLE:  # with three events each, a tap falls to each process
        await bot.command("index", person)
        [card] = await bot.command("delete_my_data", person)

        await bot.tap(card, "Approve", person)

        await until(lambda card=card: not card.buttons)
    assert program.count("sign_ins") == 0
