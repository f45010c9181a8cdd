"""Connections that notice a dead server, and that take and give the same values as SQLite's."""

from asyncio import CancelledError
from decimal import Decimal
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import URL, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.ext.asyncio import AsyncEngine

from store.backend import engine

SILENCE_SECONDS = 15
"""How long the server may be silent before it counts as gone."""

_DEFAULTS = {
    "application_name": "nepse-mitra",
    "connect_timeout": "10",
    # Without these, the system takes hours to notice that the server's host has died.
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "5",
    "tcp_user_timeout": str(SILENCE_SECONDS * 1000),
}


class _TextWithoutNul(StrDumperUnknown):
    """Users can send NUL, and `text` refuses it. `json`, unlike `jsonb`, keeps it as an escape."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\N{REPLACEMENT CHARACTER}"))


class _WholeNumbersAsInt(Loader):
    """The sum of a `bigint` column is `numeric`, which psycopg would make a Decimal."""

    def load(self, data: Buffer) -> int | Decimal:
        digits = bytes(data).decode()
        return int(digits) if digits.removeprefix("-").isdigit() else Decimal(digits)


def postgres_engine(url: URL, pool_size: int, isolation_level: str) -> AsyncEngine:
    made = engine(
        url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query}),
        pool_size=pool_size,
        isolation_level=isolation_level,
        client_encoding="utf8",
        use_native_hstore=False,
        # Guards count the rows that an INSERT made, which SQLAlchemy otherwise does not keep.
        execution_options={"preserve_rowcount": True},
    )
    event.listen(made.sync_engine, "connect", _adapt)
    event.listen(made.sync_engine, "handle_error", _drop_if_cancelled)
    return made


def _drop_if_cancelled(context: ExceptionContext) -> CancelledError | None:
    """Cancelled as a batch begins, psycopg fails an assertion and stays in pipeline mode.

    SQLAlchemy drops a cancelled connection, but would lend this one again.
    """
    error = context.original_exception
    if isinstance(error, psycopg.Error) or not isinstance(error.__context__, CancelledError):
        return None
    context.is_disconnect, context.invalidate_pool_on_disconnect = True, False
    return CancelledError()


def _adapt(connection: Any, _record: object) -> None:
    adapters = connection.driver_connection.adapters
    adapters.register_dumper(str, _TextWithoutNul)
    adapters.register_loader("numeric", _WholeNumbersAsInt)
