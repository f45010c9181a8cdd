import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

from messaging import processes
from messaging.processes import ChildPool, OverLimit, on_behalf_of
from tests import child_jobs
from tests.fakes.server import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")

POOL = ChildPool(size=2, seconds=30, megabytes=300)
ROOT = str(Path(__file__).parents[2])


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


async def pid_in(path):
    await until(lambda: path.exists() and path.read_text().endswith("\n"))
    return int(path.read_text())


async def test_a_job_runs_in_another_process_which_outlives_its_errors():
    child = await POOL.run(os.getpid)
    with pytest.raises(ValueError, match="invalid literal"):
        await POOL.run(int, "x")
    assert await POOL.run(os.getpid) == child != os.getpid()


async def test_a_job_past_a_limit_is_stopped_and_the_next_one_runs(monkeypatch):
    monkeypatch.setattr(processes, "_WAIT_PER_CPU_SECOND", 200)  # which includes a child's start
    pool = ChildPool(size=1, seconds=0.3, megabytes=50)
    for job in [(child_jobs.hold_the_gil,), (child_jobs.keep, 100), (os.abort,)]:
        with pytest.raises(OverLimit):
            await pool.run(*job)
    assert await pool.run(int, "7") == 7


async def test_a_child_that_has_grown_is_replaced():
    grown = await POOL.run(child_jobs.keep, 210)
    assert await POOL.run(os.getpid) != grown
    assert has_ended(grown)


async def test_cancelling_kills_the_child(tmp_path):
    job = asyncio.create_task(POOL.run(child_jobs.hold_the_gil, tmp_path / "pid"))
    child = await pid_in(tmp_path / "pid")
    job.cancel()
    await until(lambda: has_ended(child))
    assert await POOL.run(int, "7") == 7


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
async def test_a_child_ended_while_idle_fails_no_job(ending):
    child = await POOL.run(os.getpid)
    os.kill(child, ending)
    await until(lambda: has_ended(child))
    assert await POOL.run(int, "7") == 7


async def test_one_users_jobs_leave_a_child_for_another(tmp_path):
    with on_behalf_of("greedy"):
        jobs = asyncio.gather(
            *(POOL.run(child_jobs.wait_for_file, tmp_path / "go") for _ in range(20))
        )
    await asyncio.sleep(0)
    with on_behalf_of("bystander"):
        async with asyncio.timeout(40):
            await POOL.run(Path.touch, tmp_path / "go")
    assert len(await jobs) == 20


async def test_the_first_children_can_start_at_the_same_moment(monkeypatch):
    together, pipe, made = threading.Barrier(2), multiprocessing.Pipe, []

    def pipe_after_meeting():
        with suppress(threading.BrokenBarrierError):
            together.wait(timeout=0.5)
        made.append(pipe(duplex=False))
        return made[-1]

    monkeypatch.setattr(processes, "_pipe_to_parent", cache(pipe_after_meeting))
    pool = ChildPool(size=2, seconds=30, megabytes=300)

    async def job_of(user):
        with on_behalf_of(user):
            return await pool.run(int, user)

    assert await asyncio.gather(job_of("1"), job_of("2")) == [1, 2]
    for child in pool._idle:
        child.stop()
        await asyncio.to_thread(child.join)
    assert len(made) == 1


async def test_a_job_that_no_child_takes_is_given_up(monkeypatch):
    monkeypatch.setattr(processes, "_prepare_child", lambda parent: signal.pause())
    async with asyncio.timeout(40):
        with pytest.raises(OverLimit):
            await ChildPool(size=1, seconds=0.1, megabytes=50).run(int, "7")


async def test_a_script_needs_no_main_guard_and_its_busy_child_dies_with_it(tmp_path):
    (tmp_path / "script.py").write_text(
        "import asyncio\n"
        "from messaging.processes import COMPUTATION\n"
        "from tests.child_jobs import hold_the_gil\n"
        "open('runs', 'a').write('once')\n"
        "asyncio.run(COMPUTATION.run(hold_the_gil, 'pid'))\n"
    )
    script = await asyncio.create_subprocess_exec(
        sys.executable, "script.py", env={**os.environ, "PYTHONPATH": ROOT}
    )
    try:
        child = await pid_in(tmp_path / "pid")
    finally:
        script.kill()
        await script.wait()
    await until(lambda: has_ended(child))
    assert (tmp_path / "runs").read_text() == "once"
