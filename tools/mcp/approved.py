"""Carries out an approved outside call at most once.

No transaction can hold both the claim and an effect on another machine. So the claim commits
first, and a card that is found claimed, with nobody at work on it, has an unknown outcome for good.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta

import structlog

from messaging.turn import Turn
from messaging.words import Words
from store.database import Transaction
from store.scopes import of_user
from tools.context import Services
from tools.results import OutsideCall, PublicRefusal
from tools.runtime import approvals
from tools.runtime.approvals import Approval, Status
from tools.runtime.outcome import Outcome

log = structlog.get_logger()

_SECONDS_TO_RECORD = 30
"""After the call's own time-out. Only then may another process give it up for lost."""
_ENDINGS: dict[str, Status] = {"ok": "done", "error": "failed", "unknown": "unknown"}


def unknown_outcome(words: Words) -> Outcome:
    return _in_doubt(Outcome.refused(PublicRefusal("outcome_unknown"), words), "unknown")


def _in_doubt(outcome: Outcome, status: str) -> Outcome:
    return replace(outcome, payload=outcome.payload | {"status": status, "may_have_acted": True})


class ApprovedCalls:
    """Sends approved calls to outside servers, each at most once."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._seconds = services.settings.limits.tool_seconds
        self._under_way: set[str] = set()

    def is_lost(self, approval: Approval) -> bool:
        """Whether it was begun, and this process is not waiting for its answer."""
        return approval.status == "begun" and approval.id not in self._under_way

    async def carry_out(
        self,
        turn: Turn,
        approval: Approval,
        call: OutsideCall,
        count: Callable[[Transaction], Awaitable[None]],
    ) -> Outcome | None:
        """None if the claim was lost. If `count` raises, the card stays pending."""
        now = self._services.clock()
        deadline = now + timedelta(seconds=self._seconds + _SECONDS_TO_RECORD)
        with ExitStack() as afterwards:
            async with self._services.database.write(of_user(turn.user)) as tx:
                if not await approvals.begin(tx, approval.id, turn.user, now, deadline):
                    return None
                await count(tx)
                self._under_way.add(approval.id)  # before anyone else can read the claim
                afterwards.callback(self._under_way.discard, approval.id)
            outcome = await self._send(call, turn.words)
            await approvals.end(await turn.work.begin(), approval.id, _ENDINGS[outcome.status])
            return outcome

    async def _send(self, call: OutsideCall, words: Words) -> Outcome:
        try:
            async with asyncio.timeout(self._seconds):
                outcome = Outcome.of(await call.send(), words, private=True)
        except Exception as error:  # whatever went wrong, the request may have arrived
            log.warning("an outside call's outcome is unknown", reason=type(error).__name__)
            return unknown_outcome(words)
        return outcome if outcome.status == "ok" else _in_doubt(outcome, "error")
