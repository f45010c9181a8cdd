"""An approved outside call is made once or not at all, and nobody is told more than is known."""

import asyncio
import json

import pytest

from bots.terminal.session import Session
from tests.fakes.anthropic import calls, says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, on, text_of
from tools.mcp import approved

ADD = calls("notes__add", text="milk")
ONE_CALL = [["add", {"text": "milk"}]]


async def ask(session, text="milk"):
    """The data of the card's Approve button."""
    _, asking = await session.call("notes__add", {"text": text})
    return asking.replies[0].post.buttons[0].action


async def test_double_taps_make_one_call_and_other_taps_none(bot, chat, notes, model):
    await notes.accept()
    model.will(ADD, says("Approve it."), ADD, says("Approve it."))
    _, denied = await bot.say("note milk")
    _, card = await bot.say("note milk", group=True)
    approve = card.buttons["Approve"]
    await bot.tap(denied, "Deny")
    await bot.tap(card, approve, BIKASH)
    assert notes.calls == []

    await bot.after(asyncio.gather(*(chat.tap(ASHA, card, approve) for _ in range(3))))

    assert notes.calls == ONE_CALL
    assert "✅ Approved" in card.text


async def test_the_claim_commits_first_and_no_transaction_waits_on_the_server(program, notes):
    await notes.accept()
    notes.hold()
    async with program.terminal() as session:
        approve = await ask(session)
        racing = [asyncio.create_task(session.tap(approve)) for _ in range(5)]
        await until(lambda: notes.calls and sum(tap.done() for tap in racing) == 4)

        assert program.sql("SELECT status FROM approvals") == [("begun",)]
        assert "already been answered" in (await session.tap(approve)).notice
        await session.say("/bought 10 NABIL 610")
        notes.release()
        await asyncio.gather(*racing)

    assert (notes.calls, program.count("ledger")) == (ONE_CALL, 1)
    assert program.sql("SELECT status FROM approvals") == [("done",)]


async def test_a_limit_leaves_the_card_pending_and_the_call_unmade(program, notes):
    await notes.accept()
    program.limits |= {"approved_actions": 0}

    assert (await program.call("notes__add", yes=True, text="milk"))["error"] == "limit_approved"
    assert (program.sql("SELECT status FROM approvals"), notes.calls) == ([("pending",)], [])


async def assert_unknown_for_good(program, session, approve, server):
    told = text_of(await session.tap(approve))
    again = await session.tap(approve)

    assert "The outcome is unknown" in told
    assert "Nothing was changed" not in told
    assert "already been answered" in again.notice
    assert (program.sql("SELECT status FROM approvals"), len(server.calls)) == ([("unknown",)], 1)


@pytest.mark.parametrize("text", ["protocol error", "ask again"])
async def test_anything_but_an_answer_is_an_unknown_outcome(program, notes, text):
    await notes.accept()
    async with program.terminal() as session:
        await assert_unknown_for_good(program, session, await ask(session, text), notes)


async def test_a_server_that_dies_in_mid_call_is_not_asked_again(program, local_notes):
    await local_notes.accept()
    async with program.terminal() as session:
        await assert_unknown_for_good(program, session, await ask(session, "crash"), local_notes)


async def test_a_call_that_times_out_is_not_made_again(program, notes, monkeypatch):
    await notes.accept()
    notes.hold()
    deadlines = []

    class Hastened:
        """Stands in for asyncio, so that time runs out just when the server has the call."""

        def timeout(seconds):  # noqa: N805
            deadlines.append(asyncio.timeout(seconds))
            return deadlines[0]

    async def run_out_of_time():
        await until(lambda: notes.calls)
        deadlines[0].reschedule(0)

    monkeypatch.setattr(approved, "asyncio", Hastened)
    async with program.terminal() as session:
        approve = await ask(session)
        await asyncio.gather(
            assert_unknown_for_good(program, session, approve, notes), run_out_of_time()
        )


@pytest.mark.slow
@on("telegram")
async def test_a_bot_killed_in_mid_call_says_so_when_it_is_back(program, chat, local_notes, model):
    program.options |= chat.settings() | {"market": "demo"}
    await local_notes.accept()
    local_notes.hold()
    model.will(ADD, says("Approve it."), says("I cannot tell."))

    process = await program.spawn("run")
    try:
        await chat.say(ASHA, "note milk")
        [card] = await until(lambda: [s for s in chat.shown if "Approve" in s.buttons], 90)
        await until(lambda: not program.count("outbox"))
        await chat.tap(ASHA, card, card.buttons["Approve"])
        await until(lambda: local_notes.calls)
    finally:
        process.kill()
        await process.wait()
    local_notes.release()

    process = await program.spawn("run")
    try:
        await until(lambda: "The outcome is unknown" in card.text, 90)
        await chat.say(ASHA, "did it work?")
        await until(lambda: not model.script, 90)
    finally:
        process.kill()
        await process.wait()

    assert (local_notes.calls, len(local_notes.starts), card.buttons) == (ONE_CALL, 1, {})
    assert '\\"status\\":\\"unknown\\"' in json.dumps(model.requests[-1]["messages"][-1])


@on("telegram")
async def test_a_model_turn_that_runs_again_makes_one_card_and_no_call(bot, chat, notes, model):
    await notes.accept()
    model.will(ADD, says("Approve it.", gate=asyncio.Event()), ADD, says("Approve it."))
    await bot.start()
    await chat.say(ASHA, "note milk")
    await until(lambda: len(model.requests) == 2)

    await bot.restart()
    await until(lambda: not model.script and bot.is_quiet())

    assert (bot.program.count("approvals"), notes.calls) == (1, [])


async def abandon_a_terminal_tap(program, notes):
    await notes.accept()
    notes.hold()
    async with program.assistant() as assistant:
        session = Session(assistant, "me")
        tapping = asyncio.create_task(session.tap(await ask(session)))
        await until(lambda: notes.calls)
        tapping.cancel()
        await asyncio.wait([tapping])


@on("telegram")
async def test_the_bot_sweeps_up_after_a_terminal_but_not_before_its_time(
    bot, program, notes, clock
):
    await abandon_a_terminal_tap(program, notes)
    await bot.command("index")
    assert program.sql("SELECT status FROM approvals") == [("begun",)]

    clock.advance(minutes=2)
    await until(lambda: program.sql("SELECT status FROM approvals") == [("unknown",)])

    assert program.sql("SELECT tool FROM tool_calls WHERE outcome = 'unknown'") == [("notes__add",)]
    assert notes.calls == ONE_CALL


async def test_with_no_bot_running_the_next_terminal_command_tells(program, notes):
    await abandon_a_terminal_tap(program, notes)  # on the test's clock, which is long past

    code, _, errors = await program.shell("ask", "/help")

    assert (code, notes.calls) == (0, ONE_CALL)
    assert "The outcome is unknown" in errors
    assert program.sql("SELECT status FROM approvals") == [("unknown",)]
