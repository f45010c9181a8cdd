"""Shares a queue's lanes among processes: each claims a lane's oldest row, and only that one.

A row is claimed with its member's id, and is free again once that member's lease is gone. Nothing
behind it can be claimed until it is deleted, which keeps the lane's order.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from itertools import count
from typing import Generic

from messaging.queues.lanes import Key, Lanes
from store.cluster import HEARTBEAT, Cluster
from store.faults import log_failure

ROOM = 16
"""A process claims only while fewer of its lanes than this have just begun."""
BEGINNING_SECONDS = 0.25
"""A lane that takes longer is waiting for the model or a platform, and leaves room for another."""
MOST_LANES = 1000


@dataclass(frozen=True)
class SharedQueue(Generic[Key]):
    """A table whose rows are claimed. It has the columns `id`, `platform` and `claimed_by`."""

    table: str
    lane_columns: tuple[str, ...]
    is_waiting: str
    """SQL on the row `{row}`."""
    key_of: Callable[..., Key]
    """Makes a lane's key of the values in its columns."""
    takes_turns: bool
    """Whether new work is offered to each member in turn, and not first to the one that made it."""

    def claim_statement(self) -> str:
        table, lane = self.table, self.lane_columns
        same_lane = " AND ".join(f"other.{column} = head.{column}" for column in lane)
        # Different users' rows for one chat can commit out of order, so a later one may be claimed.
        # `free` compares the claim as it locks the row, in case another has claimed it meanwhile.
        return f"""
            WITH heads AS MATERIALIZED (
                SELECT id, claimed_by FROM {table} AS head
                WHERE {self.is_waiting.format(row="head")} AND platform = ANY(%(platforms)s)
                AND NOT EXISTS (SELECT FROM leases WHERE member = head.claimed_by)
                AND NOT EXISTS (
                    SELECT FROM {table} AS other
                    WHERE {same_lane} AND {self.is_waiting.format(row="other")}
                    AND (other.id < head.id OR other.claimed_by IN (SELECT member FROM leases))
                )
                ORDER BY id
            ), free AS MATERIALIZED (
                SELECT heads.* FROM heads CROSS JOIN LATERAL (
                    SELECT FROM {table} AS latest WHERE latest.id = heads.id
                    AND latest.claimed_by IS NOT DISTINCT FROM heads.claimed_by
                    FOR UPDATE SKIP LOCKED
                ) AS locked
                LIMIT %(room)s
            )
            UPDATE {table} SET claimed_by = %(member)s FROM free WHERE {table}.id = free.id
            RETURNING free.id, free.claimed_by IS NOT NULL, {", ".join(lane)}
        """


class ClaimedLanes(Lanes[Key]):
    """Lanes that run only the rows that this process has claimed. `step` must read no others."""

    def __init__(
        self,
        step: Callable[[Key], Awaitable[bool]],
        cluster: Cluster,
        queue: SharedQueue[Key],
        platforms: Collection[str],
        taken_over: Callable[[int], object] = lambda _: None,
        read_ahead: Callable[[list[int]], Awaitable[None]] | None = None,
    ) -> None:
        """`taken_over` is given the id of each row that another member had claimed and left.

        `read_ahead` is given the ids of several rows that were claimed at once, before any begins.
        """
        super().__init__(self._step_and_look_again)
        self._claimed_step = step
        self._cluster = cluster
        self._queue = queue
        self._statement = queue.claim_statement()
        self._platforms = list(platforms)
        self._taken_over = taken_over
        self._read_ahead = read_ahead
        self._looking = Lanes(self._claim)
        self._beginning: dict[Key, asyncio.TimerHandle] = {}
        self._was_full = False
        self._is_open = self._is_stopping = False
        self._offers, self._asks = count(), count()
        cluster.subscribe(queue.table, self._hear)
        cluster.subscribe(HEARTBEAT, self._hear)

    def __len__(self) -> int:
        return super().__len__() + len(self._looking)

    def open(self) -> None:
        self._is_open = True
        self._look()

    def wake(self, lane: Key) -> None:
        """Asks one member to look, since all but one would look in vain."""
        members = len(self._cluster.others) + 1
        if self._queue.takes_turns and next(self._offers) % members:
            self._ask_another()
        else:
            self._look()

    async def drain(self, seconds: float) -> None:
        """Finishes what it has claimed. Only the last member goes on to claim what is behind."""
        loop, self._is_stopping = asyncio.get_running_loop(), True
        deadline = loop.time() + seconds
        try:
            while len(self) and (left := deadline - loop.time()) > 0:
                await self._looking.drain(left)
                await super().drain(max(0, deadline - loop.time()))
        finally:
            if len(self):
                self._is_open = False
                await self._looking.drain(0)
                await super().drain(0)

    def _hear(self, _: object) -> None:
        if not self._is_stopping:
            self._look()

    def _look(self) -> None:
        if self._is_stopping and self._cluster.others:
            self._ask_another()
        elif self._is_open and self._cluster.holds_lease:
            self._looking.wake(None)

    def _ask_another(self) -> None:
        """If that one is frozen or full, the next to poll finds the row."""
        if others := self._cluster.others:
            self._cluster.publish(self._queue.table, to=others[next(self._asks) % len(others)])

    async def _claim(self, _: None) -> bool:
        room = min(ROOM - len(self._beginning), MOST_LANES - super().__len__())
        if room <= 0:
            self._was_full = True
            return False
        member, loop = self._cluster.member, asyncio.get_running_loop()
        rows = await self._cluster.run(
            self._statement, member=member, platforms=self._platforms, room=room
        )
        claimed = [(n, taken, self._queue.key_of(*columns)) for n, taken, *columns in sorted(rows)]
        # A lane that is running may find its new row by itself, and finish it meanwhile.
        await self._read_together([number for number, _, lane in claimed if lane not in self])
        for number, was_claimed, lane in claimed:
            if was_claimed:
                self._taken_over(number)
            if lane not in self._beginning:
                self._beginning[lane] = loop.call_later(BEGINNING_SECONDS, self.make_room, lane)
            super().wake(lane)
        self._was_full = len(rows) == room
        if self._was_full:
            self._ask_another()
        return False

    async def _read_together(self, ids: list[int]) -> None:
        if self._read_ahead and len(ids) > 1:
            try:
                await self._read_ahead(ids)
            except Exception as error:  # each lane must still begin, and will read its own
                log_failure("claimed rows could not be read", error)

    def make_room(self, lane: Key) -> None:
        if timer := self._beginning.pop(lane, None):
            timer.cancel()
            if self._was_full:
                self._look()

    async def _step_and_look_again(self, lane: Key) -> bool:
        more = await self._claimed_step(lane)
        self.make_room(lane)
        self._look()  # the row behind it has come free
        return more
