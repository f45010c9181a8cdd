"""The model loop, against the fake Messages API."""

import asyncio
import json

import pytest

from tests.fakes.anthropic import UNBOUND, Failure, Reply, calls, results, says
from tests.fakes.server import until
from tests.timing import NEVER, Deadlines

SORRY = "Sorry, I could not get an answer just now"
BUY = [("record_trade", {"side": "buy", "symbol": "NABIL", "price": 610, "quantity": 1000})]


async def test_a_knowledge_question_needs_no_tool_and_gets_no_footer(program, model):
    model.will(says("Price over earnings."))

    assert await program.say("why do people watch the P/E ratio?") == "Price over earnings."
    assert program.count("tool_calls") == 0


async def test_a_call_can_depend_on_an_earlier_one(program, model):
    model.will(
        Reply("Checking.", [("get_stock_price", {"symbol": "NABL"})]),
        lambda r: calls("get_company_profile", symbol=results(r)[0]["matches"][0].split()[0]),
        lambda r: says(results(r)[0]["sector"]),
    )

    answer = await program.say("why is nabl bank in its sector?")

    assert answer.startswith("Checking.\n\nCommercial Banks")
    assert model.requests[1]["messages"][-1]["content"][0]["is_error"]


async def test_the_prompt_and_tools_are_the_same_for_everyone_and_marked_for_caching(
    program, model, clock
):
    model.brain = says("Hello.")
    await program.say("explain", user="one")
    clock.advance(days=3)
    await program.say("किन?", user="two")

    first, second = ({k: v for k, v in r.items() if k != "messages"} for r in model.requests)
    assert json.dumps(first) == json.dumps(second)
    assert first["cache_control"] == first["system"][-1]["cache_control"] == {"type": "ephemeral"}
    assert "2026-08-24 (8 Bhadra 2083)" in json.dumps(model.requests[1]["messages"])


async def test_history_only_grows_and_keeps_its_thinking_until_new(program, model):
    model.will(calls("get_index_value"), says("One."), says("Two."), says("Three."))
    await program.say("first")
    await program.say("second")
    await program.say("/new")
    await program.say("third")

    _, during, after, afresh = (request["messages"] for request in model.requests)
    assert after[: len(during)] == during
    assert [message["content"][0]["type"] for message in after[1::2]] == ["thinking", "thinking"]
    assert len(afresh) == 1


async def test_a_commands_result_joins_the_conversation(program, model):
    await program.say("/price NABIL")
    model.will(says("Demand."))

    await program.say("why?")

    assert '"price":612.3' in model.requests[0]["messages"][0]["content"][0]["text"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (says("Done.", stop="stop_sequence"), "Done."),
        (Reply("Half an", BUY, "max_tokens"), "Half an\nMy answer ran too long"),
        (Reply("", BUY, "max_tokens"), "My answer ran too long"),
        (Reply("Half an", BUY, "model_context_window_exceeded"), "Half an\nMy answer ran too long"),
        (Reply("Sure, here is", BUY, "refusal"), "I cannot help with that."),
        (Reply("", BUY, "schema_enforcement_failed"), SORRY),
        (Reply("Done.", BUY, "end_turn"), "Done."),
        (Reply("", BUY, "a_reason_from_the_future"), SORRY),
        (Reply("", [], "tool_use"), SORRY),
        (says(" \n"), SORRY),
    ],
)
async def test_each_stop_reason_ends_in_words_and_runs_no_tool(program, model, reply, expected):
    model.will(reply, says("Next."))

    assert (await program.say("go")).startswith(expected)
    assert await program.say("again") == "Next."
    assert program.count("tool_calls") == 0


async def test_a_paused_turn_is_resumed(program, model):
    model.will(says("First half, ", stop="pause_turn"), says("second half."), says("Next."))

    assert await program.say("go") == "First half, second half."
    assert await program.say("again") == "Next."


@pytest.mark.parametrize("how", ["early", "error", "drop"])
async def test_a_broken_stream_runs_nothing_and_is_tried_once_more(program, model, how):
    model.will(Reply(calls=BUY, breaks=how), says("Recovered."))
    assert await program.say("go") == "Recovered."

    model.brain = Reply(calls=BUY, breaks=how)
    assert (await program.say("go")).startswith(SORRY)
    assert program.count("approvals") == 0


@pytest.mark.parametrize("status", [400, 401, 404, 429, 500, 529])
async def test_an_api_error_gets_a_plain_sentence(program, model, status):
    model.brain = Failure(status)

    assert (await program.say("go")).startswith(SORRY)


async def test_a_stalled_model_times_out_and_what_the_tools_found_is_shown(
    program, model, monkeypatch
):
    program.limits["turn_seconds"], deadlines = NEVER, Deadlines(monkeypatch)
    model.will(calls("get_stock_price", symbol="NABIL"))
    model.will(says("Stuck", gate=asyncio.Event()), says("Next."))
    asking = asyncio.create_task(program.say("is nabil doing well?"))
    await until(lambda: len(model.requests) == 2)

    deadlines.expire()
    answer = await asking

    assert answer.index("Rs 612.30") < answer.index(SORRY)
    assert program.sql("SELECT max(microdollars) FROM spend")[0][0] < 10_000  # the hold was settled
    assert await program.say("again") == "Next."


async def test_refused_thinking_is_stripped_and_the_request_made_again(program, model):
    model.will(says("One."), Failure(400, UNBOUND), says("Two."), says("Three."))
    await program.say("first")

    assert await program.say("second") == "Two."
    assert "thinking" not in json.dumps(model.requests[-1]["messages"])
    assert await program.say("third") == "Three."


@pytest.mark.parametrize(
    "overflow", [Failure(400, "prompt is too long"), says("", stop="model_context_window_exceeded")]
)
async def test_a_conversation_too_long_for_the_model_keeps_its_newest_turn(
    program, model, overflow
):
    model.will(says("One."), overflow, says("Two."))
    await program.say("first")

    assert await program.say("second") == "Two."
    assert len(model.requests[-1]["messages"]) == 1


async def test_in_the_demo_market_every_answer_says_so(program, model):
    program.options["market"] = "demo"
    model.will(says("It is a ratio."))

    assert (await program.say("why does P/E matter?")).endswith(
        "DEMO market: every figure is made up."
    )


async def test_an_opening_remark_is_not_an_answer(program, model):
    model.will(Reply("Let me check.", [("get_stock_price", {"symbol": "NABIL"})]), says(""))

    assert "Rs 612.30" in await program.say("is nabil doing well?")
