"""Every check, in the order of the report."""

from collections.abc import AsyncIterator

from bots.checkup import installation, market
from bots.checkup.findings import Finding, contained
from bots.checkup.mail import check_mail
from bots.checkup.model import check_model
from bots.platforms import served
from config.clock import Clock
from config.settings import Settings


async def examine(settings: Settings, clock: Clock) -> AsyncIterator[tuple[str, Finding]]:
    """Each finding with its heading, as soon as it is made."""
    running = await installation.is_running(settings)
    checks = {
        "Settings": installation.check_settings(settings, running=running),
        "Database": installation.check_database(settings, running=running),
        "Model": check_model(settings),
        **{platform.title: platform.check(settings, running=running) for platform in served()},
        "E-mail": check_mail(settings),
        **market.checks(settings, clock),
    }
    for heading, check in checks.items():
        async for finding in contained(check):
            yield heading, finding
