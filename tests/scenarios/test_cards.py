"""The life of an approval card."""

import asyncio
import json

from tests.fakes.anthropic import Reply, calls, says
from tests.fakes.pager import latest
from tests.fakes.server import until
from tests.harness import ASHA, on

pytestmark = on("telegram", "slack", "pager", "web")

SELL = calls("record_trade", side="sell", symbol="NABIL", quantity=10, price=610)
BUY = calls("record_trade", side="buy", symbol="nabil bank", quantity=10, price=610)


async def test_an_unanswered_card_says_that_it_expired_even_across_a_restart(
    bot, chat, model, clock
):
    model.will(BUY, says("Approve it."), says("It lapsed."))
    _, card = await bot.say("I bought ten")
    assert "Open until 2026-08-21 16:10:00" in card.text
    await bot.stop()
    clock.advance(minutes=11)

    await bot.start()
    await until(lambda: "⌛ Expired" in latest(chat, card).text)
    await bot.say("and?")

    assert latest(chat, card).buttons == {}
    assert '\\"status\\":\\"expired\\"' in json.dumps(model.requests[-1]["messages"][-1])


async def test_the_model_learns_the_outcome_once_with_the_next_message(bot, model):
    model.will(BUY, says("Approve it."), says("Yes."), says("Still yes."))
    _, card = await bot.say("I bought ten")
    await bot.tap(card, "Approve")

    await bot.say("did it work?")
    await bot.say("sure?")

    first, second = (r["messages"][-1]["content"][0]["text"] for r in model.requests[-2:])
    assert '"user":"approved","status":"ok"' in first
    assert "approved" not in second


async def test_a_precondition_that_changed_is_caught_at_the_tap(bot, program, chat, model):
    await bot.command("bought 10 NABIL 600")
    model.will(SELL, says("Approve it."))
    _, card = await bot.say("I sold them")
    approve = card.buttons["Approve"]
    await bot.command("sold 4 NABIL 610")

    await bot.tap(card, approve)
    await bot.command("bought 50 NABIL 600")
    await bot.tap(card, approve)

    card = latest(chat, card)
    assert "Not done" in card.text
    assert "has 6 free to sell" in card.text
    assert program.sql("SELECT count(*) FROM ledger WHERE kind = 'sell'") == [(1,)]


async def test_two_sales_of_the_same_shares_tapped_together_cannot_both_run(
    bot, program, chat, model
):
    await bot.command("bought 10 NABIL 600")
    model.will(SELL, says("Here."), SELL, says("And here."))
    cards = [(await bot.say("I sold them", group=group))[-1] for group in (False, True)]

    await bot.after(asyncio.gather(*(chat.tap(ASHA, c, c.buttons["Approve"]) for c in cards)))

    assert sorted("✅" in latest(chat, card).text for card in cards) == [False, True]
    assert program.count("ledger") == 2


async def test_a_tap_does_not_wait_behind_a_model_turn(bot, program, chat, model):
    model.will(BUY, says("Approve it."), says("Slow", gate=(gate := asyncio.Event())))
    _, card = await bot.say("I bought ten")
    await chat.say(ASHA, "think hard")
    await until(lambda: len(model.requests) == 3)

    await chat.tap(ASHA, card, card.buttons["Approve"])
    await until(lambda: "✅" in latest(chat, card).text)

    assert program.count("ledger") == 1
    gate.set()
    await until(lambda: chat.shown[-1].text == "Slow")


async def test_a_typed_critical_command_needs_its_card_each_time(bot, program):
    await bot.command("bought 10 NABIL 600")
    [first] = await bot.command("delete_my_data")
    await bot.tap(first, "Approve")
    await bot.command("bought 10 NABIL 600")

    [second] = await bot.command("delete_my_data")

    assert list(second.buttons) == ["Approve", "Deny"]
    assert program.count("ledger") == 1


async def test_data_that_matches_no_button_does_nothing(bot, program, model):
    model.will(Reply(calls=BUY.calls), says("Approve it."))
    _, card = await bot.say("I bought ten")
    real = card.buttons["Approve"]

    for forged in ("approve", "approve:", "approve:%", real.replace("approve", "yes"), real[:-1]):
        assert await bot.tap(card, forged) == []

    await bot.notice("no longer works")
    assert program.sql("SELECT status FROM approvals") == [("pending",)]
