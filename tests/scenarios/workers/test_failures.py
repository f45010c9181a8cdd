"""Kills and freezes real processes under traffic.

MITRA_TEST_KILLS says how often, MITRA_TEST_SEED in what order, and MITRA_TEST_MINUTES for how long
at most. The timing is the machine's, so a seed repeats the faults but not what they interrupt.
"""

import asyncio
import os
import signal
import time
from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest

from tests.fakes.server import until
from tests.fakes.telegram import FakeTelegram
from tests.fakes.web import FakeWeb
from tests.postgres import migrate, running_server
from tests.scenarios.test_crashes import KILLS
from tests.scenarios.workers import fleet
from tests.scenarios.workers.fleet import LEASE_SECONDS, PATIENCE_SECONDS, SteadyTraffic

pytestmark = [pytest.mark.postgres, pytest.mark.slow]

SEED = int(os.environ.get("MITRA_TEST_SEED", "2083"))
MINUTES = float(os.environ.get("MITRA_TEST_MINUTES", "inf"))
FREEZES = {"short freeze": (0.1, 0.5), "long freeze": (1.2, 1.6)}
"""The least and the most, in leases."""
ROUND = [("leader", fault) for fault in ("kill", *FREEZES)]
ROUND += [("worker", fault) for fault in ("kill", "kill", "kill", *FREEZES, *FREEZES)]


def faults(chance):
    """Every ten of them have each kind."""
    rounds = (chance.sample(ROUND, len(ROUND)) for _ in range(0, KILLS, len(ROUND)))
    return [fault for each in rounds for fault in each][:KILLS]


class Faults:
    """Each strikes a process that has just been seen to hold a claim on a turn or a reply."""

    def __init__(self, program, chance, recoveries):
        self._program, self._chance, self._recoveries = program, chance, recoveries
        self._out = set()

    async def strike(self, role, fault):
        leases = self._chance.uniform(*FREEZES.get(fault, (0, 0)))
        delay, pick = self._chance.uniform(0, 0.03), self._chance.random()
        targets = await until(lambda: self._at_work(role), PATIENCE_SECONDS)
        victim = targets[int(pick * len(targets))]
        await asyncio.sleep(delay)
        self._out.add(victim.pid)
        victim.send(signal.SIGKILL if fault == "kill" else signal.SIGSTOP)
        self._recoveries.create_task(self._recover(victim, leases * LEASE_SECONDS, fault))

    def _at_work(self, role):
        awake = [each for each in fleet.members(self._program) if each.pid not in self._out]
        return [each for each in awake if each.has_work and each.leads == (role == "leader")]

    async def _recover(self, victim, seconds, fault):
        if fault == "kill":
            await until(lambda: not self._has_a_lease(victim), PATIENCE_SECONDS)
        else:
            await asyncio.sleep(seconds)
            victim.send(signal.SIGCONT)
        self._out.discard(victim.pid)

    def _has_a_lease(self, victim):
        return any(each.pid == victim.pid for each in fleet.members(self._program))


@pytest.mark.timeout(600 + 30 * KILLS)
async def test_kills_and_freezes_lose_double_and_reorder_nothing(program, model):
    fleet.prepare(program, model)
    chance, done, deadline = Random(SEED), Counter(), time.monotonic() + 60 * MINUTES
    async with FakeTelegram() as telegram, FakeWeb(program) as web:
        program.options |= telegram.settings() | web.settings()
        traffic = SteadyTraffic([telegram, web], Random(SEED))

        def backlog():
            return program.count("inbox") + len(telegram.updates)

        # The browsers reach the first. One plain `run` leads, and the other stands by.
        async with fleet.running(program, *["run --worker"] * 3, "run", "run"):
            await fleet.at_work(program, 4)
            async with traffic.flowing(model, backlog), asyncio.TaskGroup() as recoveries:
                striking = Faults(program, chance, recoveries)
                for role, fault in faults(chance):
                    if time.monotonic() < deadline:
                        await striking.strike(role, fault)
                        done[f"{role}'s {fault}"] += 1
                        if done.total() % 50 == 0:
                            print(done.total(), len(traffic.sent), time.strftime("%X"), flush=True)  # noqa: T201
            await fleet.settle(program, traffic)

    repeats = fleet.check_nothing_is_lost_doubled_or_out_of_order(program, traffic)
    assert repeats["web"] == 0
    print(  # noqa: T201
        f"{done.total()} faults {dict(done)}, {len(traffic.sent)} messages,"
        f" {len(traffic.decided)} cards, {repeats['telegram']} replies sent again to Telegram"
    )


@pytest.mark.timeout(600)
async def test_a_crash_of_postgresql_loses_doubles_and_reorders_nothing(program, model):
    fleet.prepare(program, model)
    with running_server() as server:
        server.make_template("mitra", migrate)
        url = program.options["database_url"] = server.url("mitra")
        database = SimpleNamespace(sql=lambda query: fleet.rows_of(url, query))
        async with FakeTelegram() as telegram:
            program.options |= telegram.settings()
            traffic = SteadyTraffic([telegram], Random(SEED))
            async with fleet.running(program, "run", "run --worker"):
                before = await fleet.at_work(database, 2)
                async with traffic.flowing(model, lambda: len(telegram.updates)):
                    await until(lambda: len(telegram.shown) >= 15, PATIENCE_SECONDS)
                    await until(lambda: any(each.has_work for each in fleet.members(database)))
                    await asyncio.to_thread(server.crash)
                    await asyncio.to_thread(server.start)
                    shown = len(telegram.shown)
                    await until(lambda: len(telegram.shown) >= shown + 15, PATIENCE_SECONDS)
                await fleet.settle(database, traffic)
                after = await fleet.at_work(database, 2)
        fleet.check_nothing_is_lost_doubled_or_out_of_order(database, traffic)

    workers = [[each.pid for each in found if not each.leads] for found in (before, after)]
    assert workers[0] == workers[1], "a worker joins again by itself"
