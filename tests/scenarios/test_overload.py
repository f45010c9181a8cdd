"""Far more traffic than can be served."""

import asyncio

from prometheus_client import REGISTRY

from agent.intake import worker
from messaging.cancellation import cancel_and_wait
from tests.fakes import telegram
from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, on
from tests.timing import NEVER

ROOM = 4


def told(chat, words):
    return {shown.chat for shown in chat.shown if words in shown.text}


async def crowd(bot, people):
    for person in people:
        await bot.chat.say(person, "explain")
        await until(lambda: bot.chat.idle)


async def test_ten_times_too_many_are_told_that_it_is_busy(bot, program, chat, model):
    program.limits |= {"waiting_messages": ROOM, "turn_seconds": NEVER}
    [card] = await bot.command("delete_my_data")
    model.brain = says("An answer.", gate=(gate := asyncio.Event()))

    for person in range(1, 10 * ROOM + 1):
        await crowd(bot, [person])
        await until(lambda: program.count("inbox") + program.count("outbox") <= ROOM)
    await crowd(bot, [10 * ROOM] * 3)
    await chat.tap(ASHA, card, card.buttons["Deny"])
    await until(lambda: "Denied" in card.text)
    gate.set()
    await until(bot.is_quiet)

    assert len(told(chat, "An answer.")) == len(model.requests) == ROOM
    assert sum("too busy" in shown.text for shown in chat.shown) == 9 * ROOM
    assert (await bot.say("explain", 10 * ROOM))[0].text == "An answer."


async def test_when_even_busy_cannot_be_said_the_rest_stay_with_the_platform(
    bot, program, chat, model
):
    program.limits["waiting_messages"] = ROOM
    model.brain = says("An answer.")
    await bot.start()
    chat.gates["sendMessage"] = chat.gates["chat.postMessage"] = delivering = asyncio.Event()
    await crowd(bot, range(1, 2 * ROOM + 1))
    before = turned_away()

    await chat.say(99, "explain")

    await until(lambda: turned_away() > before)
    assert (chat.idle, program.count("seen_events")) == (False, 2 * ROOM)
    delivering.set()
    await until(lambda: not program.sql("SELECT id FROM inbox UNION SELECT id FROM outbox"))
    if chat.name == "slack":
        await chat.retry()
    await until(bot.is_quiet)
    everyone = [chat.direct(person) for person in (*range(1, 2 * ROOM + 1), 99)]
    assert sorted(shown.chat for shown in chat.shown) == everyone


@on("telegram")
async def test_a_tap_does_not_queue_behind_other_peoples_writes(bot, chat):
    [card] = await bot.command("delete_my_data")
    database, written = bot.assistant.services.database, []

    async def write():
        async with database.write():
            written.append(await asyncio.sleep(0.02))

    writes = [asyncio.create_task(write()) for _ in range(3000)]  # more than `until` waits for
    await chat.tap(ASHA, card, card.buttons["Deny"])
    await until(lambda: "Denied" in card.text)

    assert len(written) < len(writes)
    await cancel_and_wait(writes)


@on("telegram")
async def test_one_flooded_group_does_not_make_it_busy_for_others(bot, program, chat, monkeypatch):
    monkeypatch.setattr("bots.service._DELIVERY_DRAIN_SECONDS", 0)
    program.limits["waiting_messages"] = ROOM
    await bot.start()
    chat.faults["sendMessage"] = [telegram.Declined(429, "Slow down", retry_after=600)]
    for person in range(1, 5 * ROOM):
        await chat.command(person, "new", group=True)
        await until(lambda: chat.idle and not program.count("inbox"))
    await until(lambda: not chat.faults["sendMessage"])

    await chat.command(BIKASH, "new")

    [answer] = await until(lambda: chat.shown)
    assert "afresh" in answer.text
    assert program.sql("SELECT count(*) FROM outbox WHERE chat = ?", chat.group) == [(2 * ROOM,)]


@on("slack")
async def test_what_cannot_be_stored_in_time_is_left_for_slack_to_retry(bot, chat, monkeypatch):
    monkeypatch.setattr(worker, "MAX_ARRIVING", 2)
    await bot.start()
    before = turned_away()

    async with bot.assistant.services.database.write():
        for person in range(1, 6):
            await chat.command(person, "new")
        await until(lambda: turned_away() - before == 3)
    await until(lambda: len(chat.unacknowledged) == 3)
    monkeypatch.setattr(worker, "MAX_ARRIVING", 5)
    await chat.retry()

    await until(bot.is_quiet)
    assert len(told(chat, "afresh")) == 5


def turned_away():
    return REGISTRY.get_sample_value("mitra_turned_away_total", {"reason": "unacknowledged"}) or 0
