"""Methods that have left `Router`, as functions that take the router first."""

from agent import turns
from agent.routing import callers
from agent.routing.router import Router
from messaging.events import Event
from store.unit_of_work import UnitOfWork
from tools.context import Caller


async def identify(
    self: Router, event: Event, work: UnitOfWork, vouch: callers.Vouch | None = None
) -> Caller:
    return await callers.identify(self.services, event, work, vouch)


def keep_log(self: Router, caller: Caller) -> None:
    turns.keep_log(caller)
