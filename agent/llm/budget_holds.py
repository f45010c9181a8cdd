"""What this process knows about a budget that its row in the database does not say.

The row says how much is held, but not by which process, nor what its finished requests have yet
to give back. So this process uses its own refunds at once, and waits for those of the others.
"""

import asyncio
from datetime import date
from weakref import WeakValueDictionary

from store.database import Database


class Holds:
    """The microdollars that this process has reserved in one daily budget."""

    def __init__(self, subject: str) -> None:
        self.subject = subject
        self.held = 0
        """For requests under way. None of those waits for money, so it always comes free."""
        self.refundable = 0
        """Counted beyond the real cost of finished requests, and so free to use at once."""
        self.unsettled = 0
        """This process's part of the row's `held`."""
        self.released = asyncio.Event()
        self.queue = asyncio.Lock()
        """Those who wait, in order. Only the first looks at the row when a hold is released."""

    def hold(self, amount: int, *, refunded: int) -> None:
        self.held += amount
        self.refundable -= refunded

    def release(self, amount: int, *, refundable: int) -> None:
        self.held -= amount
        self.refundable += refundable
        self.released.set()


_IN_USE: WeakValueDictionary[tuple[Database, date, str], Holds] = WeakValueDictionary()


def holds_on(database: Database, day: date, subject: str) -> Holds:
    """The same object for every turn, for as long as any of them keeps it."""
    return _IN_USE.setdefault((database, day, subject), Holds(subject))
