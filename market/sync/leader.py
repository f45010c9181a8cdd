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
                if answered.done() or not self._can_answer(leader):
                    break
                await asyncio.wait([answered], timeout=1)
        finally:
            del self._asked[number]
        answer = answered.result() if answered.done() else {"error": "no leader answered"}
        if "too_large" in answer:
            raise TooLarge
        if "error" in answer:
            raise FeedError(answer["error"])
        return answer["value"]

    def _can_answer(self, asked: int | None) -> bool:
        """Whether it still leads, and this worker would still hear it."""
        return asked is not None and asked == self._cluster.leader and self._cluster.holds_lease

    def _hear(self, answer: dict[str, Any]) -> None:
        if asked := self._asked.get(answer["number"]):
            asked.set_result(answer)


class WorkerRequests:
    """Answers what workers ask of the leader. A slow request holds up no other.

    Workers ask only once, and at any time that they see a leader. So make it before the leader
    joins, and close it after the leader has left.
    """

    def __init__(self, cluster: Cluster, answering: Answering) -> None:
        self._cluster = cluster
        self._answering = answering
        self._is_open = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        cluster.subscribe(_REQUEST, self._hear)

    def open(self) -> None:
        """Requests wait until then."""
        self._is_open.set()

    async def close(self) -> None:
        await cancel_and_wait(self._tasks)

    def _hear(self, request: list[Any]) -> None:
        self._tasks.add(task := asyncio.create_task(self._answer(*request)))
        task.add_done_callback(self._tasks.discard)

    async def _answer(self, member: int, number: int, kind: str, subject: str) -> None:
        await self._is_open.wait()
        try:
            outcome = {"value": await self._answering(kind, subject)}
        except TooLarge:
            outcome = {"too_large": True}
        except FeedError as error:
            outcome = {"error": str(error)}
        except Exception as error:
            log_failure("a worker's request for market data failed", error, what=kind)
            outcome = {"error": "the leader could not fetch it"}
        self._cluster.publish(_ANSWER, outcome | {"number": number}, to=member)
