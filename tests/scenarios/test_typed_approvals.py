"""With no model, a "yes" under a card is pointed to the card's buttons."""

import pytest

from tests.harness import BIKASH, on


@pytest.fixture(autouse=True)
def _no_model(program):
    program.options["anthropic_api_key"] = None


@on("telegram", "web")
async def test_a_typed_yes_approves_nothing_and_names_the_button(bot, program):
    [card] = await bot.say("I bought 10 NABIL at 610")

    for text in ("yes", "Yes, please!", "ok", "no", "ho", "huncha", "हो", "ठिक छ"):
        [hint] = await bot.say(text)
        assert "Approve" in hint.text
    assert program.count("ledger") == 0

    await bot.tap(card, "Approve")
    assert program.count("ledger") == 1
    assert "Approve" not in (await bot.say("yes"))[0].text


@on("telegram")
async def test_only_the_askers_own_open_card_counts(bot, clock):
    await bot.say("I bought 10 NABIL at 610")

    assert "Approve" not in (await bot.say("yes", BIKASH))[0].text
    clock.advance(minutes=11)
    assert not any("tap Approve" in shown.text for shown in await bot.say("yes"))


async def test_the_terminal_says_that_the_card_was_left(program):
    await program.say("I bought 10 NABIL at 610")

    assert "left unanswered" in await program.say("yes")
