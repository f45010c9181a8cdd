"""A data folder that an evaluation has to itself, and the market data that goes into it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from sqlalchemy import delete, func, select

from config.clock import Clock
from config.problems import OperatorError
from config.settings import Settings
from market.companies import profiles
from market.datasets.loading import Loader
from store import tables
from store.backups.taking import back_up
from store.database import Database
from tools.context import Services
from tools.results import Json

_ISOLATED: Json = {"database_url": None, "mcp_servers": {}, "smtp_host": "127.0.0.1"}
"""A mail server makes send_statement one of the tools. An evaluation's sessions send no mail."""
_NAME_A_MARKET = "Name the folder of market data that the turns were played on, with --market."


@contextmanager
def sandbox(settings: Settings, budget: Decimal) -> Iterator[Settings]:
    """The operator's settings, on the demo market, with none of their data or budgets."""
    limits = settings.limits.model_copy(
        update={"daily_spend_usd": budget, "user_daily_spend_usd": budget}
    )
    with tempfile.TemporaryDirectory() as home:
        own = {"market": "demo", "home": Path(home), "limits": limits}
        yield settings.model_copy(update=_ISOLATED | own)


def on_stored_market(settings: Settings) -> Settings:
    return settings.model_copy(update={"market": "stored"})


async def import_market(folder: Path, into: Settings, clock: Clock) -> date:
    """Loads a folder of market data, up to the clock's day, and returns its last day."""
    async with Database.open(into.database) as database:
        loader = Loader(database, clock)
        for file in loader.files_in(folder):
            await loader.load_file(*file)
            if loader.problems:
                raise OperatorError(loader.problems[0])
        await loader.announce()
        return await _last_day(database, str(folder))


async def copy_market(operators: Settings, into: Settings) -> date:
    """Copies the operator's stored market data, and returns its last day."""
    try:
        await back_up(operators.database, Path(into.database.removeprefix("sqlite:///")))
    except OperatorError as error:
        raise OperatorError(f"No market data could be read. {error} {_NAME_A_MARKET}") from error
    async with Database.open(into.database) as database:
        async with database.write() as tx:
            for table in reversed(tables.metadata.sorted_tables):
                if table.info["holds"] != "public":
                    await tx.execute(delete(table))
        return await _last_day(database, "The stored market data")


async def _last_day(database: Database, source: str) -> date:
    traded = tables.quotes.c.symbol.not_in(select(tables.open_ended_funds.c.symbol))
    [(day,)] = await database.rows(select(func.max(tables.quotes.c.day)).where(traded))
    if not isinstance(day, date):
        raise OperatorError(f"{source} has no prices to replay on. {_NAME_A_MARKET}")
    return day


async def plant_description(services: Services, description: str) -> None:
    """Makes it NABIL's description in the demo market, for every user."""
    board = await services.exchange.board()
    nabil = await services.exchange.profile(board.securities["NABIL"])
    async with services.database.write() as tx:
        await profiles.save(tx, "NABIL", replace(nabil, description=description or None))
