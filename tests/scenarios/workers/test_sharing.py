"""What one process promises still holds when a leader and a worker share the work."""

import asyncio

import pytest

from messaging.queues import claims
from tests.fakes.anthropic import asked, says
from tests.fakes.server import until
from tests.harness import on

pytestmark = pytest.mark.postgres

PEOPLE = range(100, 106)


@pytest.fixture
def think_in_both(bot, chat, model, worker):
    """Everyone asks, and each turn waits for the event that this returns."""

    async def think():
        gate = asyncio.Event()
        model.brain = worker.model.brain = says("A thought. And more of it.", gate=gate)
        for count, person in enumerate(PEOPLE, 1):
            await chat.say(person, "think")
            await until(lambda n=count: len(model.requests + worker.model.requests) == n)
        assert model.requests
        assert worker.model.requests
        return gate

    return think


def texts_for(chat, person):
    return [shown.text for shown in chat.shown if shown.chat == chat.direct(person)]


@on("telegram")
async def test_a_conversation_keeps_its_order_and_its_history(bot, chat, model, worker):
    bot.program.limits["messages_per_minute"] = 100
    model.brain = worker.model.brain = lambda request: says(f"Heard #{asked(request).split()[1]}#")
    await worker.start()

    rounds = 0
    while not (model.requests and worker.model.requests):  # either may claim a whole burst
        for number in range(rounds, rounds + 4):
            for person in PEOPLE:
                await chat.say(person, f"think {number}")
            await asyncio.sleep(0.02)
        rounds += 4
        await until(bot.is_quiet)
        assert rounds <= 40

    for person in PEOPLE:
        assert texts_for(chat, person) == [f"Heard #{number}#" for number in range(rounds)]
    for request in model.requests + worker.model.requests:
        replies = [turn for turn in request["messages"] if turn["role"] == "assistant"]
        assert len(replies) == int(asked(request).split()[1])


@on("telegram")
async def test_stop_reaches_a_turn_in_either_and_is_answered_once(bot, chat, worker, think_in_both):
    await worker.start()
    await think_in_both()

    for person in PEOPLE:
        await chat.command(person, "stop")
    await until(bot.is_quiet)

    for person in PEOPLE:
        [reply] = texts_for(chat, person)
        assert reply.endswith("Stopped.")


@on("telegram")
async def test_deletion_ends_a_turn_in_either(bot, program, chat, worker, think_in_both):
    def turns():
        return [task for task in asyncio.all_tasks() if "Worker._attempt" in repr(task.get_coro())]

    await worker.start()
    cards = {person: (await bot.command("delete_my_data", person))[0] for person in PEOPLE}
    await think_in_both()
    assert len(turns()) == len(PEOPLE)

    for person, card in reversed(cards.items()):  # so that each falls to the other process
        await chat.tap(person, card, card.buttons["Approve"])
        await until(lambda card=card: not card.buttons)

    await until(lambda: not turns())
    assert program.count("conversations") == program.count("users") == 0


@on("telegram")
async def test_a_turn_whose_lease_ran_out_is_run_again_and_answered_once(
    bot, program, chat, model, worker, think_in_both
):
    await worker.start()
    gate = await think_in_both()
    begun = len(model.requests + worker.model.requests)

    await program.change("UPDATE leases SET ends_at = 0 WHERE NOT leads")
    gate.set()
    await until(bot.is_quiet)

    assert len(model.requests + worker.model.requests) > begun
    assert [len(texts_for(chat, person)) for person in PEOPLE] == [1] * len(PEOPLE)
    await until(lambda: program.sql("SELECT 1 FROM leases WHERE NOT leads AND ends_at > 0"))


@on("telegram")
async def test_a_process_claims_only_what_it_has_room_for(bot, program, chat, model, monkeypatch):
    monkeypatch.setattr(claims, "MOST_LANES", 2)
    model.brain = says("A thought.", gate=(gate := asyncio.Event()))
    await bot.start()
    for person in PEOPLE:
        await chat.say(person, "think")
    await until(lambda: len(model.requests) == 2 and program.count("inbox") == len(PEOPLE))

    assert program.sql("SELECT count(claimed_by) FROM inbox") == [(2,)]
    gate.set()
    await until(bot.is_quiet)
    assert len(chat.shown) == len(PEOPLE)


@on("telegram")
async def test_a_worker_that_is_stopped_leaves_its_turns_to_the_others(
    bot, chat, worker, think_in_both
):
    await worker.start()
    gate = await think_in_both()

    await worker.stop()
    gate.set()
    await until(bot.is_quiet)

    assert [len(texts_for(chat, person)) for person in PEOPLE] == [1] * len(PEOPLE)


@on("telegram")
async def test_a_groups_flood_limit_holds_across_processes(bot, program, chat, worker):
    program.options["pace_sending"] = chat.enforces_flood_limits = True
    await worker.start()

    for person in PEOPLE[:2]:
        await chat.command(person, "index", group=True)
        await until(lambda: chat.idle and bot.is_quiet())

    assert len(chat.shown) == 2  # the fake refuses one that comes too soon
