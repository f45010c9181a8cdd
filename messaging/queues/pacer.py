"""One platform's flood limits. Replies book their place; all else takes only what is left."""

import asyncio
import time
from collections import OrderedDict

from messaging.channel import Pace
from messaging.events import Address

UNPACED = Pace(direct_chat=0, shared_chat=0, overall=0)


class Pacer:
    """Spaces out one platform's messages, to stay within its rate limits."""

    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._next_place = self._next_redraw = self._drafts_held_until = 0.0
        self._resting: OrderedDict[str, float] = OrderedDict()

    async def book(self, address: Address) -> None:
        """Waits until a reply may go."""
        if (rest := self._rest_left(address)) > 0:
            await asyncio.sleep(rest)
        now = time.monotonic()
        place = max(now, self._next_place)
        self._next_place = place + self._pace.overall
        if place > now:
            await asyncio.sleep(place - now)
        self.rest(address)

    def until_spare(self, address: Address) -> float:
        """Seconds until there may be a place that no reply has booked."""
        return max(self._rest_left(address), self._next_place - time.monotonic(), 0)

    def take_spare(self, address: Address) -> bool:
        if self.until_spare(address):
            return False
        self._next_place = time.monotonic() + self._pace.overall
        self.rest(address)
        return True

    async def take_for_broadcast(self, address: Address) -> bool:
        return self.take_spare(address)

    def until_draft(self, address: Address, *, redraw: bool) -> float:
        soonest = max(self._drafts_held_until, self._next_redraw if redraw else 0)
        return max(self.until_spare(address), soonest - time.monotonic())

    def take_for_draft(self, address: Address, *, redraw: bool) -> None:
        """Call it when `until_draft` has come to zero."""
        self.take_spare(address)
        if redraw:
            self._next_redraw = time.monotonic() + self._pace.redraws

    async def try_for_draft(self, address: Address, *, redraw: bool) -> bool:
        """As `take_for_draft`. False if the place turns out to be another process's."""
        self.take_for_draft(address, redraw=redraw)
        return True

    async def sent(self, address: Address) -> None:
        """Call it when the platform has answered, whatever it said."""
        self.rest(address)

    def hold_drafts(self, seconds: float) -> None:
        """The platform has asked for a pause, so leave what it still allows to the answers."""
        self._drafts_held_until = max(self._drafts_held_until, time.monotonic() + seconds)

    def rest(self, address: Address) -> None:
        """Call it after sending too, since the platform counts from when a message arrives."""
        now = time.monotonic()
        while self._resting and next(iter(self._resting.values())) <= now:
            self._resting.popitem(last=False)
        if gap := self._pace.shared_chat if address.shared else self._pace.direct_chat:
            self._resting[address.chat] = now + gap
            self._resting.move_to_end(address.chat)

    def _rest_left(self, address: Address) -> float:
        return self._resting.get(address.chat, 0) - time.monotonic()
