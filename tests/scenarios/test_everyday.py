"""Plain messages, answered by code through the same commands and tools."""

import pytest

from tests.fakes.anthropic import says
from tests.harness import ASHA


@pytest.fixture
def _no_model(program):
    program.options["anthropic_api_key"] = None


no_model = pytest.mark.usefixtures("_no_model")


def calls_made(program):
    return program.sql("select tool, origin from tool_calls order by id")


@pytest.mark.parametrize(
    "text", ["I bought 10 NABIL at 500", "मैले नबिल १० कित्ता ५०० मा किनें", "bought 10 NABIL 500"]
)
async def test_a_trade_read_from_a_sentence_waits_for_approval(bot, program, chat, model, text):
    [card] = await bot.say(text)
    assert (program.count("ledger"), model.requests) == (0, [])

    await bot.tap(card, next(iter(card.buttons)))

    assert (await program.holdings(chat.user(ASHA)))["NABIL"][0] == 10


@pytest.mark.parametrize("text", ["NABIL stop loss 450", "watch NABIL"])
async def test_every_other_change_gets_a_card_too(program, text):
    await program.say(text)

    assert program.count("approvals") == 1
    assert "It is empty" in await program.say("watchlist")


@no_model
@pytest.mark.parametrize("line", ["portfolio", "help", "market", "ledger", "company NABIL"])
async def test_a_command_works_without_its_slash(program, line):
    assert await program.say(line) == await program.say(f"/{line}")


@no_model
async def test_a_short_follow_up_carries_the_question_or_the_company_over(program):
    await program.say("cost of 100 NABIL")

    assert "88,000.00" in await program.say("and NTC?")
    assert await program.say("eps?") == await program.say("/company NTC")


async def test_one_companys_price_is_not_carried_over_to_another(program, model):
    await program.say("cost of 100 NABIL at 500")
    model.will(says("At what price?"))

    assert await program.say("and NTC?") == "At what price?"


async def test_the_subject_is_forgotten_after_an_hour(program, model, clock):
    await program.say("NABIL eps")
    clock.advance(hours=2)
    model.will(says("Of which company?"))

    assert await program.say("and NTC?") == "Of which company?"


async def test_the_model_is_told_what_code_answered(program, model):
    await program.say("NABIL ko eps kati ho")
    model.will(says("Let me see."))

    await program.say("is that good?")

    [request] = model.requests
    assert '"command_ran":"get_company_profile"' in request["messages"][0]["content"][0]["text"]


async def test_one_word_that_answers_the_models_question_goes_to_the_model(program, model):
    model.will(says("Your portfolio, or the market?"), says("It is empty."))
    await program.say("explain")

    assert await program.say("portfolio") == "It is empty."


@no_model
async def test_with_no_model_a_doubtful_message_gets_readings_and_a_change_still_a_card(
    bot, program
):
    [offer] = await bot.say("bought 10 NABIL at 500 during lunch downtown feeling lucky")
    assert list(offer.buttons) == ["I bought: 10 NABIL 500", "Price: NABIL", "Company: NABIL"]

    [card] = await bot.tap(offer, "I bought: 10 NABIL 500")

    assert (list(card.buttons), program.count("ledger")) == (["Approve", "Deny"], 0)


@no_model
async def test_a_button_cannot_pass_off_another_command_as_a_reading(program):
    async with program.terminal() as session:
        turn = await session.tap("run:meant export")

    assert (turn.replies, calls_made(program)) == ([], [])


async def test_with_the_budget_spent_the_refusal_offers_readings(bot, program, model):
    program.limits["user_daily_spend_usd"] = 0.000001
    model.brain = says("Hm.")
    await bot.say("explain")

    [refusal] = await bot.say("why was the NABIL dividend so small?")

    assert "Dividends NABIL" in refusal.buttons


@no_model
async def test_an_account_is_renamed_in_plain_words_after_a_card(program):
    await program.say("/bought 10 NABIL 500")

    async with program.terminal() as session:
        card = await session.say("rename account main to buwa")
        assert program.sql("select distinct account from ledger") == [("main",)]
        await session.approve(card)

    assert program.sql("select distinct account from ledger") == [("buwa",)]


@no_model
async def test_a_how_to_is_answered_after_a_question_about_a_company(bot):
    await bot.say("NABIL price")

    [answer] = await bot.say("how to do EDIS")

    assert "How to do WACC and EDIS" in answer.text
