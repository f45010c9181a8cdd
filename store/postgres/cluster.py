"""A lease on the database's clock, and signals over LISTEN and NOTIFY.

A member has two connections of its own. One listens, and holds an advisory lock that shows the
others at once when the process has died. The other runs its statements. The lease is for a process
that is frozen or cut off, whose connections stay open.
"""

import asyncio
import secrets
import time
from collections import defaultdict
from collections.abc import Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any, NoReturn, TypeVar, cast

import psycopg
import structlog
from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from store.backend import cause_of
from store.cluster import HEARTBEAT, NOW, Handler, LeaseLost
from store.postgres import signals
from store.postgres.connections import postgres_engine
from store.postgres.signals import Signal

log = structlog.get_logger()

Result = TypeVar("Result")

_HEARTBEAT_SECONDS = 1
_PARTING_SECONDS = 2
_LEADER = "leader"

_JOIN = f"""
    INSERT INTO leases (member, process, leads, ends_at)
    VALUES (%(member)s, current_setting('application_name'), %(leads)s, {NOW} + %(seconds)s)
"""
_RENEW = f"""
    UPDATE leases SET ends_at = {NOW} + %(seconds)s
    WHERE member = %(member)s AND ends_at > {NOW} RETURNING member
"""
# Ending their connections rolls back what they left open, which may hold a user's lock.
_EVICT = f"""
    WITH gone AS (
        DELETE FROM leases WHERE member IN (
            SELECT member FROM leases
            WHERE ends_at <= {NOW} OR pg_try_advisory_xact_lock_shared(member)
            FOR UPDATE SKIP LOCKED
        ) RETURNING process
    )
    SELECT process, (
        SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
        WHERE application_name = gone.process AND datname = current_database()
        AND usename = session_user AND application_name <> current_setting('application_name')
    ) FROM gone
"""
_MEMBERS = "SELECT member, leads FROM leases ORDER BY ends_at"
_LEAVE = "DELETE FROM leases WHERE member = %(member)s"


class PostgresCluster:
    """The `Cluster` for PostgreSQL. The URL's `application_name` must be this process's alone."""

    def __init__(self, url: URL, lease_seconds: float) -> None:
        self.member = secrets.randbits(63)
        self.others: Sequence[int] = ()
        self.leader: int | None = None
        self._url = url
        self._seconds = lease_seconds
        self._handlers: defaultdict[str, list[Handler]] = defaultdict(list)
        self._connections = AsyncExitStack()
        self._statements: psycopg.AsyncConnection | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self._sure_until = 0.0
        self._lost = asyncio.Event()
        self._cause = ""
        self.subscribe(_LEADER, partial(setattr, self, "leader"))

    @property
    def holds_lease(self) -> bool:
        return not self._lost.is_set() and time.monotonic() < self._sure_until

    async def join(self, *, leads: bool) -> None:
        engine = postgres_engine(self._url, 2, "AUTOCOMMIT")
        self._connections.push_async_callback(engine.dispose)
        try:
            listening = await self._keep(await engine.connect())
            await listening.execute(
                f"SET idle_session_timeout = 0; SELECT pg_advisory_lock({self.member});"
                f"LISTEN {signals.EVERYONE}; LISTEN {signals.channel_of(self.member)}"
            )
            self._statements = await self._keep(await engine.connect())
            # A crash of the server ends every lease, so nothing here needs to outlast one.
            await self.run("SET synchronous_commit = off")
            asked_at = time.monotonic()
            await self.run(_JOIN, member=self.member, leads=leads, seconds=self._seconds)
            self._sure_until = asked_at + self._seconds
            await self._count_members()
        except (DBAPIError, psycopg.Error) as error:
            raise self._lose(cause_of(error)) from error
        self._start(self._listen(listening))
        self._start(self._keep_renewing())
        self._start(self._watch_the_time())
        if leads:  # or a worker would have nobody to ask for prices until its next heartbeat
            self.publish(_LEADER, self.member)

    async def _keep(self, connection: AsyncConnection) -> psycopg.AsyncConnection:
        # Closes it, without a word to a server that may be gone.
        self._connections.push_async_callback(connection.invalidate)
        raw = await connection.get_raw_connection()
        return cast(psycopg.AsyncConnection, raw.driver_connection)

    async def leave(self) -> None:
        if self.holds_lease:
            with suppress(TimeoutError, LeaseLost, psycopg.Error):
                async with asyncio.timeout(_PARTING_SECONDS):
                    await self.run(_LEAVE, member=self.member)
        self._lose("it has left")
        while self._tasks:  # psycopg answers the first cancellation by waiting for the server
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks, timeout=_PARTING_SECONDS)
        await self._connections.aclose()

    async def raise_when_lost(self) -> NoReturn:
        await self._lost.wait()
        raise LeaseLost(self._cause)

    async def run(self, statement: str, **values: object) -> list[tuple[Any, ...]]:
        # In a task of its own, since a cancelled statement would leave its outcome unknown.
        return await asyncio.shield(self._start(self._execute(statement, values)))

    def subscribe(self, topic: str, handler: Handler) -> None:
        self._handlers[topic].append(handler)

    def publish(self, topic: str, value: object = None, *, to: int | None = None) -> None:
        if self.holds_lease:
            self._start(self._execute(signals.NOTIFY, self._notification(topic, value, to)))

    async def publish_on_commit(self, tx: AsyncConnection, topic: str, value: object) -> None:
        await tx.exec_driver_sql(signals.NOTIFY, self._notification(topic, value, None))

    def _notification(self, topic: str, value: object, to: int | None) -> dict[str, object]:
        parts = signals.split(Signal(self.member, topic, value))
        return {"channel": signals.channel_of(to), "parts": parts}

    async def _execute(self, statement: str, values: dict[str, object]) -> list[tuple[Any, ...]]:
        connection = self._statements
        if connection is None or self._lost.is_set():
            raise LeaseLost(self._cause or "it has not joined")
        try:
            cursor = await connection.execute(statement, values)
            return await cursor.fetchall() if cursor.description else []
        except psycopg.Error as error:
            if connection.closed:
                raise self._lose(cause_of(error)) from error
            raise

    async def _listen(self, connection: psycopg.AsyncConnection) -> None:
        joiner = signals.Joiner()
        try:
            async for notification in connection.notifies():
                signal = joiner.add(notification.payload)
                if signal and signal.sender != self.member:
                    self._hear(signal.topic, signal.value)
        except (psycopg.Error, ValueError, TypeError) as error:
            self._lose(cause_of(error))

    def _hear(self, topic: str, value: object) -> None:
        for handler in self._handlers.get(topic, ()):
            try:
                handler(value)
            except Exception:
                log.exception("a signal could not be handled", topic=topic)

    async def _keep_renewing(self) -> None:
        while not self._lost.is_set():
            await asyncio.sleep(min(_HEARTBEAT_SECONDS, self._seconds / 4))
            asked_at = time.monotonic()
            try:
                if not await self.run(_RENEW, member=self.member, seconds=self._seconds):
                    raise self._lose("its lease ran out")
                self._sure_until = asked_at + self._seconds
                await self._count_members()
            except psycopg.Error as error:
                log.warning("the lease could not be renewed", reason=cause_of(error))
            else:
                self._hear(HEARTBEAT, None)

    async def _count_members(self) -> None:
        for process, _ in await self.run(_EVICT):
            log.warning("a process is gone, and its work is free to claim", process=process)
        members = await self.run(_MEMBERS)
        self.others = sorted(member for member, _ in members if member != self.member)
        self.leader = next((member for member, leads in reversed(members) if leads), None)

    async def _watch_the_time(self) -> None:
        """A server that is cut off never says that the lease has run out."""
        while self.holds_lease:  # noqa: ASYNC110
            await asyncio.sleep(self._sure_until - time.monotonic())
        self._lose("its lease ran out")

    def _lose(self, cause: str) -> LeaseLost:
        self._cause = self._cause or cause
        self._lost.set()
        return LeaseLost(self._cause)

    def _start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task
