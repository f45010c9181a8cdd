"""What a burst of work may put ahead of a light turn. `benchmarks` measures the wait itself."""

import asyncio
import gc
from datetime import date, timedelta
from decimal import Decimal

import pytest
from sqlalchemy import event

from agent.intake import heavy_turns
from agent.intake.worker import Worker
from market.prices import daily_bars
from market.values import Bar
from messaging.events import Address, Conversation, Flood, Message, Tap
from messaging.heavy_work import one_at_a_time
from messaging.queues import claims, inbox
from messaging.queues.lanes import Lanes
from store.scopes import of_user
from tests.fakes.server import until
from tests.harness import on

FIRST = date(2020, 1, 1)


def message(number, text):
    user = f"telegram:{number}"
    return Message(conversation=Conversation(user=user, address=Address.direct(user)), text=text)


def user_of(event):
    return event.conversation.user


@pytest.fixture
async def services(program):
    async with program.assistant() as assistant:
        yield assistant.services


@pytest.fixture
def writes(services):
    """A line for each time that the driver runs a statement on the writing connection."""
    run = []

    @event.listens_for(services.database.backend.writer.sync_engine, "before_cursor_execute")
    def record(connection, cursor, statement, values, context, many):
        each = many and isinstance(values, list)
        run.extend([statement] * (len(values) if each else 1))

    return run


@pytest.fixture
def worker(services, monkeypatch):
    """One that stores events and runs no turn."""
    monkeypatch.setattr(Lanes, "wake", lambda *_: None)
    return Worker(None, {}, None, services)


async def test_a_burst_is_stored_once_and_in_order_with_few_statements(services, worker, writes):
    burst = [(f"update {n}", message(n, f"text {n}")) for n in range(100)]
    await worker.accept(burst[:10])
    writes.clear()

    await worker.accept([*burst, burst[50]])

    assert len(writes) < 10
    stored = await inbox.unanswered(services.database)
    assert [stored[number] for number in sorted(stored)] == [sent for _, sent in burst]


async def test_events_that_arrive_one_by_one_at_the_same_moment_share_their_writes(
    services, worker, writes
):
    burst = [(f"update {n}", message(n % 50, f"text {n}")) for n in range(100)]

    await asyncio.gather(*(worker.accept([arrival]) for arrival in burst))

    assert len(writes) < 100
    stored = await inbox.unanswered(services.database)
    by_user = sorted((stored[number] for number in sorted(stored)), key=user_of)
    assert by_user == sorted((sent for _, sent in burst), key=user_of)


async def test_a_flood_within_one_burst_is_cut_at_the_limit_and_told_so_once(services, worker):
    cap = services.settings.limits.messages_per_minute
    await worker.accept([("first", message(1, "first"))])

    flood = [(f"update {n}", message(1, "again")) for n in range(2 * cap)]
    await worker.accept([*flood, ("other", message(2, "other"))])

    stored = await inbox.unanswered(services.database)
    kinds = [(user_of(stored[number]), type(stored[number])) for number in sorted(stored)]
    assert kinds == [
        *[("telegram:1", Message)] * cap,
        ("telegram:1", Flood),
        ("telegram:2", Message),
    ]


@pytest.mark.postgres
async def test_a_user_whose_lock_is_held_does_not_keep_out_those_who_came_with_them(
    services, worker
):
    held, release = asyncio.Event(), asyncio.Event()

    async def hold():
        async with services.database.write(of_user("telegram:2")):
            held.set()
            await release.wait()

    holding = asyncio.create_task(hold())
    await held.wait()
    first, blocked, third = (
        asyncio.create_task(worker.accept([(f"update {n}", message(n, "hello"))]))
        for n in (1, 2, 3)
    )

    await until(lambda: first.done() and third.done())
    assert not blocked.done()
    release.set()
    await asyncio.gather(holding, first, blocked, third)
    assert len(await inbox.unanswered(services.database)) == 3


async def test_each_event_of_a_burst_is_given_its_own_id(services):
    events = [(message(n, f"text {n}"), f"lane {n}") for n in range(1200)]
    async with services.database.write() as tx:
        given = await inbox.put_all(tx, events, services.clock())

    assert {w.id: w.event for w in given} == await inbox.unanswered(services.database)


async def test_a_stop_reaches_only_the_earlier_messages_of_its_burst(services, worker):
    await worker.accept([(text, message(1, text)) for text in ("before", "/stop", "after")])

    stored = await inbox.unanswered(services.database)
    stopped = [sent.text for n, sent in stored.items() if worker._stops.signals[n].requested]
    assert stopped == ["before"]


async def test_years_of_prices_are_stored_in_few_statements(services, writes):
    bars = [Bar(FIRST + timedelta(n), Decimal(n) + Decimal("0.25"), volume=n) for n in range(1500)]
    mended = bars[7]._replace(high=Decimal("9.5"))

    async with services.database.write() as tx:
        assert await daily_bars.save(tx, (("NABIL", bar) for bar in bars)) == 1500
        assert len(writes) < 5
        assert await daily_bars.save(tx, (("NABIL", bar) for bar in (*bars, mended))) == 1

    bars[7] = mended
    assert await daily_bars.between(services.database, "NABIL", FIRST, bars[-1].day) == bars


def tap(action):
    return Tap(conversation=message(1, "").conversation, action=action, message_id="1")


@pytest.mark.parametrize(
    "heavy",
    [
        [message(1, "/chart NABIL all"), message(1, "/history NABIL"), tap("run:chart NICA 5y")],
        [message(1, "/screen x" + "a" * 3000), message(1, "/alert x" + "1," * 1500)],
    ],
)
async def test_a_crowds_heavy_turns_begin_in_turn_and_light_ones_at_once(monkeypatch, heavy):
    monkeypatch.setattr(heavy_turns, "SLOW_TURN_SECONDS", 3600)
    begun, finish = [], asyncio.Event()
    light = [tap("approve:1"), message(1, "why " * 500), message(1, "/portfolio")]

    async def turn(event):
        async with heavy_turns.place_in_queue(event):
            begun.append(event)
            await finish.wait()

    crowd = asyncio.gather(*map(turn, heavy + light))
    await until(lambda: light[-1] in begun)
    assert begun == [heavy[0], *light]
    finish.set()
    await crowd
    assert begun == [heavy[0], *light, *heavy[1:]]


@pytest.mark.postgres
@on("telegram")
async def test_a_light_turn_is_claimed_behind_a_crowd_of_heavy_ones(bot, chat, monkeypatch):
    monkeypatch.setattr(claims, "BEGINNING_SECONDS", 3600)
    monkeypatch.setattr(claims, "ROOM", 2)
    await bot.start()

    async with one_at_a_time("price history turns", 3600):
        for person in range(1, 6):
            await chat.command(person, "chart NABIL")
        await chat.command(6, "new")
        [answer] = await until(lambda: chat.shown)

    assert "afresh" in answer.text


@on("telegram")
async def test_the_garbage_collector_does_not_search_loaded_code_while_the_bot_runs(bot):
    def is_searched():
        return any(found is Worker for found in gc.get_objects())

    await bot.command("help")
    assert not is_searched()
    await bot.stop()
    assert is_searched()
