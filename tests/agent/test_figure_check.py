"""No figure reaches a user without a source."""

import json
from decimal import Decimal

import pytest

from agent.figures.check import claims_in, sourced_part
from agent.figures.evidence import Evidence, Fact
from agent.figures.reading import whole_sentences
from tests.fakes.anthropic import Reply, calls, says

PRICE = calls("get_stock_price", symbol="NABIL")
WITHHELD = "could not confirm every figure"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Rs.545.50, up 3.5 (0.64%) on 38,251 units.", [545.5, 3.5, 0.64, 38251]),
        ("रु १,२३,४५६.७ र ४.१३ अर्बको कारोबार, २ प्रतिशत", [123456.7, 4.13e9, 2]),
        ("1 lakh 20 hajar, Rs 5, 7 kitta, **NPR1200**", [120000, 5, 7, 1200]),
        ("On 2026-08-21 (5 Bhadra 2083), 21 August 2026 and Aug 21, at 11:00", []),
        ("२०८३ भदौ ५ गते, आ.व. २०८२/८३, ५२ हप्ते, ३६५ दिन", []),
        ("1. NBF2 and GBILD86/87\n12) top 5, 52-week, T+2, RSI (14), Q3, 200-day, in 2022", []),
        ("NEPSE is at 2050, and was 2083.5 in 2021", [2050, 2083.5]),
        ("It may 25 be; it closed at 545. 30 days on", [25, 545]),
    ],
)
def test_figures_are_told_from_other_numbers(text, values):
    assert [float(figure.value) for figure in claims_in(text)] == values


@pytest.mark.parametrize(
    ("passes", "held"),
    [
        ("It is at Rs. 612.30. That is all! ", "It was Rs 612.39 once. Then it rose. "),
        ("भाउ रु. ६१२.३० छ। ", "कारोबार ६१२.३० करोड भयो। त्यति हो। "),
        ("1. **Rs 612.30.** Good\n", "2. Rs 612 lakh\n3. More\n"),
        ("", "777 was the close. It is Rs 612.30 now. "),
        ("Here is how. ", "Say you buy at Rs 500. You pay fees. "),
    ],
)
def test_wherever_a_stream_has_got_to_only_checked_sentences_show(passes, held):
    text, evidence, shown = passes + held, Evidence([Fact(Decimal("612.30"), "money")]), []
    for length in range(len(text) + 1):
        sentences = whole_sentences(text[:length])
        shown.append(sourced_part(sentences, claims_in(sentences), evidence))

    assert all(passes.startswith(part) for part in shown)
    assert shown[-1] == passes
    assert shown == sorted(shown, key=len)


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
        "1,20,000 units traded.",
        "2.2 lakh kitta.",
        "Analysts say it is worth Rs 900.",
    ],
)
async def test_an_unsupported_figure_gets_one_more_try_and_then_the_tools_card(
    program, model, text
):
    shown = await answer(program, model, text, PRICE)

    assert len(model.requests) == 3
    assert claims_in(text)[0].text in model.requests[-1]["messages"][-1]["content"][0]["text"]
    assert shown.startswith("NABIL · Nabil Bank Limited\nRs 612.30")
    assert WITHHELD in shown
    assert text not in shown


async def test_a_corrected_answer_replaces_the_first_whole(program, model):
    shown = await answer(
        program, model, "It is Rs 612.30.", Reply("Likely Rs 700.", PRICE.calls), says("Yes.")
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


async def test_a_supposed_figure_and_its_sums_pass_only_under_codes_label(program, model):
    bill = calls("calculate_trade", side="buy", quantity=40, price=480)
    text = "Say you buy 40 units at Rs 480. You would pay Rs 19,297."

    shown = await answer(program, model, text, bill)

    assert shown == f"{text}\n\nExamples only, not real figures: 40 units; Rs 480; Rs 19,297"
    assert WITHHELD in await answer(
        program, model, "Say you buy at Rs 480. You would pay Rs 7,777."
    )


@pytest.mark.parametrize(
    ("question", "text", "passes"),
    [
        ("what is a P/E ratio?", "A price of Rs 480 over an EPS of Rs 16 is a P/E of 30.", True),
        ("पीई भनेको के हो?", "भाउ रु ४८० र EPS १६ भए पीई ३० हुन्छ।", True),
        ("what is a P/E ratio?", "Nabil Bank's is 31.", False),
        ("नबिलको पीई राम्रो हो?", "यो ३१ छ।", False),
        ("is the api share cheap? API I mean", "It is Rs 311.", False),
        ("is the banking index high?", "It is 1,444.", False),
        ("was nepse higher last year?", "It was 2,999.", False),
    ],
)
async def test_an_explanation_is_left_alone_only_while_nothing_listed_is_named(
    program, model, question, text, passes
):
    assert (await answer(program, model, text, question=question) == text) == passes


async def test_a_figure_from_earlier_is_dated(program, model):
    await program.say("nabil price")

    shown = await answer(program, model, "It was Rs 612.30.", question="say that again")

    assert shown.endswith("earlier in this conversation, as of 2026-08-21 (5 Bhadra 2083)")


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1+0.2", 0.3),
        ("-(7//2)*010", -30),
        ("1.1**2/3", 0.4033),
        ("9**9**9", None),
        ("1/0", None),
        ("(1)(2)", None),
        ("...", None),
        ("(" * 140 + "1" + ")" * 140, 1),
        ("(-8)**0.5", None),
    ],
)
async def test_the_calculator_is_exact_and_refuses_what_is_not_a_small_sum(
    program, expression, result
):
    reply = await program.call("calculate", expression=expression)

    assert (reply.get("result"), reply.get("error")) == (
        result,
        "bad_sum" if result is None else None,
    )
