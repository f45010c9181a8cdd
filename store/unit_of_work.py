"""A turn's changes to the database, which commit together or not at all."""

from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Self, TypeAlias

from store.database import Database, Transaction
from store.scopes import Scope, lock

Step: TypeAlias = Callable[[Transaction], Awaitable[object]]


class UnitOfWork:
    """Collects steps while a turn waits on the network, and runs them in one transaction."""

    def __init__(
        self, database: Database, stack: AsyncExitStack, *scopes: Scope, urgent: bool
    ) -> None:
        self._database = database
        self._stack = stack
        self._scopes = scopes
        self._urgent = urgent
        self._steps: deque[Step] = deque()
        self._last_steps: list[Step] = []
        self._tx: Transaction | None = None

    @classmethod
    @asynccontextmanager
    async def on(
        cls, database: Database, *scopes: Scope, urgent: bool = False
    ) -> AsyncIterator[Self]:
        """Commits when the block ends, unless it raises. The scopes are as for `Database.write`."""
        async with AsyncExitStack() as stack:
            work = cls(database, stack, *scopes, urgent=urgent)
            yield work
            tx = await work.begin()
            for step in work._last_steps:
                await step(tx)

    @property
    def transaction(self) -> Transaction | None:
        """The one that is open, if any."""
        return self._tx

    def defer(self, step: Step) -> None:
        self._steps.append(step)

    def defer_to_commit(self, step: Step) -> None:
        """For a change to what all users share, which then stays locked only for the commit."""
        self._last_steps.append(step)

    async def include(self, *scopes: Scope) -> None:
        """Locks these too. Call it before `begin` if you can: afterwards it may raise LockBusy."""
        if self._tx is not None:
            await lock(self._tx, *scopes)
        elif self._scopes:  # work without scopes locks everything already
            self._scopes += scopes

    async def begin(self) -> Transaction:
        """Opens the transaction now and runs the steps so far, for a reply that needs a result.

        It stays open until the work ends, so nothing after this may wait on the network.
        """
        if self._tx is None:
            writing = self._database.write(*self._scopes, urgent=self._urgent)
            self._tx = await self._stack.enter_async_context(writing)
        while self._steps:
            await self._steps.popleft()(self._tx)
        return self._tx

    async def begin_if(self, holds: Callable[[Transaction], Awaitable[bool]]) -> Transaction | None:
        """As `begin`, if the condition holds under the write lock. If not, the lock is let go."""
        if self._tx is None:
            async with AsyncExitStack() as attempt:
                writing = self._database.write(*self._scopes, urgent=self._urgent)
                tx = await attempt.enter_async_context(writing)
                if not await holds(tx):
                    return None
                self._tx = tx
                self._stack.push_async_exit(attempt.pop_all())
        elif not await holds(self._tx):
            return None
        return await self.begin()
