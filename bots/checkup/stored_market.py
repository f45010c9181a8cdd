"""Checks the age of each kind of stored market data, for a bot that asks no source."""

from bots.checkup.findings import Findings, failure, note, ok, warning
from bots.wiring import open_services
from config.clock import Clock
from config.settings import Settings
from messaging.words import Words
from tools.context import Public
from tools.families.market.sources import read_sources

_MEND = "Run `nepse-mitra market import DIR`, or unset MITRA_MARKET to follow NEPSE."


async def check(settings: Settings, clock: Clock) -> Findings:
    words = Words()
    settings = settings.model_copy(update={"market": "stored"})  # or an added feed would be asked
    async with open_services(settings, clock) as services:
        context = Public(settings, services.database, services.exchange, words, clock())
        sources = await read_sources(context)
    if (prices := sources.newest.pop("prices")) is None:
        yield failure("MITRA_MARKET is stored, and no prices are stored.", _MEND)
    elif prices.stale:
        yield warning(f"The stored prices end on {prices.day}.", _MEND)
    else:
        yield ok(f"The stored prices reach {prices.day}. No source is asked.")
    for kind, stamp in sources.newest.items():
        name = words(f"origins.{kind}")
        if stamp is None:
            yield note(f"{name}: nothing is stored.")
        elif kind in sources.failing:
            yield warning(
                f"{name}: stored up to {stamp.day}, and the last fetch failed.",
                "Answers say so until a fetch works. Unset MITRA_MARKET to try again.",
            )
        elif stamp.stale:
            yield warning(f"{name}: nothing newer than {stamp.day} is stored.", _MEND)
        else:
            yield ok(f"{name}: stored up to {stamp.day}.")
