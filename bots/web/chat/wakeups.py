"""The open streams of this process, and what they show that is never stored.

Losing any of it is harmless: a stream that is woken reads its messages from the store.
"""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from messaging.replies import DraftPost

STREAMS_PER_USER = 8
DRAFT_SECONDS = 30
"""A draft fades unless it is renewed, in case its turn ends with no reply."""
_MOST_TOASTS = 20

Ending: TypeAlias = Literal["signed_out", "deleted", "replaced", "reset", "closed"]
"""`closed` is not told to the browser, which then reconnects."""


class Progress(NamedTuple):
    """What a chat shows of the turns that are under way."""

    typing: bool
    draft: DraftPost | None


@dataclass(slots=True, eq=False)
class Listener:
    """One open stream, and what it has yet to send."""

    user: str
    sign_in: str
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    must_read: bool = True
    toasts: list[tuple[str, str]] = field(default_factory=list)
    """Each tap's key, and its answer."""
    ending: Ending | None = None

    def end(self, ending: Ending) -> None:
        self.ending = self.ending or ending
        self.woken.set()


class Wakeups:
    """Tells each user's open streams that there is something to send. It never waits for one."""

    def __init__(self) -> None:
        self._listeners: dict[str, list[Listener]] = {}
        self._typing: Counter[str] = Counter()
        self._drafts: dict[str, tuple[DraftPost, asyncio.TimerHandle]] = {}

    def everyone(self) -> list[Listener]:
        return [listener for theirs in self._listeners.values() for listener in theirs]

    @contextmanager
    def listening(self, user: str, sign_in: str) -> Iterator[Listener]:
        """Past the limit the oldest stream ends, since its phone may have dropped it unnoticed."""
        listener, theirs = Listener(user, sign_in), self._listeners.setdefault(user, [])
        theirs.append(listener)
        for oldest in theirs[:-STREAMS_PER_USER]:
            oldest.end("replaced")
        try:
            yield listener
        finally:
            theirs.remove(listener)
            if not theirs:
                del self._listeners[user]

    def stored(self, user: str) -> None:
        """Call it after the commit that added or edited one of their messages."""
        for listener in self._wake(user):
            listener.must_read = True

    def toast(self, user: str, key: str, text: str) -> None:
        for listener in self._wake(user):
            listener.toasts = [*listener.toasts, (key, text)][-_MOST_TOASTS:]

    def deleted(self, user: str) -> None:
        """Ends their streams. The page itself says that their data is gone."""
        for listener in self._wake(user):
            listener.ending = "deleted"

    def progress(self, user: str) -> Progress:
        draft = self._drafts[user][0] if user in self._drafts else None
        return Progress(user in self._typing and draft is None, draft)

    @contextmanager
    def typing(self, user: str) -> Iterator[None]:
        self._typing[user] += 1
        self._wake(user)
        try:
            yield
        finally:
            self._typing[user] -= 1
            if not self._typing[user]:
                del self._typing[user]
            self._wake(user)

    def show_draft(self, user: str, draft: DraftPost) -> None:
        self._set_draft(user, draft)

    def clear_draft(self, user: str) -> None:
        self._set_draft(user, None)

    def _set_draft(self, user: str, draft: DraftPost | None) -> None:
        if shown := self._drafts.pop(user, None):
            shown[1].cancel()
        if draft:
            loop = asyncio.get_running_loop()
            self._drafts[user] = draft, loop.call_later(DRAFT_SECONDS, self._set_draft, user, None)
        self._wake(user)

    def _wake(self, user: str) -> list[Listener]:
        listeners = self._listeners.get(user, [])
        for listener in listeners:
            listener.woken.set()
        return listeners
