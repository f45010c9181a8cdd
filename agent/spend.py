"""What the model costs, and the daily budgets.

A request first reserves the most that it could cost, and the turn's next write settles for what it
did. So requests that race cannot all slip under a budget, and one cut off by a crash still counts.
"""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import cache
from typing import Self

from sqlalchemy import Insert, bindparam, select, update

from agent import metrics
from agent.model import Usage
from config.clock import NEPAL, nepal_day
from config.files import read_toml
from store.database import Transaction
from store.tables import spend
from store.upsert import insert_in
from tools.context import Caller, Services
from tools.limits import RateReached

_PRICES = read_toml("models.toml")
_EVERYONE = "all"
_MICRO = 1_000_000
_REFUND = (
    update(spend)
    .where(spend.c.day == bindparam("on"))
    .where((spend.c.subject == bindparam("own")) | (spend.c.subject == _EVERYONE))
    .values(microdollars=spend.c.microdollars - bindparam("excess"))
)


def microdollars(model: str, usage: Usage) -> int:
    models = _PRICES["models"]
    rates = models.get(model) or max(models.values(), key=lambda rates: rates["output"])
    tokens_in = (
        usage.input
        + usage.cache_write * _PRICES["cache_write_factor"]
        + usage.cache_read * _PRICES["cache_read_factor"]
    )
    cost: Decimal = tokens_in * rates["input"] + usage.output * rates["output"]
    return math.ceil(cost)


class Meter:
    """For one turn."""

    def __init__(self, services: Services, caller: Caller) -> None:
        self._services, self._caller = services, caller
        self._own = services.database.pseudonym("spend", caller.turn.user)
        self._day = nepal_day(services.clock())
        self._excess = 0
        """What has been counted beyond the real cost."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._caller.turn.work.defer(self._settle)
        elif self._excess:  # the turn's own transaction may never come
            await asyncio.shield(self._settle_now())

    @asynccontextmanager
    async def request(self, size: int) -> AsyncIterator[Usage]:
        """Raises RateReached if a budget is spent. Fill in the usage that it yields."""
        settings, caller, usage = self._services.settings, self._caller, Usage()
        worst = Usage(cache_write=size // 3, output=settings.limits.answer_tokens)
        await self._reserve(microdollars(settings.model, worst))
        try:
            yield usage
        finally:
            cost = microdollars(settings.model, usage)
            self._excess -= cost
            metrics.count_request(usage, cost)
            caller.microdollars += cost
            caller.tokens_in += usage.input + usage.cache_write + usage.cache_read
            caller.tokens_out += usage.output

    async def _reserve(self, amount: int) -> None:
        limits = self._services.settings.limits
        budgets = {self._own: limits.user_daily_spend_usd, _EVERYONE: limits.daily_spend_usd}
        rows = [
            {"day": self._day, "subject": subject, "microdollars": amount - self._excess}
            | {"cap": self._cap(dollars)}
            for subject, dollars in budgets.items()
        ]
        async with self._services.database.write() as tx:
            added = await tx.execute(_add(tx.dialect.name), rows)
            if added.rowcount == len(rows) and all(budgets.values()):
                self._excess = amount
                return
            await tx.rollback()
        raise await self._budget_reached()

    def _cap(self, dollars: Decimal) -> int:
        return math.ceil(dollars * _MICRO) + self._excess

    async def _budget_reached(self) -> RateReached:
        limits, database = self._services.settings.limits, self._services.database
        own = select(spend.c.microdollars).filter_by(day=self._day, subject=self._own)
        spent = sum(amount for (amount,) in await database.rows(own))
        midnight = datetime.combine(self._day + timedelta(days=1), time.min, NEPAL)
        if spent >= self._cap(limits.user_daily_spend_usd):
            return RateReached(
                "limit_user_spend", cap=limits.user_daily_spend_usd, lifts_at=midnight
            )
        return RateReached("limit_total_spend", cap=limits.daily_spend_usd, lifts_at=midnight)

    async def _settle(self, tx: Transaction) -> None:
        if self._excess:
            await tx.execute(_REFUND, {"on": self._day, "own": self._own, "excess": self._excess})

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
