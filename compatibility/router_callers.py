"""The released classes and functions that took a router, which is now an `Assistant`."""

from collections.abc import Mapping

from agent.intake import worker
from agent.notifications.jobs import Job, notification_jobs
from agent.notifications.notifier import Notifier, Wake
from agent.routing.files.attachments import Download
from agent.routing.taps import overdue_cards
from agent.turns import new_turn as start_turn
from bots.assistant import Assistant
from messaging.channel import Channel
from messaging.events import Conversation, Event
from messaging.queues.dispatcher import Dispatcher
from messaging.turn import Turn
from messaging.words import Language
from store.unit_of_work import UnitOfWork
from tools.context import Caller


def new_turn(
    self: Assistant, conversation: Conversation, work: UnitOfWork, language: Language | None
) -> Turn:
    return start_turn(self.services.settings, conversation, work, language)


async def handle(self: Assistant, caller: Caller, event: Event, download: Download) -> None:
    await self.router.handle(caller, event, download)


class Worker(worker.Worker):
    """The worker, taking its services from the router."""

    def __init__(
        self, router: Assistant, channels: Mapping[str, Channel], courier: Dispatcher
    ) -> None:
        super().__init__(router.router, channels, courier, router.services)


class Herald(Notifier):
    """The notifier, taking its services from the router."""

    def __init__(self, router: Assistant, wake: Wake) -> None:
        super().__init__(router.services, wake)


def watching(router: Assistant, wake: Wake) -> list[tuple[float, Job]]:
    return notification_jobs(Herald(router, wake))


async def expire_cards(router: Assistant, courier: Dispatcher) -> None:
    await overdue_cards.close_overdue_cards(router.services, router.taps, courier)


async def close_lost_terminal_calls(router: Assistant) -> None:
    await overdue_cards.close_lost_terminal_calls(router.services, router.taps)
