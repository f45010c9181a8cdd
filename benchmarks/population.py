"""Fills a store with users, by copying the rows that the real program wrote for one."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, TypeAlias

from sqlalchemy import Connection, Table, create_engine, insert, select

from benchmarks.asks import MODEL_TURN, PURCHASE_COMMAND, QUICK_ANSWER, Ask
from benchmarks.launch import MITRA, database_url, launch
from benchmarks.report import Spoiled
from store import tables

Row: TypeAlias = dict[str, Any]

_ORIGINAL = 7_000_000_000
_VISIT = (Ask("/language english", "English"), MODEL_TURN, PURCHASE_COMMAND, QUICK_ANSWER)
_ROWS_EACH = {
    tables.users: 1,
    tables.conversations: 1,
    tables.notes: 2,
    tables.ledger: 3,
    tables.tool_calls: 10,
    tables.seen_events: 2,
    tables.limit_counts: 1,
    tables.spend: 1,
}
_HASHES = {tables.seen_events: "key", tables.limit_counts: "subject", tables.spend: "subject"}
_SPAN = timedelta(days=2)
"""Short enough that nothing is deleted for its age."""
_BATCH = 10_000


async def populate(home: Path, count: int) -> range:
    """Returns the users' ids."""
    async with launch(MITRA, home) as bot:
        for ask in _VISIT:
            await bot.ask(ask, _ORIGINAL)
        await bot.settle()
    users = range(_ORIGINAL + 1, _ORIGINAL + 1 + count)
    engine = create_engine(database_url(home))
    try:
        for table, each in _ROWS_EACH.items():
            with engine.begin() as tx:
                rows = _copies(table, _originals(tx, table), users, each)
                while batch := list(islice(rows, _BATCH)):
                    tx.execute(insert(table), batch)
    finally:
        engine.dispose()
    return users


def _originals(tx: Connection, table: Table) -> list[Row]:
    columns = [column for column in table.c if column is not table.autoincrement_column]
    rows = [row._asdict() for row in tx.execute(select(*columns))]
    if not rows:
        raise Spoiled(f"The visit left no row in {table.name} to copy")
    return rows


def _copies(table: Table, originals: Sequence[Row], users: range, each: int) -> Iterator[Row]:
    """One user's rows lie far apart, as they would had they built up over time."""
    chance, now, total = Random(len(users)), datetime.now(UTC), len(users) * each
    for lap in range(each):
        original = originals[lap % len(originals)]
        naming = {
            name: value
            for name, value in original.items()
            if isinstance(value, str) and str(_ORIGINAL) in value
        }
        for position, user in enumerate(users, lap * len(users)):
            row = original | {n: v.replace(str(_ORIGINAL), str(user)) for n, v in naming.items()}
            if "at" in row:
                row["at"] = now - _SPAN * (1 - position / total)
            if "lapses_at" in row:
                row["lapses_at"] = now + timedelta(hours=1)
            if "change" in row:
                row["change"] = lap + 1
            if table in _HASHES:
                row[_HASHES[table]] = chance.randbytes(16).hex()
            yield row
