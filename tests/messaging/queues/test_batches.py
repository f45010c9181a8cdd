import asyncio

import pytest

from messaging.queues import batches
from messaging.queues.batches import Batches
from tests.fakes.server import until


class Job:
    """Records each batch, waits for `gate`, and fails on the item "bad"."""

    def __init__(self):
        self.begun, self.gate = [], asyncio.Event()

    async def __call__(self, items):
        self.begun.append(list(items))
        await self.gate.wait()
        if "bad" in items:
            raise ValueError("bad")


@pytest.fixture
def job(monkeypatch):
    monkeypatch.setattr(batches, "SLOW_SECONDS", 3600)
    return Job()


async def start(job, items):
    run = Batches(job).run
    tasks = [asyncio.create_task(run(item)) for item in items]
    await until(lambda: job.begun)
    return tasks


async def test_items_that_come_during_a_batch_run_together_up_to_the_limit(job):
    most = batches.MOST_ITEMS
    tasks = await start(job, range(most + 3))
    job.gate.set()
    await asyncio.gather(*tasks)

    assert job.begun == [[0], list(range(1, most + 1)), [most + 1, most + 2]]


async def test_only_the_item_at_fault_gets_the_error(job):
    tasks = await start(job, ["first", "a", "bad", "b"])
    job.gate.set()

    outcomes = await asyncio.gather(*tasks, return_exceptions=True)

    assert [isinstance(each, ValueError) for each in outcomes] == [False, False, True, False]
    assert sorted(job.begun[2:]) == [["a"], ["b"], ["bad"]]


async def test_the_others_still_run_when_the_caller_that_began_their_batch_is_cancelled(job):
    first, cancelled, other = await start(job, ["first", "cancelled", "other"])

    cancelled.cancel()
    job.gate.set()
    await asyncio.gather(first, other)

    assert job.begun == [["first"], ["other"]]


async def test_a_slow_batch_does_not_hold_up_the_next():
    job = Job()
    tasks = await start(job, ["slow", "next"])

    await until(lambda: job.begun == [["slow"], ["next"]])
    job.gate.set()
    await asyncio.gather(*tasks)
