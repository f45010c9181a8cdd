"""The right to be the one running bot. Two would each answer the inbox and deliver the outbox."""

import asyncio
from typing import NoReturn

from config.problems import OperatorError


class InUse(OperatorError):
    def __init__(self, database: str) -> None:
        super().__init__(f"A `nepse-mitra run` is already using {database}. Stop it first.")


class LockLost(OperatorError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"Stopped, because the connection that holds the run lock ended: {cause}")


class RunLock:
    """It is waited for, then held, and then perhaps lost, which is for good."""

    def __init__(self) -> None:
        self._taken = asyncio.Event()
        self._lost = asyncio.Event()
        self._cause = ""

    @property
    def held(self) -> bool:
        return self._taken.is_set() and not self._lost.is_set()

    def take(self) -> None:
        self._taken.set()

    def lose(self, cause: str) -> LockLost:
        self._cause = self._cause or cause
        self._lost.set()
        return LockLost(self._cause)

    async def until_taken(self) -> None:
        await self._taken.wait()

    async def raise_when_lost(self) -> NoReturn:
        await self._lost.wait()
        raise LockLost(self._cause)
