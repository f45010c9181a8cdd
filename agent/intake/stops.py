"""Carries a /stop to the turns that it is for, and tells it whether any of them replied."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select, update

from agent.commands.general import asks_to_stop
from agent.intake.arrival_limits import turns_to_stop
from messaging.queues import inbox
from messaging.queues.inbox import Waiting
from messaging.stop_signal import StopSignal
from store import tables
from store.cluster import Cluster
from store.database import Transaction
from tools.context import Services

_TOPIC = "stop"
_REQUESTED = "requested"
"""In the row of a turn that is to stop."""
_ASKING, _ANSWERED = "asking", "answered"
"""In the row of a /stop that had turns to stop, before and after one of them has replied."""
_BEGINS_WITHIN_SECONDS = 60
"""From a turn's reading of its row to its taking of its signal."""


class Stops:
    """For a process that runs every turn itself, and so keeps all of this in memory."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self.signals: defaultdict[int, StopSignal] = defaultdict(StopSignal)
        """By inbox id."""

    async def any_goes_on(self, tx: Transaction, inbox_ids: Sequence[int]) -> bool:
        """Whether one of these turns has not yet been asked to stop."""
        return any(not self.signals[number].requested for number in inbox_ids)

    async def store(self, tx: Transaction, inbox_ids: Sequence[int], *, asked_by: int) -> None:
        """Call it in the transaction that stores the /stop, and `request` after its commit."""

    def request(self, inbox_ids: Sequence[int], *, asked_by: int) -> None:
        targets = [self.signals[number] for number in inbox_ids]
        self.signals[asked_by].targets = targets
        for target in targets:
            target.request()

    def signal_of(self, waiting: Waiting) -> StopSignal:
        return self.signals[waiting.id]

    async def store_interruption(self, tx: Transaction, waiting: Waiting) -> None:
        """Call it in the transaction of a turn that was cut short, and says so."""

    def forget(self, inbox_id: int) -> None:
        self.signals.pop(inbox_id, None)

    async def resume(self) -> None:
        database = self._services.database
        for number, event in (await inbox.unanswered(database)).items():
            if asks_to_stop(event):  # the process that acted on it has ended
                async with database.read() as connection:
                    stops = await turns_to_stop(connection, event, self._services)
                self.request([earlier for earlier in stops if earlier < number], asked_by=number)


class SharedStops(Stops):
    """Keeps it in the inbox, and signals whichever member is running the turn."""

    def __init__(self, services: Services, cluster: Cluster) -> None:
        super().__init__(services)
        self._cluster = cluster
        self._running: set[int] = set()
        cluster.subscribe(_TOPIC, self._hear)

    async def any_goes_on(self, tx: Transaction, inbox_ids: Sequence[int]) -> bool:
        row = tables.inbox.c
        going_on = select(row.id).where(row.id.in_(inbox_ids), row.stop.is_(None))
        return await tx.scalar(going_on.limit(1)) is not None

    async def store(self, tx: Transaction, inbox_ids: Sequence[int], *, asked_by: int) -> None:
        await _mark(tx, inbox_ids, _REQUESTED)
        await _mark(tx, [asked_by], _ASKING)
        await self._cluster.publish_on_commit(tx, _TOPIC, list(inbox_ids))

    def request(self, inbox_ids: Sequence[int], *, asked_by: int) -> None:
        self._hear(inbox_ids)

    def _hear(self, inbox_ids: Sequence[int]) -> None:
        """Each is kept for a while, for a turn here that read its row just before it was marked."""
        loop = asyncio.get_running_loop()
        for number in inbox_ids:
            self.signals[number].request()
            loop.call_later(_BEGINS_WITHIN_SECONDS, self._forget_unless_running, number)

    def _forget_unless_running(self, inbox_id: int) -> None:
        if inbox_id not in self._running:
            self.forget(inbox_id)

    def signal_of(self, waiting: Waiting) -> StopSignal:
        self._running.add(waiting.id)
        signal = self.signals[waiting.id]
        if waiting.stop == _REQUESTED:
            signal.request()
        elif waiting.stop:
            signal.targets = [target := StopSignal()]  # stands for them all
            target.interrupted = waiting.stop == _ANSWERED
        return signal

    async def store_interruption(self, tx: Transaction, waiting: Waiting) -> None:
        row, theirs = tables.inbox.c, await inbox.messages_from(tx, waiting.event.conversation)
        later = row.id.in_(theirs) & (row.id > waiting.id) & (row.stop == _ASKING)
        await tx.execute(update(tables.inbox).where(later).values(stop=_ANSWERED))

    def forget(self, inbox_id: int) -> None:
        super().forget(inbox_id)
        self._running.discard(inbox_id)

    async def resume(self) -> None:
        """The rows say all that there is to know."""


async def _mark(tx: Transaction, inbox_ids: Sequence[int], part: str) -> None:
    await tx.execute(update(tables.inbox).where(tables.inbox.c.id.in_(inbox_ids)).values(stop=part))
