"""One platform's flood limits, kept by all the processes of a cluster together."""

import asyncio
import time
from contextlib import suppress

from messaging.cancellation import is_cancelled
from messaging.channel import Pace
from messaging.events import Address
from messaging.queues.pacer import Pacer
from store.cluster import NOW, Cluster, LeaseLost
from store.database import Database

_HOLD_DRAFTS = "hold drafts"
_REPLY_POLL_SECONDS = 0.25

# Begins all the gaps if none of them is running. Otherwise it gives the seconds that are left.
_BEGIN_IF_FREE = f"""
    WITH running AS (
        SELECT coalesce(max(ends_at) - {NOW}, 0) AS seconds
        FROM send_gaps WHERE key = ANY(%(keys)s)
    ), begun AS (
        INSERT INTO send_gaps
        SELECT key, {NOW} + gap FROM unnest(%(keys)s::text[], %(gaps)s::float8[]) AS new (key, gap)
        WHERE (SELECT seconds FROM running) <= 0 ORDER BY key
        ON CONFLICT (key) DO UPDATE SET ends_at = excluded.ends_at
        WHERE send_gaps.ends_at <= {NOW} RETURNING key
    )
    SELECT (SELECT count(*) FROM begun), seconds FROM running
"""
_BOOK = f"""
    INSERT INTO send_gaps VALUES (%(key)s, {NOW} + %(gap)s)
    ON CONFLICT (key) DO UPDATE
    SET ends_at = greatest(send_gaps.ends_at + %(gap)s, excluded.ends_at)
    RETURNING ends_at - %(gap)s - {NOW}
"""
_BEGIN_AGAIN = f"""
    INSERT INTO send_gaps VALUES (%(key)s, {NOW} + %(gap)s)
    ON CONFLICT (key) DO UPDATE SET ends_at = excluded.ends_at
"""
_REPLY_WAITING = """
    SELECT FROM outbox WHERE platform = %(platform)s AND chat = %(chat)s AND due_at IS NULL LIMIT 1
"""
_FORGET = f"""
    DELETE FROM send_gaps WHERE key IN (
        SELECT key FROM send_gaps WHERE ends_at < {NOW} FOR UPDATE SKIP LOCKED
    )
"""


async def forget_old_gaps(cluster: Cluster) -> None:
    await cluster.run(_FORGET)


class SharedPacer(Pacer):
    """Takes each place in the database. What it inherits only saves it from asking in vain.

    It gives no place to a process whose lease has run out, since its messages are now another's.
    """

    def __init__(self, pace: Pace, platform: str, cluster: Cluster, database: Database) -> None:
        super().__init__(pace)
        self._platform = platform
        self._cluster = cluster
        self._database = database
        cluster.subscribe(f"{_HOLD_DRAFTS} {platform}", super().hold_drafts)

    async def book(self, address: Address) -> None:
        while (wait := await self._begin_if_free(self._chats_gap(address))) is not None:  # noqa: ASYNC110
            await asyncio.sleep(wait)
        if gap := self._pace.overall:
            [(wait,)] = await self._cluster.run(_BOOK, key=self._platform, gap=gap)
            self._next_place = max(self._next_place, time.monotonic() + wait + gap)
            await asyncio.sleep(wait)
        self._require_lease()
        self.rest(address)

    async def take_for_broadcast(self, address: Address) -> bool:
        if self.until_spare(address) or await self._waits_for_a_reply(address):
            return False
        return await self._take(address, {})

    async def try_for_draft(self, address: Address, *, redraw: bool) -> bool:
        if not redraw and await self._waits_for_a_reply(address):
            return False
        gap = self._pace.redraws if redraw else 0
        if is_taken := await self._take(address, {f"{self._platform} redraws": gap}):
            self.take_for_draft(address, redraw=redraw)
        return is_taken

    def hold_drafts(self, seconds: float) -> None:
        super().hold_drafts(seconds)
        self._cluster.publish(f"{_HOLD_DRAFTS} {self._platform}", seconds)

    async def sent(self, address: Address) -> None:
        """It never fails, since the message would then be sent again."""
        self.rest(address)
        for key, gap in self._chats_gap(address).items():
            if gap and not is_cancelled():
                with suppress(Exception):
                    await self._cluster.run(_BEGIN_AGAIN, key=key, gap=gap)

    async def _waits_for_a_reply(self, address: Address) -> bool:
        """If the chat has one on its way, from whichever process, this lets a moment pass."""
        if await self._cluster.run(_REPLY_WAITING, platform=self._platform, chat=address.chat):
            await asyncio.sleep(_REPLY_POLL_SECONDS)
            return True
        return False

    async def _take(self, address: Address, further: dict[str, float]) -> bool:
        """If there is no place, this waits until there may be one."""
        gaps = {self._platform: self._pace.overall} | self._chats_gap(address) | further
        if (wait := await self._begin_if_free(gaps)) is not None:
            await asyncio.sleep(wait)
            return False
        self._require_lease()
        self.take_spare(address)
        return True

    async def _begin_if_free(self, gaps: dict[str, float]) -> float | None:
        """None if they were begun, and otherwise the seconds to wait."""
        if not (gaps := {key: float(gap) for key, gap in gaps.items() if gap}):
            return None
        [(begun, left)] = await self._cluster.run(
            _BEGIN_IF_FREE, keys=list(gaps), gaps=list(gaps.values())
        )
        return None if begun == len(gaps) else max(0, left)

    def _chats_gap(self, address: Address) -> dict[str, float]:
        gap = self._pace.shared_chat if address.shared else self._pace.direct_chat
        return {self._database.pseudonym("chat", self._platform, address.chat): gap} if gap else {}

    def _require_lease(self) -> None:
        if not self._cluster.holds_lease:
            raise LeaseLost("its lease ran out before a message was sent")
