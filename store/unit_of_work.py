"""A turn's changes to the database, which commit together or not at all."""

from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Self, TypeAlias

from store.database import Database, Transaction

Step: TypeAlias = Callable[[Transaction], Awaitable[object]]


class UnitOfWork:
    """Collects steps while a turn waits on the network, and runs them in one transaction."""

    def __init__(self, database: Database, stack: AsyncExitStack, *, urgent: bool) -> None:
        self._database = database
        self._stack = stack
        self._urgent = urgent
        self._steps: deque[Step] = deque()
        self._tx: Transaction | None = None

    @classmethod
    @asynccontextmanager
    async def on(cls, database: Database, *, urgent: bool = False) -> AsyncIterator[Self]:
        """Commits when the block ends, unless it raises."""
        async with AsyncExitStack() as stack:
            work = cls(database, stack, urgent=urgent)
            yield work
            await work.begin()

    @property
    def transaction(self) -> Transaction | None:
        """The one that is open, if any."""
        return self._tx

    def defer(self, step: Step) -> None:
        self._steps.append(step)

    async def begin(self) -> Transaction:
        """Opens the transaction now and runs the steps so far, for a reply that needs a result.

        It stays open until the work ends, so nothing after this may wait on the network.
        """
        if self._tx is None:
            writing = self._database.write(urgent=self._urgent)
            self._tx = await self._stack.enter_async_context(writing)
        while self._steps:
            await self._steps.popleft()(self._tx)
        return self._tx

    async def begin_if(self, holds: Callable[[Transaction], Awaitable[bool]]) -> Transaction | None:
        """As `begin`, if the condition holds under the write lock. If not, the lock is let go."""
        if self._tx is None:
            async with AsyncExitStack() as attempt:
                tx = await attempt.enter_async_context(self._database.write(urgent=self._urgent))
                if not await holds(tx):
                    return None
                self._tx = tx
                self._stack.push_async_exit(attempt.pop_all())
        elif not await holds(self._tx):
            return None
        return await self.begin()
