"""A newcomer says what they already hold, knowing more or less about it."""

import pytest

from tests.harness import ASHA


async def test_a_holding_of_unknown_cost_counts_its_units_and_value(bot, program, chat):
    [question] = await bot.command("hold 150 NABIL")
    assert "not today's price" in question.text
    *_, card = await bot.tap(question, "I don't know")
    await bot.tap(card, "Approve")

    [portfolio] = await bot.command("portfolio")
    assert await program.holdings(chat.user(ASHA)) == {"NABIL": (150, None)}
    assert "Of unknown cost, so not in the gain" in portfolio.text


@pytest.mark.parametrize(
    ("answer", "wacc"),
    [("450", 450), ("wacc 450", 450), ("I don't know", None), ("थाहा छैन", None)],
)
async def test_the_question_about_the_cost_takes_a_typed_answer(program, answer, wacc):
    await program.say("/hold 150 NABIL")
    await program.say(answer)

    assert await program.holdings() == {"NABIL": (150, wacc)}


async def test_several_lines_must_each_give_a_cost_or_say_that_it_is_unknown(program):
    refusal = await program.say("/hold 10 NTC 800\n/hold 150 NABIL")
    await program.say("/hold 20 NTC 800\n/hold 150 NABIL wacc unknown")

    assert "Nothing was recorded" in refusal
    assert await program.holdings() == {"NABIL": (150, None), "NTC": (20, 800)}


@pytest.mark.parametrize("command", ["hold", "bought"])
async def test_a_date_beside_a_wacc_is_not_silently_dropped(program, command):
    reply = await program.say(f"/{command} 500 NABIL wacc 450 2072-04-17 account aama")

    assert reply.endswith("\n/bought 500 NABIL 450 2015-08-02 account aama")
    assert program.count("ledger") == 0


async def test_the_ways_to_begin_and_to_add_an_account_are_shown(program):
    empty = await program.say("/portfolio")
    refusal = await program.say("/hold 100 NABIL wacc 900 aama")
    await program.say("/hold 100 NABIL wacc 900")

    assert all(way in empty for way in ("/hold", "/bought", "broker's text", "/import"))
    assert "wacc 900 account aama" in refusal
    assert "wacc 900 account aama" in await program.say("/accounts")
