"""Lets workers have market data fetched by the leader, so that NEPSE sees one client."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any, TypeAlias

from market.feeds.attachments import TooLarge
from market.feeds.protocol import FeedError
from messaging.cancellation import cancel_and_wait
from store.cluster import Cluster
from store.faults import log_failure

Answering: TypeAlias = Callable[[str, str], Awaitable[Any]]
"""Given the kind of a request and its subject, it returns JSON."""

_REQUEST, _ANSWER = "market request", "market answer"
_LONGEST_SECONDS = 60


class Leader:
    """The leader, as a worker asks it."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._numbers = count()
        self._asked: dict[int, asyncio.Future[dict[str, Any]]] = {}
        cluster.subscribe(_ANSWER, self._hear)

    async def ask(self, kind: str, subject: str = "") -> Any:
        """Raises what the feed would, or FeedError if no leader answers."""
        cluster, number = self._cluster, next(self._numbers)
        leader, loop = cluster.leader, asyncio.get_running_loop()
        answered = self._asked[number] = loop.create_future()
        try:
            if leader:
                cluster.publish(_REQUEST, [cluster.member, number, kind, subject], to=leader)
            for _ in range(_LONGEST_SECONDS):
                if leader and leader == cluster.leader and not answered.done():
                    await asyncio.wait([answered], timeout=1)
        finally:
            del self._asked[number]
        answer = answered.result() if answered.done() else {"error": "no leader answered"}
        if "too_large" in answer:
            raise TooLarge
        if "error" in answer:
            raise FeedError(answer["error"])
        return answer["value"]

    def _hear(self, answer: dict[str, Any]) -> None:
        if asked := self._asked.get(answer["number"]):
            asked.set_result(answer)


class WorkerRequests:
    """What workers ask of the leader.

    Make it before the leader joins. Workers ask as soon as they see it, and they ask only once.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._waiting: asyncio.Queue[list[Any]] = asyncio.Queue()
        cluster.subscribe(_REQUEST, self._waiting.put_nowait)

    async def answer_all(self, answering: Answering) -> None:
        """Runs until it is cancelled. A slow request holds up no other."""
        tasks: set[asyncio.Task[None]] = set()
        try:
            while True:
                request = await self._waiting.get()
                tasks.add(task := asyncio.create_task(self._answer(answering, *request)))
                task.add_done_callback(tasks.discard)
        finally:
            await cancel_and_wait(tasks)

    async def _answer(
        self, answering: Answering, member: int, number: int, kind: str, subject: str
    ) -> None:
        try:
            outcome = {"value": await answering(kind, subject)}
        except TooLarge:
            outcome = {"too_large": True}
        except FeedError as error:
            outcome = {"error": str(error)}
        except Exception as error:
            log_failure("a worker's request for market data failed", error, what=kind)
            outcome = {"error": "the leader could not fetch it"}
        self._cluster.publish(_ANSWER, outcome | {"number": number}, to=member)
