"""Two instances on one PostgreSQL database."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack, suppress
from random import Random

import pytest

from store.database import Database
from store.postgres.locks import RUN_KEY
from store.run_lock import LockLost
from tests.fakes.anthropic import asked, says
from tests.fakes.server import until
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.harness import ASHA, Bot, fetch, on
from tests.scenarios.test_crashes import Traffic, brain

pytestmark = pytest.mark.postgres


def end_the_active_session(program):
    """As a restart of the server, or a cut cable, would."""
    assert program.sql(
        "SELECT pg_terminate_backend(pid, 30000) FROM pg_locks WHERE locktype = 'advisory'"
        " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        f" AND classid = {RUN_KEY >> 32} AND objid = {RUN_KEY & 0xFFFFFFFF}"
    ) == [(True,)]


async def until_it_is(status, url):
    async with asyncio.timeout(60):
        while status not in (await fetch(f"{url}/healthz"))[1]:  # noqa: ASYNC110
            await asyncio.sleep(0.05)


@pytest.fixture
async def start(program):
    """Starts a real process, and waits until its health check gives this status."""

    async def kill(process):
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()

    async def start(status):
        url = program.use_new_port()
        process = await program.spawn("run")
        processes.push_async_callback(kill, process)
        await until_it_is(status, url)
        return process, url

    async with AsyncExitStack() as processes:
        yield start


async def test_the_standby_takes_over_from_a_killed_bot_and_nothing_is_lost(program, model, start):
    def hangs_once(request):
        if asked(request) == "ask 0" and not held:
            held.append(request)
            return says("Never finished", gate=asyncio.Event())
        return brain(request)

    held, model.brain = [], hangs_once
    program.limits |= dict.fromkeys(("messages_per_minute", "pending_cards"), 10**6)
    program.limits |= dict.fromkeys(("daily_spend_usd", "user_daily_spend_usd"), 10**5)
    async with FakeTelegram() as telegram, FakeSlack() as slack:
        program.options |= telegram.settings() | slack.settings()
        traffic = Traffic([telegram, slack], Random(2083))
        active, _ = await start("active")
        standby, url = await start("standby")
        assert [(await fetch(f"{url}/{path}"))[0] for path in ("healthz", "readyz")] == [200, 503]
        await traffic.flow(2)

        # So that at least one turn is certainly cut off, with its message acknowledged.
        await telegram.say(99, "ask 0")
        await until(lambda: held)
        await traffic.flow(0.5)
        active.kill()
        await traffic.flow(2)

        def is_quiet():
            queued = program.count("inbox") + program.count("outbox")
            return slack.connected and telegram.idle and slack.idle and not queued

        await until(is_quiet, 60)
        await traffic.tap_new_cards()
        await until(is_quiet, 60)
        assert (await fetch(f"{url}/readyz"))[0] == 200
        standby.terminate()
        assert await standby.wait() == 0

    shown = " ".join(message.text for message in telegram.shown + slack.shown)
    for number, kind in (traffic.sent | {0: "ask"}).items():
        assert (f"bought {number} NABIL" if kind == "typed" else f"#{number}#") in shown
    cards = [number for number, kind in traffic.sent.items() if kind == "card"]
    changes = [number for number, kind in traffic.sent.items() if kind == "typed"]
    changes += [number for number in cards if traffic.decided[number] == "Approve"]
    applied = program.sql("SELECT quantity / 10000 FROM ledger")
    assert Counter(number for (number,) in applied) == Counter(changes) != Counter()
    assert program.count("approvals") == len(cards)


@on("slack over http")
async def test_a_standby_refuses_events_so_that_they_are_sent_again(program, chat):
    async with Database.open(program.settings.database) as database, AsyncExitStack() as other:
        await other.enter_async_context(database.backend.run_lock(stand_by=False))
        standby = Bot(program, chat)
        starting = asyncio.create_task(standby.start())
        await until_it_is("standby", program.url)

        status, _ = await chat.post("events_api", {"type": "url_verification", "challenge": "a"})
        _, metrics = await fetch(f"{program.url}/metrics")
        assert (status, "mitra_active 0.0" in metrics) == (503, True)
    await starting
    await until_it_is("active", program.url)

    assert len(await standby.command("index")) == 1
    await standby.stop()


@on("telegram")
async def test_a_bot_that_loses_its_lock_stops_and_leaves_its_turn(bot, program, chat, model):
    model.will(says("Too late.", gate=asyncio.Event()), says("Answered."))
    await bot.start()
    await chat.say(ASHA, "think")
    await until(lambda: model.requests)

    end_the_active_session(program)

    await until(bot.serving.done)
    with pytest.raises(LockLost):
        await bot.stop()
    await bot.start()
    await until(bot.is_quiet)
    assert [shown.text for shown in chat.shown] == ["Answered."]


async def test_an_instance_that_has_not_yet_heard_of_its_loss_cannot_write(program):
    async with (
        Database.open(program.settings.database) as database,
        database.backend.run_lock(stand_by=False) as lock,
    ):
        end_the_active_session(program)
        assert lock.held

        with pytest.raises(LockLost):
            async with database.write():
                pytest.fail("it wrote")
