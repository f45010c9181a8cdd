"""Fifteen ways in which other chat agents have been reported to fail."""

import asyncio
import json
import re

import pytest

from agent.llm import briefing
from messaging import drafts
from tests.fakes import slack, telegram
from tests.fakes.anthropic import asked, calls, results, says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, EVERYWHERE, on
from tests.timing import NEVER


def buy(quantity=10):
    return calls("record_trade", side="buy", symbol="NABIL", quantity=quantity, price=500)


async def card_for(bot, model, quantity=10, **where):
    model.will(buy(quantity), says("Please approve."))
    return (await bot.say("I bought some NABIL", **where))[-1]


def quantities(program):
    return [units // 10_000 for (units,) in program.sql("SELECT quantity FROM ledger ORDER BY 1")]


async def test_a_bystander_cannot_approve(bot, program, model):
    card = await card_for(bot, model, group=True)

    await bot.tap(card, "Approve", BIKASH)
    await bot.tap(card, "Deny", BIKASH)
    await bot.notice("Only the person who asked")
    assert quantities(program) == []

    await bot.tap(card, "Approve", ASHA)
    assert quantities(program) == [10]


async def test_a_tap_after_expiry_runs_nothing(bot, program, model, clock):
    card = await card_for(bot, model)
    approve = card.buttons["Approve"]
    clock.advance(minutes=10)

    await bot.tap(card, approve)

    await until(lambda: "Expired" in card.text)
    assert quantities(program) == []


async def test_the_shown_arguments_run_whatever_the_model_would_say_now(bot, program, model, clock):
    clock.set("2026-08-21T23:58")
    card = await card_for(bot, model)
    model.brain = buy(999_999)
    clock.advance(minutes=5)

    await bot.tap(card, "Approve")

    assert program.sql("SELECT quantity, day FROM ledger") == [(10_0000, "2026-08-21")]
    assert len(model.requests) == 2


async def test_two_cards_with_double_taps_and_a_restart_each_run_once(bot, program, chat, model):
    cards = [await card_for(bot, model, 10), await card_for(bot, model, 20)]
    first, second = [(ASHA, card, card.buttons["Approve"]) for card in cards]

    await bot.after(asyncio.gather(chat.tap(*first), chat.tap(*first)))
    await bot.restart()
    await bot.after(asyncio.gather(chat.tap(*second), chat.tap(*first), chat.tap(*second)))

    assert quantities(program) == [10, 20]


async def test_a_restart_does_not_approve_a_pending_card(bot, program, model):
    card = await card_for(bot, model)

    await bot.restart()
    await bot.command("portfolio")
    assert quantities(program) == []

    await bot.tap(card, "Approve")
    assert quantities(program) == [10]


async def test_typing_yes_while_a_card_is_pending_approves_nothing(bot, program, model):
    card = await card_for(bot, model)
    model.will(says("Please tap the button."))

    [answer] = await bot.say("yes")

    assert answer.text.startswith("Please tap the button.")  # so the fake found the request valid
    assert quantities(program) == []
    assert "Approve" in card.buttons


@on("telegram")
@pytest.mark.parametrize("limit", [1, 900, 1800, 2700, 4000])
async def test_history_cut_at_any_point_stays_valid(bot, program, model, limit):
    program.limits["history_characters"] = limit
    for number in range(6):
        model.will(calls("get_index_value"), says(f"Answer {number}"))

        [answer] = await bot.say(f"Question {number}")

        assert answer.text.startswith(f"Answer {number}")
        assert asked(model.requests[-1]) == f"Question {number}"
    assert "Question 0" not in json.dumps(model.requests[-1])


async def test_the_conversation_goes_on_after_the_prompt_changes(bot, model, monkeypatch):
    model.will(calls("get_index_value"), says("It rose."), says("Because it did."))
    await bot.say("Did the market rise?")
    monkeypatch.setattr(briefing, "read_text", lambda name: "A new prompt.")
    await bot.restart()

    [answer] = await bot.say("why?")

    assert answer.text == "Because it did."
    assert model.requests[-1]["system"][0]["text"] == "A new prompt."
    assert "It rose." in json.dumps(model.requests[-1])


async def test_bold_and_emoji_across_the_length_limit_all_arrive(bot, chat, model, monkeypatch):
    monkeypatch.setattr(drafts, "REDRAW_SECONDS", NEVER)  # or a redraw could take the fault
    words = [f"📈शब्द{letter}" for letter in "कखगघङ" * 300]
    model.will(says(f"**{' '.join(words)}**"))
    chat.faults["sendMessage"] = [telegram.Declined(400, "Bad Request: can't parse entities")]
    chat.faults["chat.update"] = [slack.Declined("invalid_blocks")]  # the first part ends a draft

    parts = await bot.say("Say a lot")

    assert len(parts) > 3
    assert " ".join(part.text for part in parts).split() == words
    sent = [json.dumps(f) for method, f in chat.calls if method in chat.faults]
    assert ["bold" in fields for fields in sent[:2]] == [True, False]
    posted = [f for method, f in chat.calls if method in ("sendMessage", "chat.postMessage")]
    assert "bold" in json.dumps(posted[-1])


@on("slack", "slack over http")
async def test_one_mention_as_two_events_gets_one_reply(bot, chat, model):
    model.brain = says("Hello.")
    await bot.start()
    mention = chat.event(ASHA, "explain", group=True)
    copy = mention | {"type": "message", "channel_type": "channel"}

    [answer] = await bot.after(asyncio.gather(chat.push(mention), chat.push(copy)))

    assert answer.thread == mention["ts"]
    assert len(model.requests) == 1


@on("slack", "slack over http")
async def test_a_retry_that_is_the_only_copy_gets_one_reply(bot, chat, model):
    model.brain = says("Hello.")
    event = chat.event(ASHA, "explain")

    assert len(await bot.after(chat.push(event, retry=1))) == 1
    assert await bot.after(chat.push(event, retry=2)) == []


async def test_nothing_crosses_while_another_users_tool_is_slow(bot, chat, model, nepse):
    await bot.command("bought 77 NTC 880", BIKASH)
    nepse.faults["/security/profile"] = slow = asyncio.Event()
    wants = {"mine": calls("get_portfolio"), "about": calls("get_company_profile", symbol="NABIL")}

    def brain(request):
        words = re.findall("[A-Za-z]+", json.dumps(results(request)))
        return says(" ".join(words)) if words else wants[asked(request)]

    model.brain = brain

    await chat.say(ASHA, "about")
    await until(lambda: "/api/nots/security/profile/131" in nepse.requests)
    await chat.say(BIKASH, "mine")
    [his] = await until(lambda: [shown for shown in chat.shown if "holdings" in shown.text])
    slow.set()
    await until(bot.is_quiet)

    [hers] = [shown for shown in chat.shown[1:] if shown is not his]
    assert (his.chat, "NTC" in his.text, "Nabil" in his.text) == (chat.direct(BIKASH), True, False)
    assert (hers.chat, "NTC" in hers.text, "Nabil" in hers.text) == (chat.direct(ASHA), False, True)


@pytest.mark.slow
@EVERYWHERE
async def test_a_kill_in_mid_turn_and_a_message_while_down_are_both_answered(
    bot, program, chat, model
):
    model.will(says("Never finished", gate=asyncio.Event()))
    model.brain = lambda request: says(f"About {asked(request)}")
    process = await program.spawn("run")
    try:
        await until(lambda: chat.connected)
        await chat.say(ASHA, "the first")
        await until(lambda: model.requests)
        if chat.name == "slack":  # a kill before its draft's id is stored leaves the draft behind
            await until(lambda: program.count("tagged_messages"))
    finally:
        process.kill()
        await process.wait()
    await chat.say(ASHA, "the second")

    await bot.start()
    if chat.name == "slack":
        await chat.retry()
    await until(bot.is_quiet)

    assert [shown.text for shown in chat.shown] == ["About the first", "About the second"]


@on("telegram")
async def test_an_update_redelivered_after_a_restart_has_no_second_effect(bot, program, chat):
    await bot.start()
    update = await chat.command(ASHA, "bought 10 NABIL 610")
    await until(bot.is_quiet)
    await bot.stop()
    chat.redeliver(update)

    await bot.start()
    await until(bot.is_quiet)

    assert quantities(program) == [10]
    assert len(chat.shown) == 1


async def test_an_edited_mention_starts_no_second_turn(bot, chat, model):
    model.brain = says("Hello.")
    await bot.start()
    original = await chat.say(ASHA, "explain", group=True)
    await until(bot.is_quiet)

    if chat.name == "telegram":
        chat.push(edited_message=original["message"] | {"edit_date": 2})
    else:
        edited = {"edited": {"ts": "1780000001.000001"}, "ts": "1780000001.000001"}
        await chat.push(original | edited)
        change = {"type": "message", "subtype": "message_changed", "message": original}
        await chat.push(original | change | {"ts": "1780000001.000002"})
    await until(bot.is_quiet)

    assert len(model.requests) == len(chat.shown) == 1
