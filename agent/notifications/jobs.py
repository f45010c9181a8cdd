"""The jobs that send notifications. Run again, or in two processes at once, they repeat nothing."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeAlias

from agent.notifications.alerts import PriceAlerts
from agent.notifications.digest import send_digests
from agent.notifications.disclosures import pass_on_disclosures
from agent.notifications.holdings import follow_holdings
from agent.notifications.notifier import Notifier
from agent.notifications.orders import work_orders
from agent.notifications.reminders import send_reminders
from agent.notifications.sips import remind_of_sips

Job: TypeAlias = Callable[[], Awaitable[None]]


def notification_jobs(notifier: Notifier) -> list[tuple[float, Job]]:
    """Each job, with its seconds between runs. They are separate, so a long one delays no alert."""
    return [
        (2, partial(follow_holdings, notifier)),
        (2, PriceAlerts(notifier).check),
        (5, partial(work_orders, notifier)),
        (30, partial(pass_on_disclosures, notifier)),
        (30, partial(send_reminders, notifier)),
        (60, partial(remind_of_sips, notifier)),
        (30, partial(send_digests, notifier)),
    ]
