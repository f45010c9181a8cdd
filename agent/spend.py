"""What the model costs, and the daily budgets.

A request first reserves the most that it could cost, and afterwards settles for what it did. So
requests that race cannot all slip under a budget, and one cut off by a crash is still counted.
"""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from sqlalchemy import Update, update

from agent import metrics
from agent.model import Usage
from config.clock import NEPAL, nepal_day
from config.files import read_toml
from store.tables import spend
from store.upsert import insert_missing
from tools.context import Caller, Services
from tools.limits import RateReached

_EVERYONE = "all"
_MICRO = 1_000_000


def microdollars(model: str, usage: Usage) -> int:
    prices = read_toml("models.toml")
    models = prices["models"]
    rates = models.get(model) or max(models.values(), key=lambda rates: rates["output"])
    tokens_in = (
        usage.input
        + usage.cache_write * prices["cache_write_factor"]
        + usage.cache_read * prices["cache_read_factor"]
    )
    cost: Decimal = tokens_in * rates["input"] + usage.output * rates["output"]
    return math.ceil(cost)


@asynccontextmanager
async def metered(services: Services, caller: Caller, request_bytes: int) -> AsyncIterator[Usage]:
    """Raises RateReached if a budget is spent. Fill in the usage that it yields."""
    settings, database = services.settings, services.database
    limits, day = settings.limits, nepal_day(services.clock())
    budgets = {
        database.pseudonym("spend", caller.turn.user): (
            "limit_user_spend",
            limits.user_daily_spend_usd,
        ),
        _EVERYONE: ("limit_total_spend", limits.daily_spend_usd),
    }
    worst = Usage(cache_write=request_bytes // 3, output=limits.answer_tokens)
    reserved = microdollars(settings.model, worst)
    async with database.write() as tx:
        rows = [{"day": day, "subject": subject, "microdollars": 0} for subject in budgets]
        await insert_missing(tx, spend, rows)
        for subject, (name, dollars) in budgets.items():
            within = spend.c.microdollars < math.ceil(dollars * _MICRO)
            if not (await tx.execute(_add(day, [subject], reserved).where(within))).rowcount:
                midnight = datetime.combine(day + timedelta(days=1), time.min, NEPAL)
                raise RateReached(name, cap=dollars, lifts_at=midnight)

    usage = Usage()

    async def settle() -> None:
        cost = microdollars(settings.model, usage)
        metrics.count_request(usage, cost)
        caller.microdollars += cost
        caller.tokens_in += usage.input + usage.cache_write + usage.cache_read
        caller.tokens_out += usage.output
        async with database.write() as tx:
            await tx.execute(_add(day, list(budgets), cost - reserved))

    try:
        yield usage
    finally:
        await asyncio.shield(settle())


def _add(day: date, subjects: list[str], amount: int) -> Update:
    chosen = update(spend).where(spend.c.day == day, spend.c.subject.in_(subjects))
    return chosen.values(microdollars=spend.c.microdollars + amount)
