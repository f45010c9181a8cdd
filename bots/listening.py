"""Listens on every platform at once. Whatever happens to one does not stop the others."""

import asyncio
from collections.abc import Collection
from itertools import count
from typing import NoReturn

import structlog

from config.problems import OperatorError
from messaging.channel import Accept, Channel
from messaging.queues.lanes import backoff

log = structlog.get_logger()


async def listen(channels: Collection[Channel], accept: Accept) -> NoReturn:
    """Raises once every platform has refused its settings."""
    refusals = []

    async def listen_on(channel: Channel) -> None:
        for failures in count(1):
            try:
                await channel.listen(accept)
            except OperatorError as error:
                refusals.append(str(error))
                if len(refusals) < len(channels):
                    log.error("a platform has stopped", reason=str(error))
                return
            except Exception:
                log.exception(
                    "a platform failed and will be tried again", platform=channel.platform
                )
            await asyncio.sleep(backoff(failures))

    await asyncio.gather(*map(listen_on, channels))
    raise OperatorError(" ".join(refusals))
