"""Advisory locks that keep writes apart, and allow one leader."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from sqlalchemy import URL, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from store.backend import BUSY_SECONDS, cause_of
from store.postgres.connections import SILENCE_SECONDS, postgres_engine
from store.postgres.write_locks import WRITE_KEY as WRITE_KEY
from store.postgres.write_locks import lock_at_start
from store.run_lock import InUse, RunLock
from store.scopes import Scope

RUN_KEY = int.from_bytes(b"mitra:rn")

_HEARTBEAT_SECONDS = 1
_ABANDONED_SECONDS = 2 * SILENCE_SECONDS
"""When the server takes the locks of a frozen or cut-off process, which has given up by then."""

_TIME_LIMITS = (
    f"SET LOCAL idle_in_transaction_session_timeout = '{_ABANDONED_SECONDS}s';"
    f"SET LOCAL lock_timeout = '{BUSY_SECONDS}s';"
)


class Locks:
    """Takes a write's locks and the run lock. A process that lost the run lock cannot write.

    One that never had it, such as a worker or a standby, writes without that check.
    """

    def __init__(self, url: URL, name: str) -> None:
        self._url = url
        self._name = name
        self._fence: tuple[RunLock, int] | None = None

    async def begin_write(self, tx: AsyncConnection, scopes: Sequence[Scope] = ()) -> None:
        await lock_at_start(tx, scopes, after=_TIME_LIMITS)
        if self._fence and self._fence[0].was_taken:
            # The run lock's session also holds a key that only this process knows. If that key is
            # free the session has ended, whether or not we have heard, and another may be running.
            lock, key = self._fence
            if await tx.scalar(text("SELECT pg_try_advisory_xact_lock_shared(:key)"), {"key": key}):
                raise lock.lose("the server no longer has its session")

    @asynccontextmanager
    async def run_lock(self, *, stand_by: bool) -> AsyncIterator[RunLock]:
        lock, key = RunLock(), secrets.randbits(63)
        engine = postgres_engine(self._url, 1, "AUTOCOMMIT")
        try:
            async with engine.connect() as session:
                await session.exec_driver_sql(
                    f"SET idle_session_timeout = '{_ABANDONED_SECONDS}s';"
                    f"SELECT pg_advisory_lock({key})"
                )
                await _beat(session, lock)
                if not (lock.held or stand_by):
                    raise InUse(self._name)
                self._fence = lock, key
                keeping = asyncio.create_task(_keep(session, lock))
                try:
                    yield lock
                finally:
                    keeping.cancel()
                    await asyncio.wait([keeping])
                    if lock.held:
                        self._fence = None
                    await session.invalidate()  # closes it, without a word to a server that is gone
        finally:
            await engine.dispose()


async def _beat(session: AsyncConnection, lock: RunLock) -> None:
    if lock.held:
        await session.exec_driver_sql("SELECT 1")
    elif await session.scalar(text(f"SELECT pg_try_advisory_lock({RUN_KEY})")):
        lock.take()


async def _keep(session: AsyncConnection, lock: RunLock) -> None:
    loop = asyncio.get_running_loop()
    while True:
        await asyncio.sleep(_HEARTBEAT_SECONDS)
        # Not asyncio.timeout, since psycopg answers a cancellation by waiting for the server.
        alarm = loop.call_later(SILENCE_SECONDS, lock.lose, "the server stopped answering")
        try:
            await _beat(session, lock)
        except DBAPIError as error:
            lock.lose(cause_of(error))
            return
        finally:
            alarm.cancel()
