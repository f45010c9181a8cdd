"""The timer that repeats each scheduled job, and the job that deletes old rows."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import NoReturn

from store.faults import log_failure
from store.retention import delete_expired
from tools.context import Services


async def every(
    seconds: float, job: Callable[[], Awaitable[object]], first_after: float = 0
) -> NoReturn:
    await asyncio.sleep(first_after)
    while True:
        try:
            await job()
        except Exception as error:
            log_failure("a scheduled job failed", error)
        await asyncio.sleep(seconds)


async def delete_expired_rows(services: Services) -> None:
    """Deletes the rows that have expired, in every table that declares an expiry."""
    retention = timedelta(days=services.settings.retention_days)
    await delete_expired(services.database, services.clock(), retention)
