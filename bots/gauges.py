"""The metrics that describe a state rather than count events, read when they are asked for."""

from collections.abc import Iterator
from datetime import datetime

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from sqlalchemy import Executable, func, select

from config.clock import nepal_day
from market.board import Board
from market.values import Quote
from store.database import Database
from store.tables import inbox, outbox, spend


def _queues(now: datetime) -> dict[str, Executable]:
    received = select(func.count(), func.min(inbox.c.received_at))
    queued = select(func.count(), func.min(outbox.c.queued_at))
    return {
        "inbox": received.where(inbox.c.lane.is_not(None)),
        "outbox": queued.where(outbox.c.queued_at <= now),  # what is kept for later is not waiting
        "set_aside": received.where(inbox.c.lane.is_(None)),
    }


def gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"mitra_{name}", meaning, value)


async def of_the_store(database: Database, now: datetime) -> list[Metric]:
    depths = GaugeMetricFamily("mitra_queue_depth", "Messages waiting.", labels=["queue"])
    waits = GaugeMetricFamily(
        "mitra_queue_wait_seconds", "How long the oldest message has waited.", labels=["queue"]
    )
    for name, query in _queues(now).items():
        [(depth, oldest)] = await database.rows(query)
        depths.add_metric([name], depth)
        waits.add_metric([name], (now - (oldest or now)).total_seconds())
    # A day's largest row is the one for everyone together.
    today = select(func.max(spend.c.microdollars)).where(spend.c.day == nepal_day(now))
    [(microdollars,)] = await database.rows(today)
    dollars = (microdollars or 0) / 1e6
    spent = gauge("spend_today_dollars", "The model's cost since midnight in Nepal.", dollars)
    return [depths, waits, spent]


def of_the_market(board: Board, now: datetime) -> Iterator[Metric]:
    def moment(quote: Quote) -> datetime:
        return quote.live_at or board.calendar.closes_at(quote.bar.day)

    traded = (quote for symbol, quote in board.quotes.items() if symbol not in board.open_ended)
    newest = max(traded, key=moment, default=None)
    stale = newest is None or board.stamp(newest, now).stale
    yield gauge("market_data_stale", "1 if there should be a newer figure by now.", stale)
    if newest:
        age = max(0, (now - moment(newest)).total_seconds())
        yield gauge("market_data_age_seconds", "The age of the newest market figure.", age)
