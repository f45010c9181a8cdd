"""The order in which one process's writes get a connection."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from store.scopes import Scope

_KEPT_FOR_URGENT = 2


class WriteQueue:
    """Lets several writes run at once, but only one of each scope.

    The database's own locks are what keep writes apart. Waiting here first means that the writes
    of one busy scope cannot use up the connections.
    """

    def __init__(self, connections: int) -> None:
        self._connections = asyncio.Semaphore(connections)
        self._ordinary = asyncio.Semaphore(connections - _KEPT_FOR_URGENT)
        self._by_scope: WeakValueDictionary[Scope | None, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def place(self, scopes: Sequence[Scope], *, urgent: bool) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for scope in sorted(set(scopes)) or (None,):
                await stack.enter_async_context(self._by_scope.setdefault(scope, asyncio.Lock()))
            if not urgent:
                await stack.enter_async_context(self._ordinary)
            async with self._connections:
                yield
