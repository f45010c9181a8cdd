"""The daily budgets for the model.

A request first reserves the most that it could cost, and the turn's next write settles for what it
did. So requests that race cannot all slip under a budget, and one cut off by a crash still counts.
A request that is short only of what others hold waits for them, in whichever process they are.
"""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple, Self

import structlog

from agent import metrics
from agent.llm import spend_rows
from agent.llm.budget_holds import Holds, holds_on
from agent.llm.model import Usage
from agent.llm.spend_rows import EVERYONE, Reservation
from agent.llm.token_prices import microdollars
from config.clock import NEPAL, nepal_day
from store.database import Transaction
from store.scopes import SPEND, lock
from tools.context import Caller, Services
from tools.runtime.limits import RateReached

log = structlog.get_logger()

_MICRO = 1_000_000
_LOOK_AGAIN_SECONDS = 0.25
"""For money that another process holds, since nothing here hears of its release."""
_SECONDS_TO_SETTLE = 30
"""After the turn's own time-out. Only then is a hold given up as a crashed process's."""


class _Budget(NamedTuple):
    limit: str
    dollars: Decimal
    holds: Holds

    @property
    def cap(self) -> int:
        """The most that the budget's row may reach: the budget, plus refunds not yet stored."""
        return math.ceil(self.dollars * _MICRO) + self.holds.refundable


class BudgetMeter:
    """Keeps one turn's requests within the user's budget and everyone's."""

    def __init__(self, services: Services, caller: Caller) -> None:
        self._services, self._caller = services, caller
        self._day = nepal_day(services.clock())
        database, limits = services.database, services.settings.limits
        own = holds_on(database, self._day, database.pseudonym("spend", caller.turn.user))
        everyone = holds_on(database, self._day, EVERYONE)
        self._own = _Budget("limit_user_spend", limits.user_daily_spend_usd, own)
        self._everyone = _Budget("limit_total_spend", limits.daily_spend_usd, everyone)
        self._budgets = self._own, self._everyone
        self._held = 0
        """For the request under way."""
        self._last = Reservation()
        """The latest request's, until it is settled."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._caller.turn.work.defer_to_commit(self._settle)
        else:  # the turn's own transaction may never come
            await asyncio.shield(self._settle_now())

    @asynccontextmanager
    async def request(self, size: int, max_tokens: int | None = None) -> AsyncIterator[Usage]:
        """Raises RateReached if a budget is spent. Fill in the usage that it yields.

        It may first wait for other requests to end, so use it under a time-out.
        """
        settings, caller, usage = self._services.settings, self._caller, Usage()
        worst = Usage(cache_write=size // 3, output=max_tokens or settings.limits.answer_tokens)
        try:
            await self._reserve(microdollars(settings.model, worst))
        except asyncio.CancelledError:  # a commit that has begun still goes through
            self._release(self._held)
            raise
        try:
            yield usage
        finally:
            cost = microdollars(settings.model, usage)
            self._release(self._held - cost)
            metrics.count_request(usage, cost)
            caller.microdollars += cost
            caller.tokens_in += usage.input + usage.cache_write + usage.cache_read
            caller.tokens_out += usage.output

    async def _reserve(self, amount: int) -> None:
        others_wait = self._everyone.holds.queue.locked()
        short = self._everyone if others_wait else await self._try_to_hold(amount)
        if short:
            log.info("a request waits for money that others hold", limit=short.limit)
            await self._settle_now()  # or two processes could each wait for the other's refund
        while short:
            short = await self._wait_for(short, amount)

    async def _wait_for(self, budget: _Budget, amount: int) -> _Budget | None:
        """Each budget has its own queue, so a user who is short of their own delays nobody."""
        async with budget.holds.queue:
            while True:
                budget.holds.released.clear()
                # Urgent, or each in this queue would wait for the whole queue of writes in turn.
                short = await self._try_to_hold(amount, urgent=True)
                if short is not budget:
                    return short
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LOOK_AGAIN_SECONDS):
                        await budget.holds.released.wait()

    async def _try_to_hold(self, amount: int, *, urgent: bool = False) -> _Budget | None:
        """Reserves the amount in every budget, or else returns the one that cannot cover it.

        `Holds` is read and changed under the budgets' lock, where it cannot disagree with the rows.
        """
        services, last = self._services, self._last
        lasts = timedelta(seconds=services.settings.limits.turn_seconds + _SECONDS_TO_SETTLE)
        try:
            async with services.database.write(SPEND, urgent=urgent) as tx:
                caps, now = {b.holds.subject: b.cap for b in self._budgets}, services.clock()
                fits = await spend_rows.reserve(
                    tx, self._day, caps, amount, settling=last, now=now, until=now + lasts
                )
                if fits and all(budget.dollars for budget in self._budgets):
                    self._hold(amount)
                    return None
                await tx.rollback()
        except Exception:
            if self._held:  # the commit failed, so the rows are as they were
                self._release(last.excess)
                self._note(last)
            raise
        async with services.database.write(SPEND, urgent=True) as tx:
            short = await self._short_budget(tx)
        return short or await self._try_to_hold(amount, urgent=urgent)

    async def _short_budget(self, tx: Transaction) -> _Budget | None:
        """Raises RateReached if waiting cannot help. None if a hold has just been released."""
        subjects = [budget.holds.subject for budget in self._budgets]
        rows = await spend_rows.counted(tx, self._day, subjects, self._services.clock())
        room = {b: b.cap - rows[b.holds.subject].microdollars for b in self._budgets}
        for budget in self._budgets:
            held_elsewhere = max(rows[budget.holds.subject].held - budget.holds.unsettled, 0)
            if not budget.dollars or room[budget] + budget.holds.held + held_elsewhere <= 0:
                midnight = datetime.combine(self._day + timedelta(days=1), time.min, NEPAL)
                raise RateReached(budget.limit, cap=budget.dollars, lifts_at=midnight)
        return next((budget for budget in self._budgets if room[budget] <= 0), None)

    def _hold(self, amount: int) -> None:
        """Notes a new reservation in every budget, in place of the last one, now settled."""
        for budget in self._budgets:
            budget.holds.hold(amount, refunded=self._last.excess)
        self._held = amount
        self._note(Reservation(amount))

    def _release(self, excess: int) -> None:
        if self._held:
            for budget in self._budgets:
                budget.holds.release(self._held, refundable=excess)
            self._held, self._last = 0, self._last._replace(excess=excess)

    def _note(self, reservation: Reservation) -> None:
        for budget in self._budgets:
            budget.holds.unsettled += reservation.amount - self._last.amount
        self._last = reservation

    async def _settle(self, tx: Transaction) -> None:
        if self._last.amount:
            await lock(tx, SPEND)
            await spend_rows.settle(tx, self._day, self._own.holds.subject, self._last)
            self._hold(0)

    async def _settle_now(self) -> None:
        if self._last.amount:
            async with self._services.database.write(SPEND) as tx:
                await self._settle(tx)
