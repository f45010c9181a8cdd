"""Whoever hits a limit learns which, and when it lifts."""

import asyncio

import pytest

from tests.fakes.anthropic import Failure, Reply, calls, says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, CHANDRA, on

BUY = ("record_trade", {"side": "buy", "symbol": "NABIL", "quantity": 10, "price": 610})


async def test_a_flooder_is_told_once_and_a_restart_does_not_help(bot, program, chat, clock):
    program.limits["messages_per_minute"] = 3
    await bot.start()

    shown = await bot.after(asyncio.gather(*(chat.command(ASHA, "new") for _ in range(12))))
    await bot.restart()

    [warning] = [message.text for message in shown if "afresh" not in message.text]
    assert len(shown) == 4
    assert "3 messages a minute" in warning
    assert "lifts at 2026-08-21 16:01:00" in warning
    assert await bot.command("new") == []
    assert len(await bot.command("new", BIKASH)) == 1
    clock.advance(minutes=1)
    assert "afresh" in (await bot.command("new"))[0].text


@on("telegram")
async def test_taps_are_limited_too(bot, program):
    program.limits["taps_per_minute"] = 1
    [message] = await bot.command("new")

    shown = [answer for _ in range(4) for answer in await bot.tap(message, "junk")]

    assert ["1 button taps a minute" in answer.text for answer in shown] == [True]


@on("telegram")
async def test_calls_past_the_turns_limit_are_refused(bot, program, model):
    program.limits["tool_calls_per_turn"] = 2
    model.will(Reply(calls=[("get_index_value", {})] * 5), says("Here you are."))

    _, warning = await bot.say("everything")

    assert "limit of 2 lookups for one message" in warning.text
    assert sorted(program.sql("SELECT outcome FROM tool_calls")) == [("error",)] * 3 + [("ok",)] * 2


@on("telegram")
async def test_tool_calls_are_limited_in_a_conversation_and_across_them(bot, program, clock):
    program.limits |= {"conversation_tool_calls_per_hour": 2, "user_tool_calls_per_hour": 3}
    direct = [(await bot.command("index"))[0].text for _ in range(3)]
    clock.advance(minutes=10)
    group = [(await bot.command("index", group=True))[0].text for _ in range(2)]

    assert ["NEPSE index" in text for text in direct + group] == [True, True, False, True, False]
    assert "This conversation has reached its limit of 2" in direct[2]
    assert "limit of 3 lookups an hour. That lifts at 2026-08-21 17:00:00" in group[1]


@on("telegram")
async def test_pending_cards_are_limited_even_when_two_conversations_race(
    bot, program, chat, model
):
    program.limits["pending_cards"] = 3
    gate = asyncio.Event()
    model.brain = lambda r: (
        says("Ok.", gate=gate) if len(r["messages"]) > 1 else Reply(calls=[BUY] * 2)
    )
    await bot.start()
    await chat.say(ASHA, "record")
    await chat.say(ASHA, "record", group=True)
    await until(lambda: len(model.requests) == 4)

    gate.set()
    await until(bot.is_quiet)

    assert program.count("approvals") == sum(bool(shown.buttons) for shown in chat.shown) == 3
    [warning] = [shown for shown in chat.shown if "limit of 3 unanswered cards" in shown.text]
    assert warning.chat == chat.direct(ASHA)


async def test_approved_actions_stop_at_the_cap_and_the_card_waits(
    bot, program, chat, model, clock
):
    program.limits |= {"approved_actions": 2, "approved_actions_seconds": 120}
    model.will(Reply(calls=[BUY] * 4), says("Four cards."))
    _, *cards = await bot.say("record four")

    told = await bot.after(
        asyncio.gather(*(chat.tap(ASHA, c, c.buttons["Approve"]) for c in cards))
    )

    assert program.count("ledger") == 2
    assert "limit of 2 approved actions" in told[0].text
    assert "16:02:00" in told[0].text
    clock.advance(minutes=2)
    await bot.tap(next(card for card in cards if card.buttons), "Approve")
    assert program.count("ledger") == 3


@on("telegram")
async def test_spend_is_counted_from_usage_and_commands_outlast_it(bot, program, model, clock):
    program.limits |= {"user_daily_spend_usd": "0.50", "daily_spend_usd": "0.90"}
    model.brain = says("An answer.", tokens=(100_000, 10_000))  # $0.20 in and $0.10 out
    askers = (ASHA, ASHA, ASHA, BIKASH, CHANDRA)

    answers = [(await bot.say("explain", person))[0].text for person in askers]

    assert [answer == "An answer." for answer in answers] == [True, True, False, True, False]
    assert "Your model budget for today, $0.50" in answers[2]
    assert "This bot's model budget for today, $0.90" in answers[4]
    assert "lifts at 2026-08-22 00:00:00" in answers[4]
    assert program.sql("SELECT microdollars FROM spend WHERE subject = 'all'") == [(900_000,)]
    assert "612.30" in (await bot.command("price NABIL"))[0].text
    clock.set("2026-08-22T00:00")
    assert (await bot.say("explain"))[0].text == "An answer."


@on("telegram")
async def test_racing_requests_cannot_all_slip_under_the_budget(bot, program, chat, model):
    program.limits["daily_spend_usd"] = "0.01"
    model.brain = says("An answer.", gate=(gate := asyncio.Event()))
    await bot.start()

    for person in range(1, 21):
        await chat.say(person, "explain")
    await until(lambda: program.count("inbox") == 20 and model.requests)
    gate.set()
    await until(bot.is_quiet)

    assert len(model.requests) == 4  # at $0.003 each, the fourth is the one that overshoots


@on("telegram")
async def test_a_request_that_is_refused_costs_nothing(bot, program, model):
    model.brain = Failure(529)

    await bot.say("explain")

    assert program.sql("SELECT max(microdollars) FROM spend") == [(0,)]


@pytest.mark.parametrize("what", ["message", "file"])
async def test_something_oversized_is_refused_without_queueing(bot, program, chat, model, what):
    program.limits["message_characters"] = 100
    model.will(calls("get_index_value"), says("Slow", gate=asyncio.Event()))
    await bot.start()
    await chat.say(ASHA, "think hard")
    await until(lambda: len(model.requests) == 2)

    if what == "message":
        await chat.say(ASHA, "x" * 101)
    else:
        await chat.upload(ASHA, "big.csv", b"x", size=5_000_001)

    [refusal] = await until(lambda: [shown for shown in chat.shown if "limit" in shown.text])
    assert (
        f"The limit is {'100 characters' if what == 'message' else '50,00,000 bytes'}"
        in refusal.text
    )
