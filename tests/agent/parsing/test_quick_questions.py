"""Plain questions, answered by code."""

import json
import tomllib
from pathlib import Path

import pytest

from agent.parsing.quick_questions import read_question
from market.symbols.names import Ambiguous
from tests.fakes.anthropic import says
from tests.harness import BIKASH
from tests.market.listed import real_names
from tests.shared import shared

MESSAGES = tomllib.loads(Path(__file__).with_name("messages.toml").read_text(encoding="utf-8"))


def reading(text):
    quick = read_question(text, real_names())
    if quick is None:
        return None
    symbols = [arguments["symbol"] for _, arguments in quick.calls if "symbol" in arguments]
    if any(isinstance(real_names().find(symbol), Ambiguous) for symbol in symbols):
        return "ambiguous", []
    return {"get_index_value": "index", "get_market_summary": "market"}.get(
        quick.calls[0][0], "quote"
    ), symbols


def test_nine_in_ten_plain_questions_are_answered_and_nothing_is_misread():
    plain, answered = 0, 0
    for line in shared("messages.jsonl").read_text(encoding="utf-8").splitlines():
        text, _, kind, symbols = json.loads(line).values()
        ours = reading(text)

        assert ours in (None, (kind, symbols if kind == "quote" else [])), text
        plain += kind in ("quote", "index", "market")
        answered += ours is not None and kind != "ambiguous"
    assert answered >= 0.9 * plain > 60


def answer_to(text):
    match reading(text):
        case "quote", symbols:
            return " ".join(symbols)
        case "index", _:
            [(_, arguments)] = read_question(text, real_names()).calls
            return arguments.get("index", "nepse")
        case kind, _:
            return "buttons" if kind == "ambiguous" else kind


def test_each_kept_plain_question_gets_its_answer():
    for text, right in MESSAGES["plain"].items():
        assert answer_to(text) in (right, "market" if right == "nepse" else right), text


def test_no_kept_look_alike_is_answered():
    assert [text for text in MESSAGES["look_alikes"] if reading(text)] == []


@pytest.mark.parametrize(
    ("text", "kind", "symbols"),
    [
        ("how much did nabil move today", "quote", ["NABIL"]),
        ("what did NABIL close at", "quote", ["NABIL"]),
        ("bro nabil ko price kati ho yar", "quote", ["NABIL"]),
        ("prime bank price", "quote", ["PCBL"]),
        ("NRIC, HRL, CIT", "quote", ["NRIC", "HRL", "CIT"]),
        ("माथिल्लो तामाकोशीको भाउ", "quote", ["UPPER"]),
        ("नेपाल पुनर्बीमा", "quote", ["NRIC"]),
        ("nabil debenture", "ambiguous", []),
        ("aja sabai bhanda dherai badhne share kun", "market", []),
    ],
)
def test_a_plain_question_is_read_however_it_is_put(text, kind, symbols):
    assert reading(text) == (kind, symbols)


@pytest.mark.parametrize(
    "text",
    [
        "nabil ko bhau kati hola",
        "nabil kati share cha",
        "what is nabil",
        "what is nepse",
        "mero nabil ko price",
        "mero share ko bhau kati",
        "best price",
        "onion price",
        "sugar ko bhau",
        "सुनको भाउ",
        "sona ka bhav",
        "and EBL price",
        "nabil price @ 500",
        "nabil and nepse price",
        "NABIL EBL SCB NTC price",
        "nabil ko pe kati",
        "is nabil open",
        "top 10 gainers",
        "100को भाउ",
        "zenith price",
        "nabil ma price kati",
    ],
)
def test_what_is_in_doubt_goes_to_the_model(text):
    assert reading(text) is None


async def test_a_quick_answer_costs_no_model_call_and_joins_the_conversation(bot, model):
    nabil, telecom = await bot.say("नबिल र NTC को भाउ कति छ?")
    assert ("रु 612.30" in nabil.text, "रु 880.00" in telecom.text, model.requests) == (
        True,
        True,
        [],
    )

    model.will(says("Let me see."))
    await bot.say("and is its P/E too high?")

    assert '"symbol":"NTC"' in model.requests[0]["messages"][0]["content"][0]["text"]


async def test_a_name_that_fits_several_gets_buttons(bot):
    [question] = await bot.say("himalayan ko bhau kati", group=True)
    assert list(question.buttons) == ["HBL", "HDL"]

    assert await bot.tap(question, "HDL", BIKASH) == []
    [answer] = await bot.tap(question, "HDL")

    assert "Rs 1,190.00" in answer.text
    assert question.buttons == {}


async def test_a_bare_name_that_answers_the_models_question_goes_to_the_model(program, model):
    model.will(says("Which one did you buy?"), says("Noted."))
    await program.say("I bought ten shares")

    assert await program.say("NABIL") == "Noted."
    assert "612.30" in await program.say("NABIL")


async def test_a_suspended_or_merged_symbol_says_so(program, nepse):
    nepse.trade("HBL", status="S")

    assert "suspended" in await program.say("HBL price")
    assert "may have merged" in await program.say("GONE price")


async def test_a_pinned_language_is_passed_on_to_the_model(program, model):
    await program.say("/language nepali")
    model.will(says("…"))

    await program.say("why is there a book close?")

    assert '"pinned_language":"ne"' in model.requests[0]["messages"][0]["content"][0]["text"]
