"""Runs each accepted event's turn: in order within a conversation, and concurrently across."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Coroutine, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from functools import partial
from typing import Any

import structlog

from agent import metrics
from agent.intake.arrival_limits import no_room
from agent.intake.arrivals import Arrival, Arrivals, Stored
from agent.intake.heavy_turns import is_heavy, place_in_queue
from agent.intake.stops import SharedStops, Stops
from agent.routing.callers import identify
from agent.routing.router import Router
from agent.turns import new_turn
from messaging import platforms
from messaging.cancellation import cancel
from messaging.channel import Channel, ChatAdmins, KeepsMessages, TryLater
from messaging.drafts import Draft
from messaging.events import Event, Message, Tap
from messaging.queues import inbox, outbox, packed_files
from messaging.queues.claims import ClaimedLanes
from messaging.queues.dispatcher import Dispatcher
from messaging.queues.inbox import Waiting, Withdrawn
from messaging.queues.lanes import Lanes
from messaging.replies import plain
from messaging.turn import Turn
from store import scopes
from store.cluster import Cluster
from store.database import Transaction
from store.unit_of_work import UnitOfWork
from tools.context import Role, Services
from users import people

log = structlog.get_logger()

MAX_FAILURES = 5
MAX_ATTEMPTS = 20
"""Far more than MAX_FAILURES, since most crashes are no fault of the event that they interrupt."""
MAX_ARRIVING = 1000
"""Events that wait in memory for their turn to be stored."""
_SUSPECT_AFTER = 10
_QUARANTINE_SECONDS = 20
_UNQUEUED_SECONDS = 5
_ERASED = "erased"


class Worker:
    """Stores each event in the inbox, and runs its turn."""

    def __init__(
        self,
        router: Router,
        channels: Mapping[str, Channel],
        dispatcher: Dispatcher,
        services: Services,
        cluster: Cluster | None = None,
    ) -> None:
        self._router = router
        self._channels = channels
        self._keepers = {
            name: channel
            for name, channel in channels.items()
            if isinstance(channel, KeepsMessages)
        }
        self._dispatcher = dispatcher
        self._services = services
        self._database = services.database
        self._arriving = 0
        self._cluster = cluster
        self._lanes = Lanes(self._take_next)
        self._stops = Stops(services)
        if cluster:
            self._lanes = ClaimedLanes(
                self._take_next, cluster, inbox.SHARED, channels, self._inherit, self._read_ahead
            )
            self._stops = SharedStops(services, cluster)
            cluster.subscribe(_ERASED, self._end_turns_of)
        self._arrivals = Arrivals(services, cluster, self._stops, self._keepers, self._wake)
        self._in_hand: dict[str, Waiting | None] = {}
        """The row that an idle lane was just given, which it then need not read."""
        self._running: dict[asyncio.Task[Turn], str] = {}
        self._unqueued: set[asyncio.Task[None]] = set()
        self._quarantine = asyncio.Lock()
        self._inherited = 0
        """The newest inbox id that another process may have begun."""

    async def accept(self, arrivals: Sequence[Arrival]) -> None:
        """Stores all the events or none. Raises TryLater if the platform must send them again."""
        if self._arriving >= MAX_ARRIVING:
            raise no_room()
        if not arrivals:
            return
        self._arriving += len(arrivals)
        try:
            await self._arrivals.store(arrivals)
        finally:
            self._arriving -= len(arrivals)

    def _wake(self, stored: Stored) -> None:
        lane, waiting, stops = stored
        if waiting and stops:
            self._stops.request(stops, asked_by=waiting.id)
        if not self._cluster:  # where it must be claimed first
            self._in_hand[lane] = None if lane in self._lanes else waiting
        self._lanes.wake(lane)

    async def _read_ahead(self, inbox_ids: Sequence[int]) -> None:
        if self._cluster:
            rows = await inbox.claimed(self._database, inbox_ids, self._cluster.member)
            self._in_hand.update(rows)

    def _inherit(self, inbox_id: int) -> None:
        self._inherited = max(self._inherited, inbox_id)

    async def resume(self) -> None:
        self._inherit(await inbox.newest_id(self._database))
        await self._stops.resume()
        self._lanes.open()
        for lane in await inbox.lanes(self._database, self._channels):
            self._lanes.wake(lane)

    async def drain(self, seconds: float) -> None:
        await self._lanes.drain(seconds)
        await asyncio.gather(*self._unqueued)

    async def _next_in(self, lane: str) -> Waiting | None:
        member = self._cluster.member if self._cluster else None
        waiting = self._in_hand.pop(lane, None)
        waiting = waiting or await inbox.oldest(self._database, lane, member)
        if waiting and is_heavy(waiting.event):  # it has a queue of its own to wait in
            self._lanes.make_room(lane)
        return waiting

    async def _take_next(self, lane: str) -> bool:
        waiting = await self._next_in(lane)
        if waiting is None:
            return False
        hopeless = waiting.failures >= MAX_FAILURES or waiting.attempts >= MAX_ATTEMPTS
        attempt = self._set_aside if hopeless else self._attempt
        conversation, clock = waiting.event.conversation, self._services.clock
        channel = self._channels[conversation.address.platform]
        draft = Draft(waiting.id, conversation, channel, self._dispatcher, self._database, clock)
        if self._may_have_begun(waiting):
            await draft.recall()
        try:
            async with self._alone() if waiting.attempts >= _SUSPECT_AFTER else nullcontext():
                turn = await self._unless_ended(attempt(waiting, draft), conversation.user)
        except TryLater as delay:
            log.warning("a turn must wait for its platform", reason=str(delay))
            await asyncio.sleep(delay.seconds or 1)
            return True
        except Exception:
            async with self._database.write(scopes.of_user(conversation.user)) as tx:
                await inbox.count_failure(tx, waiting)
            raise
        self._stops.forget(waiting.id)
        if self._keeper_of_files(waiting.event):  # the database's log still has copies of them
            await self._database.scrub()
        self._dispatcher.wake(turn.replies if turn else ())
        if draft.is_left:
            self._send_unqueued(draft.withdraw())
        if turn is None:
            return True
        seconds = (clock() - waiting.received_at).total_seconds()
        metrics.count_turn(channel.platform, turn.kind, seconds)
        if isinstance(waiting.event, Tap):
            self._send_unqueued(channel.answer_tap(waiting.event, turn.notice))
        if turn.erased:
            self._end_turns_of(turn.user)
            await self._database.scrub()
            self._end_turns_of(turn.user)  # one may have read its row just before the deletion
        return not waiting.is_last

    def _may_have_begun(self, waiting: Waiting) -> bool:
        return waiting.id <= self._inherited or waiting.failures > 0

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """Runs the events that were often interrupted by a crash one at a time.

        One of them may be the cause, and its crashes must not count against the others.
        """
        async with AsyncExitStack() as stack:
            with suppress(TimeoutError):
                async with asyncio.timeout(_QUARANTINE_SECONDS):
                    await stack.enter_async_context(self._quarantine)
            yield

    async def _attempt(self, waiting: Waiting, draft: Draft) -> Turn:
        event, scope = waiting.event, scopes.of_user(waiting.event.conversation.user)
        channel = self._channels[event.conversation.address.platform]
        async with (
            place_in_queue(event),
            UnitOfWork.on(self._database, scope, urgent=isinstance(event, Tap)) as work,
        ):
            work.defer(partial(inbox.finish, waiting=waiting))
            self._discard_files_with(work, event)
            caller = await identify(self._services, event, work, self._vouches_for)
            if self._may_have_begun(waiting):
                async with self._database.write(scope) as tx:
                    await inbox.count_attempt(tx, waiting)
            caller.turn.draft, caller.turn.stop_signal = draft, self._stops.signal_of(waiting)
            if isinstance(channel, ChatAdmins):
                caller.is_chat_admin = partial(channel.is_chat_admin, event.conversation)
            unasked = caller.role is Role.OUTSIDER or getattr(event, "overheard", False)
            async with nullcontext() if unasked else draft.typing():
                await self._router.handle(caller, event, channel.download)
            await self._queue_replies(caller.turn, draft)
            await self._tell_the_others(await work.begin(), waiting, caller.turn)
        return caller.turn

    async def _tell_the_others(self, tx: Transaction, waiting: Waiting, turn: Turn) -> None:
        if turn.stop_signal.interrupted:
            await self._stops.store_interruption(tx, waiting)
        if turn.erased and self._cluster:
            await self._cluster.publish_on_commit(tx, _ERASED, turn.user)

    async def _set_aside(self, waiting: Waiting, draft: Draft) -> Turn:
        log.error("a message keeps failing and is set aside", inbox_id=waiting.id)
        conversation = waiting.event.conversation
        person = await people.find(self._database, conversation.user)
        language = person.pinned_language or person.language
        async with UnitOfWork.on(self._database, scopes.of_user(conversation.user)) as work:
            turn = new_turn(self._services.settings, conversation, work, language)
            turn.say(plain(turn.words("errors.set_aside")))
            work.defer(partial(inbox.set_aside, waiting=waiting))
            self._discard_files_with(work, waiting.event)
            await self._queue_replies(turn, draft)
        return turn

    async def _vouches_for(self, user: str) -> bool:
        """Asks the platform that gave the user's id, wherever they are writing from."""
        channel = self._channels.get(platforms.of_user(user).name)
        return channel is not None and await channel.vouches_for(user)

    def _keeper_of_files(self, event: Event) -> KeepsMessages | None:
        has_files = isinstance(event, Message) and event.attachments
        return self._keepers.get(event.conversation.address.platform) if has_files else None

    def _discard_files_with(self, work: UnitOfWork, event: Event) -> None:
        if (keeper := self._keeper_of_files(event)) and isinstance(event, Message):
            work.defer(partial(keeper.discard_files, message=event))

    async def _queue_replies(self, turn: Turn, draft: Draft) -> None:
        packed = await packed_files.pack(turn.replies)
        tx = await turn.work.begin()
        await draft.hand_over(tx, turn.replies)
        await outbox.put(tx, turn.replies, self._services.clock(), packed)

    async def _unless_ended(self, attempt: Coroutine[Any, Any, Turn], user: str) -> Turn | None:
        """None if the user's data was deleted while it ran."""
        task = asyncio.create_task(attempt)
        self._running[task] = user
        try:
            return await task
        except Withdrawn:
            return None
        except asyncio.CancelledError:
            if task in self._running:  # it is the lane that is being stopped, not just this turn
                raise
            return None
        finally:
            self._running.pop(task, None)

    def _end_turns_of(self, user: str) -> None:
        for task in [task for task, owner in self._running.items() if owner == user]:
            del self._running[task]
            cancel(task)

    def _send_unqueued(self, request: Awaitable[None]) -> None:
        """Sends what skips the outbox, such as a tap's notice. Losing one is harmless."""

        async def send() -> None:
            with suppress(Exception):
                async with asyncio.timeout(_UNQUEUED_SECONDS):
                    await request

        task = asyncio.create_task(send())
        self._unqueued.add(task)
        task.add_done_callback(self._unqueued.discard)
