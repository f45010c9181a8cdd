"""Runs pure functions in child processes, within limits on time and memory.

A thread will not do for long computation: it shares the event loop's GIL, and cannot be killed.
"""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, ParamSpec, TypeVar, cast
from weakref import WeakValueDictionary

from messaging.time_limits import queued_for

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from pebble import ProcessPool

P = ParamSpec("P")
T = TypeVar("T")

_MEGABYTE = 1_000_000
_LARGEST_IDLE_CHILD = 200 * _MEGABYTE
"""A child that holds more than this after a job is ended."""
_WAIT_PER_CPU_SECOND = 20
"""For a job that waits instead of computing. Generous, so that a busy machine fails no job."""
_CHECK_SECONDS = 1
_NICENESS = 5
"""When the cores are all busy, the event loop goes ahead of the children."""

_user: ContextVar[str] = ContextVar("user", default="")
_making_pipe = Lock()
"""`cache` lets racing threads each make a pipe. Those it drops close, and end their children."""


class OverLimit(Exception):
    """The job needed more time or memory than it is allowed, or crashed its process."""


@contextmanager
def on_behalf_of(user: str) -> Iterator[None]:
    """Jobs that start inside count as this user's when the children are shared out."""
    token = _user.set(user)
    try:
        yield
    finally:
        _user.reset(token)


class ChildPool:
    """Up to `size` children, each started when first needed. A user gets one at a time.

    `seconds` is a job's processor time, and `megabytes` what it may add to its child's memory.
    """

    def __init__(self, *, size: int, seconds: float, megabytes: int) -> None:
        self.size, self.seconds, self.megabytes = size, seconds, megabytes
        self._idle: list[ProcessPool] = []
        # A semaphore belongs to one event loop, and is kept only while a job uses it.
        self._queues: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """The function must be importable, and its arguments and result must pickle.

        Raises what it raises, or `OverLimit`. Cancelling kills the child.
        """
        job, loop = partial(function, *args, **kwargs), asyncio.get_running_loop()
        own_turn = self._queues.setdefault((loop, _user.get()), asyncio.Semaphore(1))
        free_child = self._queues.setdefault(loop, asyncio.Semaphore(self.size))
        async with queued_for(own_turn), queued_for(free_child):
            try:
                return await self._attempt(job)
            except BrokenExecutor:  # ended from outside, which says nothing about the job
                return await self._attempt(job)

    async def _attempt(self, job: Callable[[], T]) -> T:
        while not self._idle:  # added by the thread, so that a cancelled job loses no child
            await asyncio.to_thread(lambda: self._idle.append(_start_child()))
        from pebble import ProcessExpired  # that thread has loaded it

        child = self._idle.pop()
        try:
            return await self._run_in(child, job)
        except ProcessExpired as error:
            if error.exitcode == -signal.SIGTERM:  # systemd signals every process of a service
                raise BrokenExecutor from error
            raise OverLimit(f"the child ended with code {error.exitcode}") from error
        except (MemoryError, TimeoutError) as error:
            _stop(child)
            raise OverLimit(type(error).__name__) from error
        finally:
            if child.active:
                self._idle.append(child)
            else:
                await asyncio.to_thread(child.join)

    async def _run_in(self, child: "ProcessPool", job: Callable[[], T]) -> T:
        if not child.active:
            raise BrokenExecutor("the child ended while it was idle")
        outcome = child.schedule(_within_limits, (job, self.seconds, self.megabytes))
        try:
            # The pool's own time-out would never begin if the child failed to take the job.
            async with asyncio.timeout(self.seconds * _WAIT_PER_CPU_SECOND):
                return cast(T, await _result_of(outcome, child))
        finally:
            if not outcome.cancelled() and await _has_grown(child):
                _stop(child)


COMPUTATION = ChildPool(size=3, seconds=30, megabytes=500)
"""For our own long computation. Users' files have a pool of their own."""


def _start_child() -> "ProcessPool":
    # Imported here, so that a run with no job for a child does not pay for them.
    from loky.backend import get_context  # type: ignore[import-untyped]
    from pebble import ProcessPool

    # The standard library's start methods either fork our threads or run `__main__` again.
    context = get_context("loky")
    with _making_pipe:
        reading_end, _ = _pipe_to_parent()
    child = ProcessPool(1, initializer=_prepare_child, initargs=(reading_end,), context=context)
    if not child.active:  # asking starts it
        raise BrokenExecutor("a child process could not be started")
    return child


def _stop(child: "ProcessPool") -> None:
    child.stop()  # type: ignore[no-untyped-call]


async def _result_of(outcome: Future[T], child: "ProcessPool") -> T:
    """A job that is handed over just as its child is found dead is never finished by the pool."""
    waiting = asyncio.wrap_future(outcome)
    try:
        while not (await asyncio.wait([waiting], timeout=_CHECK_SECONDS))[0]:
            if not child.active and not outcome.done():
                raise BrokenExecutor("the child ended as it was given a job")
        return waiting.result()
    finally:
        if not waiting.done():
            waiting.cancel()
            outcome.cancel()


async def _has_grown(child: "ProcessPool") -> bool:
    if sys.platform != "linux" or not child.active:
        return False
    _, resident = await _result_of(child.schedule(_memory), child)
    return resident > _LARGEST_IDLE_CHILD


@cache
def _pipe_to_parent() -> "tuple[Connection, Connection]":
    """Nothing is written to it. It closes when this process ends, however that happens."""
    from multiprocessing import Pipe

    return Pipe(duplex=False)


def _prepare_child(parent: "Connection") -> None:
    """The kernel does the killing, since Python's handlers cannot interrupt compiled code."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy would set memory aside for every core
    if sys.platform == "linux":
        import fcntl

        os.nice(_NICENESS)
        # Opened again because an open pipe signals only one process. Its closing sends SIGIO.
        own = os.open(f"/proc/self/fd/{parent.fileno()}", os.O_RDONLY | os.O_NONBLOCK)
        fcntl.fcntl(own, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(own, fcntl.F_SETFL, os.O_ASYNC)
        if parent.poll():
            os._exit(0)


def _within_limits(job: Callable[[], T], seconds: float, megabytes: int) -> T:
    if sys.platform != "linux":
        return job()
    import resource

    before = resource.getrlimit(resource.RLIMIT_AS)
    limit = _memory()[0] + megabytes * _MEGABYTE
    if before[1] != resource.RLIM_INFINITY:
        limit = min(limit, before[1])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash must not put users' data on disk
    resource.setrlimit(resource.RLIMIT_AS, (limit, before[1]))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return job()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_AS, before)


def _memory() -> tuple[int, int]:
    """This process's address space and its resident part, in bytes."""
    mapped, resident, *_ = Path("/proc/self/statm").read_text().split()
    page = os.sysconf("SC_PAGE_SIZE")
    return int(mapped) * page, int(resident) * page
