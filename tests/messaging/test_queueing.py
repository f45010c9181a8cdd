"""Heavy work takes turns, and the wait for a turn does not count against a time limit."""

import asyncio

import pytest

from messaging.heavy_work import one_at_a_time
from messaging.processes import ChildPool
from messaging.time_limits import queued_for, time_limit
from tests.timing import NEVER, skip


async def test_a_limit_stands_still_in_a_queue_and_then_runs_on():
    lock = asyncio.Lock()

    async def work():
        async with time_limit(100), queued_for(lock):
            await asyncio.Event().wait()

    async with lock:
        working = asyncio.create_task(work())
        await skip(0)
        await skip(500)
    await skip(0)
    await skip(60)
    assert not working.done()
    await skip(60)
    with pytest.raises(TimeoutError):
        working.result()


async def test_a_task_may_queue_after_its_limit_has_ended():
    async def work():
        async with queued_for(asyncio.Lock()):
            return "done"

    async with time_limit(100):
        outliving = asyncio.create_task(work())
    assert await outliving == "done"


async def test_a_job_that_waits_for_a_free_child_does_not_time_out(monkeypatch):
    pool, finish = ChildPool(size=1, seconds=30, megabytes=50), asyncio.Event()

    async def attempt(job):
        await finish.wait()
        return job()

    async def limited():
        async with time_limit(100):
            return await pool.run(int, "2")

    monkeypatch.setattr(pool, "_attempt", attempt)
    jobs = asyncio.gather(pool.run(int, "1"), limited())
    await skip(0)
    await skip(500)
    finish.set()
    assert await jobs == [1, 2]


async def test_heavy_work_of_one_kind_takes_turns_until_one_is_slow():
    begun, finish = [], asyncio.Event()

    async def work(kind):
        async with one_at_a_time(kind, NEVER):
            begun.append(kind)
            await finish.wait()

    crowd = asyncio.gather(*map(work, "aaab"))
    await skip(0)
    assert begun == ["a", "b"]
    await skip(NEVER + 1)
    assert begun == ["a", "b", "a"]
    finish.set()
    await crowd
