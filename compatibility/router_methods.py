"""Methods of the released `Router`, which is now `Assistant`, as functions that take it first."""

from agent import turns
from agent.routing import callers
from bots.assistant import Assistant
from messaging.events import Event
from store.unit_of_work import UnitOfWork
from tools.context import Caller
from users.admission import Vouch


async def identify(
    self: Assistant, event: Event, work: UnitOfWork, vouch: Vouch | None = None
) -> Caller:
    return await callers.identify(self.services, event, work, vouch)


def keep_log(self: Assistant, caller: Caller) -> None:
    turns.keep_log(caller)
