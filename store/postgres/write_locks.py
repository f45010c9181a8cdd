"""The advisory locks of a write: those of its scopes, or else the whole database's."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from store.scopes import HELD_LOCKS, LockBusy, Scope

WRITE_KEY = int.from_bytes(b"mitra:wr")
"""A write with scopes shares it. One without, such as a migration, holds it alone."""

_OPEN_WRITES = text(
    "SELECT virtualtransaction FROM pg_locks JOIN pg_database ON pg_database.oid = database"
    " WHERE datname = current_database() AND locktype = 'advisory' AND granted"
    f" AND (classid, objid, objsubid) = ({WRITE_KEY >> 32}, {WRITE_KEY & 0xFFFFFFFF}, 1)"
)


def key_of(scope: Scope) -> int:
    return int.from_bytes(sha256(scope.name.encode(errors="replace")).digest()[:8]) >> 1


async def lock_at_start(tx: AsyncConnection, scopes: Sequence[Scope], *, after: str) -> None:
    """`after` is SQL to run first, in the same trip to the server."""
    tx.info[HELD_LOCKS] = _ScopeLocks(scopes) if scopes else None
    whole = "pg_advisory_xact_lock_shared" if scopes else "pg_advisory_xact_lock"
    await tx.exec_driver_sql(f"{after}SELECT {whole}({WRITE_KEY});{_waiting_for(scopes)}")


async def open_writes(connection: AsyncConnection) -> set[str]:
    return set(await connection.scalars(_OPEN_WRITES))


class _ScopeLocks:
    def __init__(self, scopes: Sequence[Scope]) -> None:
        self._from_start = frozenset(scopes)
        """Later ones are asked for each time, since undoing a savepoint lets go of them."""
        self._last = max(scopes)

    async def add(self, tx: AsyncConnection, scopes: Sequence[Scope]) -> None:
        wanted = set(scopes) - self._from_start
        in_order = {scope for scope in wanted if scope >= self._last}
        for scope in wanted - in_order:
            taking = await tx.exec_driver_sql(f"SELECT pg_try_advisory_xact_lock({key_of(scope)})")
            if not taking.scalar():
                raise LockBusy(f"Another write holds a {scope.rank.name.lower()} lock.")
        if in_order:
            self._last = max(in_order)
            await tx.exec_driver_sql(_waiting_for(in_order))


def _waiting_for(scopes: Iterable[Scope]) -> str:
    return "".join(f"SELECT pg_advisory_xact_lock({key_of(each)});" for each in sorted(scopes))
