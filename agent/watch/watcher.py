"""The jobs that speak first. Run again, or in two processes at once, they repeat nothing."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeAlias

from agent.router import Router
from agent.watch.alerts import PriceAlerts
from agent.watch.digest import send_digests
from agent.watch.disclosures import pass_on_disclosures
from agent.watch.herald import Herald, Wake
from agent.watch.orders import work_orders
from agent.watch.reminders import send_reminders

Job: TypeAlias = Callable[[], Awaitable[None]]


def watching(router: Router, wake: Wake) -> list[tuple[float, Job]]:
    """Each with its seconds between runs. They run apart, so that a long round delays no alert."""
    herald = Herald(router, wake)
    return [
        (2, PriceAlerts(herald).check),
        (5, partial(work_orders, herald)),
        (30, partial(pass_on_disclosures, herald)),
        (30, partial(send_reminders, herald)),
        (30, partial(send_digests, herald)),
    ]
