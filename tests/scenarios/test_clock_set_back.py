"""The machine's clock ran fast and has been corrected, so stored times lie in the future."""

from datetime import timedelta

import pytest

from agent.intake.clock_correction import correct_future_times
from messaging.queues import outbox
from store.database import Database
from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.harness import ASHA, on
from tests.messaging.queues.test_broadcasts import message
from tools.runtime import limits
from tools.runtime.limits import DAY, HOUR, MINUTE, Window
from users import mailboxes


@on("telegram")
@pytest.mark.parametrize("minutes", [5, 345, 525_600])
async def test_who_was_past_the_arrival_limit_is_answered_and_then_told_again(
    bot, program, clock, minutes
):
    program.limits["messages_per_minute"] = 1
    clock.advance(minutes=minutes)
    assert [len(await bot.command("new")) for _ in range(3)] == [1, 1, 0]

    clock.advance(minutes=-minutes)

    assert "afresh" in (await bot.command("new"))[0].text
    assert "lifts at 2026-08-21 16:01:00" in (await bot.command("new"))[0].text


@pytest.mark.parametrize("span", [MINUTE, HOUR, DAY])
async def test_no_limit_lasts_much_longer_than_its_window(program, clock, span):
    window, now = Window("limit", "asha", 1, span), clock()
    async with Database.open(program.settings.database) as database, database.write() as tx:
        assert await limits.take(database, tx, window, now + span / 2) is None

        assert await limits.full_until(database, tx, window, now) is None
        assert await limits.take(database, tx, window, now) is None
        assert await limits.take(database, tx, window, now) == now + span


async def test_a_count_made_while_a_call_waited_to_write_still_counts(program, clock):
    window, now = Window("limit", "asha", 1, HOUR), clock()
    async with Database.open(program.settings.database) as database, database.write() as tx:
        assert await limits.take(database, tx, window, now + MINUTE) is None
        assert await limits.take(database, tx, window, now) == now + MINUTE + HOUR


@on("telegram")
async def test_another_days_spend_does_not_count(bot, program, model, clock):
    program.limits["user_daily_spend_usd"] = "0.10"
    model.brain = says("An answer.", tokens=(100_000, 10_000))
    clock.advance(days=30)
    await bot.say("explain")
    assert "model budget" in (await bot.say("explain"))[0].text

    clock.advance(days=-30)

    assert (await bot.say("explain"))[0].text == "An answer."


@on("telegram")
async def test_a_card_keeps_its_place_for_no_longer_than_a_new_one(bot, program, clock):
    program.limits["pending_cards"] = 1
    clock.advance(days=30)
    [card] = await bot.command("delete_my_data")
    clock.advance(days=-30)

    await correct_future_times(bot.assistant.services)
    clock.advance(seconds=program.settings.limits.card_seconds)

    await until(lambda: "Approve" not in card.buttons)
    assert "Approve" in (await bot.command("delete_my_data"))[0].buttons


async def test_notices_fall_due_but_quiet_hours_are_kept(program, clock):
    now = clock()
    due = {"retried": now, "from the future": now + 30 * DAY, "quiet": now + 9 * HOUR}
    async with program.assistant() as assistant:
        database = assistant.services.database
        async with database.write() as tx:
            await outbox.put(tx, [message("hi", at, chat) for chat, at in due.items()], now)
        await outbox.postpone(database, outbox.Chat("telegram", "retried"), now + 5 * HOUR)

        await correct_future_times(assistant.services)

        chats = await outbox.chats_due(database, "telegram", now, 9)
    assert [chat.id for chat in chats] == ["retried", "from the future"]


async def test_an_email_code_lives_no_longer_than_a_new_one(program, clock):
    user, now = f"telegram:{ASHA}", clock()
    async with program.assistant() as assistant:
        database = assistant.services.database
        async with database.write() as tx:
            await mailboxes.await_code(database, tx, user, "a@example.org", "1", now + DAY)

        await correct_future_times(assistant.services)

        async with database.write() as tx:
            ends = now + mailboxes.CODE_LIFE
            assert await mailboxes.count_attempt(tx, user, 5, ends - timedelta(seconds=1))
            assert not await mailboxes.count_attempt(tx, user, 5, ends)
