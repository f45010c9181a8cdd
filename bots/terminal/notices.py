"""Alerts, reminders and fills for whoever is chatting at the terminal."""

import asyncio
from functools import partial

from agent.notifications.jobs import Job, notification_jobs
from agent.notifications.notifier import Notifier
from agent.schedule import every
from bots.assistant import Assistant
from bots.terminal.screen import Screen
from messaging.events import Address
from messaging.platforms import Admission, of_user
from messaging.queues import outbox
from messaging.queues.outbox import Chat
from store.scopes import subject
from tools.context import Services


async def keep_watch(assistant: Assistant, screen: Screen, user: str) -> None:
    """Until cancelled. A platform's user hears on that platform instead, from the running bot."""
    services, direct = assistant.services, Address.direct(user)
    if of_user(user).admission is not Admission.SHELL:
        return
    jobs: list[tuple[float, Job]] = [
        (5, services.exchange.refresh),
        (1, partial(show_waiting, services, screen, Chat(direct.platform, direct.chat))),
        *notification_jobs(Notifier(services, lambda _: None)),
    ]
    await asyncio.gather(*(every(seconds, job) for seconds, job in jobs))


async def show_waiting(services: Services, screen: Screen, chat: Chat) -> None:
    while queued := await outbox.next_broadcast(services.database, chat):
        if queued.not_before and queued.not_before > services.clock():
            return
        screen.show_post(queued.outgoing.post)
        async with services.database.write(subject("terminal notices")) as tx:
            await outbox.remove(tx, queued)
