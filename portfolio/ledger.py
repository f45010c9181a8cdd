"""The ledger in the store: what was typed, and what each imported file said, kept side by side.

Nothing is reconciled on the way in. Holdings are worked out afresh from all of it, so the order in
which things were recorded cannot matter, and any of it can be taken back.
"""

import asyncio
import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any, cast

from sqlalchemy import BigInteger, ColumnElement, case, delete, func, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from market.funds.symbols import RENAMED, with_old_symbols
from portfolio.alerts.stored import note_new_holdings
from portfolio.entries import UNREAD_SYMBOL, Entry, Source
from portfolio.reconciliation.repeats import SPREADSHEET_DIGITS
from portfolio.rows import Edit, Row, as_columns, changes_in, every_entry, fact_of
from store.columns import microseconds
from store.database import Transaction
from store.many_rows.bulk import insert_rows
from store.tables import ledger, ledger_versions
from store.upsert import upsert

MOST_ROWS = 50_000
"""In one user's ledger. One that has more is kept whole, and only cannot grow."""

_BATCH = 2000
_FACT = ("symbol", "kind", "day", "quantity", "price", "balance", "reference", "source", "account")
_ROW = (*_FACT, "change", "repeated_in", "recorded_at", "id")
_READ_AS: dict[str, ColumnElement[Any]] = {
    # A fund that has changed its symbol stays stored as it was typed or imported.
    "symbol": case(dict(RENAMED), value=ledger.c.symbol, else_=ledger.c.symbol),
    **{n: ledger.c[n].cast(BigInteger) for n in ("quantity", "price", "balance", "recorded_at")},
}


@dataclass(frozen=True)
class State:
    """How a user's ledger stood. Read it before the rows, so that a change between them shows."""

    version: str | None
    rows: int
    next_change: int


@dataclass(frozen=True)
class Upload:
    """One imported file."""

    source: Source
    account: str
    rows: int


async def version(connection: AsyncConnection, user: str) -> str | None:
    query = select(ledger_versions.c.version).where(ledger_versions.c.user_id == user)
    return (await connection.execute(query)).scalar()


async def state(connection: AsyncConnection, user: str) -> State:
    current, groups = await version(connection, user), await _groups(connection, user)
    last = max((changes_in(*group)[-1] for group in groups), default=0)
    return State(current, sum(groups.values()), last + 1)


async def _groups(connection: AsyncConnection, user: str) -> dict[tuple[int, str], int]:
    """How many rows have each `change` and `repeated_in`."""
    key = (ledger.c.change, ledger.c.repeated_in)
    query = select(*key, func.count()).where(ledger.c.user_id == user).group_by(*key)
    return {(first, later): count for first, later, count in await connection.execute(query)}


async def accounts(connection: AsyncConnection, user: str) -> list[str]:
    query = select(ledger.c.account).where(ledger.c.user_id == user).distinct()
    return sorted(await connection.scalars(query))


async def has_symbol(connection: AsyncConnection, user: str, symbol: str) -> bool:
    same = ledger.c.symbol.in_(with_old_symbols([symbol]))
    query = select(ledger.c.id).where(ledger.c.user_id == user, same)
    return await connection.scalar(query.limit(1)) is not None


async def changes(connection: AsyncConnection, user: str) -> dict[int, Upload | list[Entry]]:
    """Each file and each thing that was typed, by its number, oldest first."""
    typed = every_entry(await _rows(connection, user, ledger.c.source == "typed"))
    found: dict[int, Upload | list[Entry]] = {
        number: list(entries) for number, entries in groupby(typed, lambda entry: entry.change)
    }
    key = (ledger.c.source, ledger.c.account, ledger.c.change, ledger.c.repeated_in)
    query = select(*key, func.count()).where(ledger.c.user_id == user, ledger.c.source != "typed")
    sizes: Counter[tuple[int, Source, str]] = Counter()
    for source, account, first, later, count in await connection.execute(query.group_by(*key)):
        sizes.update({(number, source, account): count for number in changes_in(first, later)})
    found |= {n: Upload(source, account, size) for (n, source, account), size in sizes.items()}
    return dict(sorted(found.items()))


async def rows_of(connection: AsyncConnection, user: str, account: str | None = None) -> list[Row]:
    """The rows of one account, or of all if none is given."""
    return await _rows(
        connection, user, *([] if account is None else [ledger.c.account == account])
    )


async def rows_about(
    connection: AsyncConnection, user: str, account: str, symbols: Collection[str]
) -> tuple[set[str], list[Row]]:
    """The rows of these securities, of any merged with them, and all that their books depend on."""
    own, stored = (ledger.c.user_id == user) & (ledger.c.account == account), ledger.c
    linked = await _with_mergers(connection, own, symbols)
    beyond_rounding = func.substr(stored.reference, SPREADSHEET_DIGITS + 1)
    is_exact = (func.rtrim(beyond_rounding, "0") != "").label("is_exact")
    samples = select(stored.id, stored.change, stored.repeated_in, is_exact)
    of_files = samples.where(own, stored.source != "typed").subquery()
    firsts = select(func.min(of_files.c.id)).group_by(*list(of_files.c)[1:])
    spellings = [*with_old_symbols(linked), UNREAD_SYMBOL]
    wanted = or_(stored.symbol.in_(spellings), stored.id.in_(firsts))
    return linked, await _rows(connection, user, stored.account == account, wanted)


async def _with_mergers(
    connection: AsyncConnection, own: ColumnElement[bool], symbols: Collection[str]
) -> set[str]:
    halves = select(ledger.c.reference, _READ_AS["symbol"]).where(
        own, ledger.c.kind.in_(("merger_in", "merger_out")), ledger.c.reference != ""
    )
    mergers = defaultdict(set)
    for reference, symbol in await connection.execute(halves):
        mergers[reference].add(symbol)
    linked = set(symbols)
    while joined := [key for key, pair in mergers.items() if pair & linked]:
        linked.update(*map(mergers.pop, joined))
    return linked


async def _rows(connection: AsyncConnection, user: str, *where: ColumnElement[bool]) -> list[Row]:
    columns = (_READ_AS.get(name, ledger.c[name]) for name in _ROW)
    query = select(*columns).where(ledger.c.user_id == user, *where).order_by(ledger.c.id)
    rows: list[tuple[Any, ...]] = []
    for batch in (await connection.execute(query)).partitions(_BATCH):
        rows += map(tuple, batch)
        await asyncio.sleep(0)  # a long ledger lets other turns run
    return cast("list[Row]", rows)


async def read(connection: AsyncConnection, user: str) -> list[Entry]:
    return every_entry(await rows_of(connection, user))


async def add(tx: Transaction, user: str, entries: Sequence[Entry], now: datetime) -> None:
    """Stores each entry as a row of its own."""
    for change, same in groupby(entries, lambda entry: entry.change):
        await write(tx, user, Edit(change, [*map(fact_of, same)]), now)


async def write(tx: Transaction, user: str, edit: Edit, now: datetime) -> None:
    shared = (user, edit.change, microseconds(now))
    for start in range(0, len(edit.new), _BATCH):
        facts = edit.new[start : start + _BATCH]
        rows = [(*shared, *fact[:2], fact[2].isoformat(), *fact[3:]) for fact in facts]
        await insert_rows(tx, ledger, ("user_id", "change", "recorded_at", *_FACT), rows)
    for (first, later), ids in edit.renumbered.items():
        for some in _among(ids):
            await tx.execute(update(ledger).where(some).values(change=first, repeated_in=later))
    for some in _among(edit.spare):
        await tx.execute(delete(ledger).where(some))
    await _new_version(tx, user)


def _among(ids: Sequence[int]) -> Iterator[ColumnElement[bool]]:
    return (ledger.c.id.in_(ids[start : start + _BATCH]) for start in range(0, len(ids), _BATCH))


async def remove(tx: Transaction, user: str, change: int) -> None:
    """Removes a change's rows. A row that another file also has is kept for that file."""
    for first, later in await _groups(tx, user):
        if change in (numbers := changes_in(first, later)):
            group = (
                ledger.c.user_id == user,
                ledger.c.change == first,
                ledger.c.repeated_in == later,
            )
            if others := [number for number in numbers if number != change]:
                heir, rest = as_columns(others)
                await tx.execute(update(ledger).where(*group).values(change=heir, repeated_in=rest))
            else:
                await tx.execute(delete(ledger).where(*group))
    await _new_version(tx, user)


async def _new_version(tx: Transaction, user: str) -> None:
    await upsert(tx, ledger_versions, [{"user_id": user, "version": secrets.token_hex(8)}])
    await note_new_holdings(tx, user)
