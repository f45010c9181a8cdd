"""The daily budgets for the model.

A request first reserves the most that it could cost, and the turn's next write settles for what it
did. So requests that race cannot all slip under a budget, and one cut off by a crash still counts.
A request that is short only of what others hold waits for them.
"""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import cache
from typing import NamedTuple, Self

import structlog
from sqlalchemy import Insert, bindparam, select, update

from agent import metrics
from agent.llm.budget_holds import Holds, holds_on
from agent.llm.model import Usage
from agent.llm.token_prices import microdollars
from config.clock import NEPAL, nepal_day
from store.database import Transaction
from store.tables import spend
from store.upsert import insert_in
from tools.context import Caller, Services
from tools.runtime.limits import RateReached

log = structlog.get_logger()

_EVERYONE = "all"
_MICRO = 1_000_000
_REFUND = (
    update(spend)
    .where(spend.c.day == bindparam("on"))
    .where((spend.c.subject == bindparam("own")) | (spend.c.subject == _EVERYONE))
    .values(microdollars=spend.c.microdollars - bindparam("excess"))
)


class _Budget(NamedTuple):
    limit: str
    dollars: Decimal
    holds: Holds

    @property
    def cap(self) -> int:
        """What its row may come to, which includes what is only waiting to be refunded."""
        return math.ceil(self.dollars * _MICRO) + self.holds.refundable


class BudgetMeter:
    """Keeps one turn's requests within the user's budget and everyone's."""

    def __init__(self, services: Services, caller: Caller) -> None:
        self._services, self._caller = services, caller
        self._day = nepal_day(services.clock())
        database, limits = services.database, services.settings.limits
        own = holds_on(database, self._day, database.pseudonym("spend", caller.turn.user))
        everyone = holds_on(database, self._day, _EVERYONE)
        self._own = _Budget("limit_user_spend", limits.user_daily_spend_usd, own)
        self._everyone = _Budget("limit_total_spend", limits.daily_spend_usd, everyone)
        self._budgets = self._own, self._everyone
        self._held = 0
        """For the request under way."""
        self._excess = 0
        """What has been counted beyond the real cost of the finished requests."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._caller.turn.work.defer(self._settle)
        elif self._excess:  # the turn's own transaction may never come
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
                await budget.holds.released.wait()

    async def _try_to_hold(self, amount: int, *, urgent: bool = False) -> _Budget | None:
        """Reserves the amount in every budget, or else returns the one that cannot cover it.

        `Holds` is read and changed inside the transaction, where it cannot disagree with the rows.
        """
        refund = self._excess
        try:
            async with self._services.database.write(urgent=urgent) as tx:
                rows = [
                    {"day": self._day, "subject": budget.holds.subject, "cap": budget.cap}
                    | {"microdollars": amount - refund}
                    for budget in self._budgets
                ]
                added = await tx.execute(_add(tx.dialect.name), rows)
                if added.rowcount == len(rows) and all(b.dollars for b in self._budgets):
                    self._hold(amount, refund)
                    return None
                await tx.rollback()
        except Exception:
            if self._held:  # the commit failed, so the rows are as they were
                self._release(refund)
            raise
        async with self._services.database.write(urgent=True) as tx:
            short = await self._short_budget(tx)
        return short or await self._try_to_hold(amount, urgent=urgent)

    async def _short_budget(self, tx: Transaction) -> _Budget | None:
        """Raises RateReached if waiting cannot help. None if a hold has just been released."""
        query = select(spend.c.subject, spend.c.microdollars).where(
            spend.c.day == self._day, spend.c.subject.in_([b.holds.subject for b in self._budgets])
        )
        counted = {row[0]: row[1] for row in await tx.execute(query)}
        room = {b: b.cap - counted.get(b.holds.subject, 0) for b in self._budgets}
        for budget in self._budgets:
            if not budget.dollars or room[budget] + budget.holds.held <= 0:
                midnight = datetime.combine(self._day + timedelta(days=1), time.min, NEPAL)
                raise RateReached(budget.limit, cap=budget.dollars, lifts_at=midnight)
        return next((budget for budget in self._budgets if room[budget] <= 0), None)

    def _hold(self, amount: int, refunded: int) -> None:
        for budget in self._budgets:
            budget.holds.hold(amount, refunded=refunded)
        self._held, self._excess = amount, 0

    def _release(self, excess: int) -> None:
        if self._held:
            for budget in self._budgets:
                budget.holds.release(self._held, refundable=excess)
            self._held, self._excess = 0, excess

    async def _settle(self, tx: Transaction) -> None:
        if self._excess:
            own = self._own.holds.subject
            await tx.execute(_REFUND, {"on": self._day, "own": own, "excess": self._excess})
            self._hold(0, self._excess)

    async def _settle_now(self) -> None:
        async with self._services.database.write() as tx:
            await self._settle(tx)


@cache
def _add(dialect: str) -> Insert:
    statement = insert_in(dialect, spend)
    return statement.on_conflict_do_update(
        index_elements=list(spend.primary_key),
        set_={"microdollars": spend.c.microdollars + statement.excluded.microdollars},
        where=spend.c.microdollars < bindparam("cap"),
    )
