"""Listens on every platform at once. Whatever happens to one does not stop the others."""

import asyncio
from collections.abc import Collection
from itertools import count
from typing import NoReturn, Protocol, runtime_checkable

import structlog

from config.problems import OperatorError
from messaging.channel import Accept, Channel
from messaging.queues.lanes import backoff

log = structlog.get_logger()


@runtime_checkable
class Assists(Protocol):
    """A channel that needs to be started in a worker process before it can send from there."""

    async def assist(self, accept: Accept) -> None:
        """As `listen`, but it passes on only what reaches its routes, and registers nothing."""


async def listen(channels: Collection[Channel], accept: Accept, *, leads: bool = True) -> NoReturn:
    """Raises once every platform has refused its settings."""
    refusals = []

    async def listen_on(channel: Channel) -> None:
        for failures in count(1):
            try:
                if leads:
                    await channel.listen(accept)
                elif isinstance(channel, Assists):
                    await channel.assist(accept)
                else:
                    await asyncio.Event().wait()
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
