"""A platform that only the tests know of, with no edits, no drafts and three buttons.

The main job and the life of a card run on it too, in their own files.
"""

import asyncio

import pytest

from agent.notifications.notifier import Notifier
from bots.checkup.examination import examine
from bots.wiring import open_services
from messaging.replies import plain
from tests.fakes.anthropic import calls, says
from tests.fakes.nepse import Company
from tests.fakes.server import until
from tests.harness import ASHA, on
from users import people

pytestmark = on("pager")


async def test_a_private_bot_turns_a_stranger_away(bot, program):
    program.options["access"] = "private"

    [answer] = await bot.command("price NABIL")

    assert f"pager:{ASHA}" in answer.text
    assert "612.30" not in answer.text


async def test_help_uses_its_prefix_and_only_three_buttons(bot):
    [answer] = await bot.command("help")

    assert "!price NABIL" in answer.text
    assert len(answer.buttons) == 3


async def test_an_outcome_comes_below_its_card_which_then_does_nothing(bot, program, model):
    buy = calls("record_trade", side="buy", symbol="NABIL", quantity=10, price=500)
    model.will(buy, says("Approve it."))
    _, card = await bot.say("I bought ten")

    [outcome] = await bot.tap(card, "Approve")

    assert "✅ Approved" in outcome.text
    assert await bot.tap(card, "Approve") == []
    assert program.count("ledger") == 1


async def test_a_slow_answer_has_no_draft(bot, chat, model):
    model.will(says("Slow", gate=(gate := asyncio.Event())))
    await bot.start()
    await chat.say(ASHA, "think hard")
    await until(lambda: model.requests)

    gate.set()
    await until(bot.is_quiet)

    assert [shown.text for shown in chat.shown] == ["Slow"]
    assert chat.violations == []


@pytest.mark.usefixtures("chat")
async def test_doctor_has_its_checks_and_knows_that_nobody_is_let_in(program, clock):
    program.options |= {"access": "private", "anthropic_api_key": None}
    found = []

    async for heading, finding in examine(program.settings, clock):
        found.append((heading, finding.text))
        if heading == "E-mail":
            break

    assert ("Pager", "It beeps.") in found
    assert ("Database", "The bot is private, and nobody on Pager has been let in.") in found


async def test_every_answer_to_a_long_question_can_be_tapped(bot, nepse):
    for number, letter in enumerate("ABC", start=950):
        nepse.companies[f"HIM{letter}"] = Company(
            number, f"HIM{letter}", f"Himalayan {letter * 4}", 9, 9
        )

    first, *further = await bot.command("price Himalayan")
    assert [len(shown.buttons) for shown in (first, *further)] == [3, 2]

    label = list(further[-1].buttons)[-1]
    chosen, price = await bot.tap(further[-1], label)

    assert chosen.text == f"→ {label}"
    assert "Rs" in price.text


@pytest.mark.parametrize(
    ("user", "access", "role", "is_told"),
    [
        ("pager:1", "private", None, False),
        ("pager:1", "private", "member", True),
        ("pager:1", "open", None, True),
        ("pager:1", "open", "blocked", False),
        ("fax:1", "private", None, False),
        ("fax:1", "open", "admin", False),
    ],
)
@pytest.mark.usefixtures("chat")
async def test_a_notice_goes_only_to_the_admitted(program, clock, user, access, role, is_told):
    program.options["access"] = access
    async with open_services(program.settings, clock) as services:
        if role:
            async with services.database.write() as tx:
                await people.set_role(services.database, tx, user, role)

        async with Notifier(services, lambda queued: None).addressing(user) as context:
            context.turn.say(plain("NABIL has passed 600."))

    assert program.count("outbox") == is_told
