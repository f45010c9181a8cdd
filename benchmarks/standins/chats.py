"""What the stand-ins for Telegram and Slack have in common."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count


@dataclass(frozen=True)
class Shown:
    """A message from the bot."""

    id: int
    text: str
    buttons: dict[str, str]
    """What each button sends back, by label."""
    file: bytes = b""


class Chats(ABC):
    """Users' private chats with the bot, on one platform."""

    def __init__(self) -> None:
        self.connected = asyncio.Event()
        """Set once the bot listens."""
        self._chats: dict[int, asyncio.Queue[Shown]] = {}
        self._edits: dict[int, asyncio.Future[Shown]] = {}
        self._files: dict[str, bytes] = {}
        self._ids = count(time.time_ns() // 1000)  # a store may remember an earlier run's

    @abstractmethod
    def say(self, user: int, text: str) -> None:
        """Text that begins with a slash is a command."""

    @abstractmethod
    def send_file(self, user: int, name: str, content: bytes) -> None: ...

    @abstractmethod
    def _press(self, user: int, card: Shown, label: str) -> None: ...

    async def tap(self, user: int, card: Shown, label: str) -> Shown:
        """Returns the card once the bot has edited it."""
        self._edits[card.id] = edited = asyncio.get_running_loop().create_future()
        self._press(user, card, label)
        return await edited

    @contextmanager
    def watching(self, user: int) -> Iterator[asyncio.Queue[Shown]]:
        """What is sent to a chat that nobody watches is dropped."""
        self._chats[user] = asyncio.Queue()
        try:
            yield self._chats[user]
        finally:
            del self._chats[user]

    def _keep(self, content: bytes) -> str:
        """Returns the id by which the file can be fetched."""
        self._files[file_id := f"F{next(self._ids)}"] = content
        return file_id

    def _sent(self, user: int, shown: Shown) -> None:
        if user in self._chats:
            self._chats[user].put_nowait(shown)

    def _edited(self, shown: Shown) -> None:
        edited = self._edits.pop(shown.id, None)
        if edited and not edited.cancelled():
            edited.set_result(shown)
