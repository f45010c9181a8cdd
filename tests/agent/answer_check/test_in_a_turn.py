"""What a user sees when the check passes an answer, sends it back, or cuts it."""

import json

import pytest

from tests.fakes.anthropic import Reply, calls, says

PRICE = calls("get_stock_price", symbol="NABIL")
WITHHELD = "could not confirm every figure"


async def answer(program, model, text, *steps, question="is nabil doing well?"):
    model.will(*steps)
    model.brain = says(text)
    return await program.say(question)


@pytest.mark.parametrize(
    "text",
    [
        "Rs 612.30, or 612, up Rs 12.3 (2.05%, about 2%)",
        "रु ६१२.३० मा १,२३,४५६ कित्ता, करिब १.२ लाख",
        "About 1,20,000 units traded. Commission is 0.36% and the DP charge Rs 25.",
    ],
)
async def test_a_true_answer_passes_however_it_is_written(program, model, text):
    assert (await answer(program, model, text, PRICE)).startswith(text)
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    "text",
    [
        "NABIL is at Rs 621.30.",
        "नबिल रु ६१३ मा छ।",
        "It rose 12.3%.",
        "It rose Rs 2.05.",
        "2.2 lakh kitta karobar bhayo.",
        "Analysts say it is worth Rs 900.",
    ],
)
async def test_an_unsupported_figure_gets_one_more_try_and_then_the_tools_card(
    program, model, text
):
    shown = await answer(program, model, text, PRICE)

    assert len(model.requests) == 3
    assert text in model.requests[-1]["messages"][-1]["content"][0]["text"]
    assert shown.startswith("NABIL · Nabil Bank Limited\nRs 612.30")
    assert WITHHELD in shown
    assert text not in shown


async def test_a_corrected_answer_replaces_the_first_whole(program, model):
    shown = await answer(
        program, model, "It is Rs 612.30.", Reply("It closed at Rs 700.", PRICE.calls), says("Yes.")
    )

    assert shown.startswith("It is Rs 612.30.\n\nClose of")


async def test_being_told_of_a_bad_figure_does_not_make_it_the_users_own(program, model):
    await answer(program, model, "It is Rs 999.", PRICE)

    assert WITHHELD in await program.say("are you sure?")


async def test_a_cut_off_answer_is_checked_too(program, model):
    model.will(PRICE, says("It is Rs 999 and", stop="max_tokens"))

    assert "999" not in await program.say("is nabil doing well?")


async def test_the_users_own_figures_and_sums_on_real_ones_pass(program, model):
    gain = calls("calculate", expression="(612.3-500)/500*100")
    text = "From your Rs 500, that is 22.46%."

    assert (
        await answer(program, model, text, PRICE, gain, question="I paid ५०० for nabil")
    ).startswith(text)


@pytest.mark.parametrize(
    "laundering",
    [
        calls("calculate", expression="999"),
        calls("calculate", expression="612.3+386.7"),
        calls("calculate", expression="1000-1"),
        calls("calculate_trade", side="buy", quantity=1, price=999),
        calls("record_trade", side="buy", symbol="NABIL", quantity=3, price=333),
        calls("get_stock_price", symbol="Rs 999"),
    ],
    ids=lambda reply: json.dumps(reply.calls),
)
async def test_an_echo_or_a_sum_on_a_made_up_figure_is_no_evidence(program, model, laundering):
    shown = await answer(program, model, "NABIL is at Rs 999.", PRICE, laundering)

    assert WITHHELD in shown
    assert "is at Rs 999" not in shown
    assert "You pay" not in shown


async def test_after_a_second_failure_the_sound_sentences_come_with_the_card(program, model):
    shown = await answer(program, model, "NABIL is at Rs 612.30. Its EPS is Rs 44.", PRICE)

    assert shown.startswith("NABIL is at Rs 612.30.\n\nClose of")
    assert "NABIL · Nabil Bank Limited" in shown
    assert "44" not in shown


async def test_an_example_is_called_one_and_gets_no_source_line(program, model):
    bill = calls("calculate_trade", side="buy", quantity=40, price=480)
    text = "Say you buy 40 units at Rs 480. You would pay Rs 19,297."

    shown = await answer(program, model, text, PRICE, bill)

    assert shown == f"{text}\n\nThe figures in the example are made up."


async def test_beside_general_knowledge_the_source_line_names_what_it_covers(program, model):
    text = "NABIL is at Rs 612.30.\n\nMissing EDIS usually costs a penalty of 20%."

    assert "\n\nMarket figures only: Close of" in await answer(program, model, text, PRICE)


async def test_an_answer_that_states_no_fact_gets_no_source_line(program, model):
    assert await answer(program, model, "It is a large bank.", PRICE) == "It is a large bank."


async def test_code_says_that_a_card_is_pending_until_it_is_tapped(bot, model):
    pending = "Nothing changes until you tap Approve"
    await bot.start()
    model.will(calls("change_watchlist", action="add", symbol="NABIL"), says("Here it is."))
    first, card = await bot.say("keep an eye on nabil for me")
    model.will(says("Please use the button."), says("You are welcome."))
    [second] = await bot.say("yes, go on")
    await bot.tap(card, "Approve")
    [third] = await bot.say("and why was that")

    assert [pending in reply.text for reply in (first, second, third)] == [True, True, False]


async def test_the_model_is_told_the_buttons_label_in_the_users_language(program, model):
    await answer(program, model, "हुन्छ।", question="मलाई एउटा कुरा बुझाउनुहोस् न")

    assert '"approve_button":"स्वीकार"' in model.requests[0]["messages"][0]["content"][0]["text"]


async def test_a_figure_from_earlier_is_dated(program, model):
    await program.say("nabil price")

    shown = await answer(program, model, "It was Rs 612.30.", question="say that again")

    assert shown.endswith("earlier in this conversation, as of 2026-08-21 (5 Bhadra 2083)")
