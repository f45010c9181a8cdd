"""The lock that allows only one running bot. Two would both answer every message."""

import asyncio
from typing import NoReturn

from config.problems import OperatorError


class InUse(OperatorError):
    """Another process holds the run lock."""

    def __init__(self, database: str) -> None:
        super().__init__(f"A `nepse-mitra run` is already using {database}. Stop it first.")


class LockLost(OperatorError):
    """This process has lost the run lock, and must stop."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"Stopped, because the connection that holds the run lock ended: {cause}")


class RunLock:
    """A lock to wait for and then hold. Once lost, it is never regained."""

    def __init__(self) -> None:
        self._taken = asyncio.Event()
        self._lost = asyncio.Event()
        self._cause = ""

    @property
    def held(self) -> bool:
        return self._taken.is_set() and not self._lost.is_set()

    @property
    def was_taken(self) -> bool:
        """Even if it has been lost since."""
        return self._taken.is_set()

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
