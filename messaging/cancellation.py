"""Ends tasks for certain, since one `Task.cancel()` is not always enough.

On Python 3.11, `asyncio.wait_for` swallows a cancellation that comes just as its result does. This
project bans it, but its libraries call it. An error in a task's clean-up, as on a full disk, takes
the cancellation's place too. Either way, a task that loops would carry on for ever.
"""

import asyncio
from collections.abc import Iterable

REPEAT_SECONDS = 3.0
"""How long a task may clean up before it is cancelled again."""


def cancel(task: asyncio.Task[object]) -> None:
    """Cancels it now, and again every few seconds until it has ended."""
    if task.cancel():
        again = task.get_loop().call_later(REPEAT_SECONDS, cancel, task)
        task.add_done_callback(lambda _: again.cancel())


def is_cancelled() -> bool:
    """Whether the running task has been told to end, even if it never saw the exception."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0


async def cancel_and_wait(tasks: Iterable[asyncio.Task[object]]) -> None:
    """Returns once all have ended, whatever they raised."""
    tasks = list(tasks)
    for task in tasks:
        cancel(task)
    await asyncio.shield(asyncio.gather(*tasks, return_exceptions=True))
