"""Overlaps two writes on PostgreSQL on purpose, so that no race is left to timing.

Each racer has a `Database` of its own. They share no connection, queue or memory, as processes.
"""

import asyncio
from contextlib import asynccontextmanager
from unittest.mock import patch

from sqlalchemy import event

from messaging.cancellation import cancel_and_wait
from tests.fakes.server import until

_BLOCKERS = "SELECT pg_blocking_pids(pid) FROM pg_stat_activity WHERE datname = current_database()"


def blocked(program, holder=None):
    """How many connections wait for a lock: any, or one of the server process `holder`."""
    return sum(holder in pids if holder else bool(pids) for (pids,) in program.sql(_BLOCKERS))


async def must_wait(program, task, holder=None):
    """Lets the task run until it either ends or waits for a lock, and says which."""
    await until(lambda: task.done() or blocked(program, holder))
    return not task.done()


@asynccontextmanager
async def uncommitted(database, statement, work):
    """Runs `work`, and keeps open for the block the write in which it sends `statement`."""
    write, reached, go_on = database.write, asyncio.Event(), asyncio.Event()

    @asynccontextmanager
    async def pausing(*scopes, **options):
        sent = []

        def note(_connection, _cursor, sql, *_):
            sent.append(sql)

        async with write(*scopes, **options) as tx:
            event.listen(tx.sync_connection, "before_cursor_execute", note)
            try:
                yield tx
            finally:
                event.remove(tx.sync_connection, "before_cursor_execute", note)
            if not reached.is_set() and any(statement in sql for sql in sent):
                reached.set()
                await go_on.wait()

    with patch.object(database, "write", pausing):
        task = asyncio.ensure_future(work)
        try:
            await until(lambda: reached.is_set() or task.done())
            if task.done():
                task.result()
            assert reached.is_set(), f"it never sent {statement}"
            yield task
            go_on.set()
            await task
        finally:
            await cancel_and_wait([task])


async def race(program, database, statement, first, second):
    """`second` goes as far as it can while `first`, on `database`, is about to commit.

    Without a guard it has then read what `first` is changing. Returns both results.
    """
    async with uncommitted(database, statement, first) as leading:
        following = asyncio.ensure_future(second)
        await must_wait(program, following)
    return leading.result(), await following
