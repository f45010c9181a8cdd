"""PostgreSQL: a server that several machines can share."""

import os
import secrets
import socket
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, cast

import psycopg
from psycopg import sql
from sqlalchemy import URL, Table, TableClause, text
from sqlalchemy.ext.asyncio import AsyncConnection

from config.problems import OperatorError
from store.backend import READERS, WRITERS, cause_of
from store.cluster import Cluster
from store.postgres.cluster import PostgresCluster
from store.postgres.connections import postgres_engine
from store.postgres.locks import Locks
from store.postgres.write_locks import open_writes
from store.run_lock import RunLock
from store.scopes import Scope

_OLDEST_VERSION = 14  # the first with idle_session_timeout
_SEQUENCE = "pg_get_serial_sequence(quote_ident(:table), :column)"


class Postgres:
    """The `Backend` for PostgreSQL."""

    def __init__(self, url: URL) -> None:
        self.name = URL.create(
            "postgresql", None, None, url.host, url.port, url.database
        ).render_as_string()
        # By this name the others find its connections, and end them if its lease runs out.
        process = f"nepse-mitra {secrets.token_hex(6)} {os.getpid()} {socket.gethostname()}"
        self._url = url = url.update_query_dict({"application_name": process})
        self.readers = postgres_engine(url, READERS, "AUTOCOMMIT")
        # Whatever the server's default, a write must see all that committed while it waited.
        self.writer = postgres_engine(url, WRITERS, "READ COMMITTED")
        self._locks = Locks(url, self.name)

    async def prepare(self) -> None:
        async with self.readers.connect() as connection:
            encoding = await connection.scalar(text("SHOW server_encoding"))
        if (self.readers.dialect.server_version_info or ()) < (_OLDEST_VERSION,):
            raise OperatorError(f"{self.name} must run PostgreSQL {_OLDEST_VERSION} or newer.")
        if encoding != "UTF8":
            raise OperatorError(f"{self.name} is encoded in {encoding}, and Nepali needs UTF8.")

    async def begin_write(self, tx: AsyncConnection) -> None:
        await self._locks.begin_write(tx)

    async def begin_scoped_write(self, tx: AsyncConnection, scopes: Sequence[Scope]) -> None:
        await self._locks.begin_write(tx, scopes)

    async def open_writes(self, connection: AsyncConnection) -> set[str]:
        return await open_writes(connection)

    async def begin_snapshot(self, connection: AsyncConnection) -> None:
        await connection.execution_options(isolation_level="REPEATABLE READ")

    def run_lock(self, *, stand_by: bool) -> AbstractAsyncContextManager[RunLock]:
        return self._locks.run_lock(stand_by=stand_by)

    def cluster(self, lease_seconds: float) -> Cluster:
        return PostgresCluster(self._url, lease_seconds)

    async def scrub(self) -> None:
        """Does nothing: no client can erase deleted rows from the server's files."""

    async def load(
        self, tx: AsyncConnection, table: TableClause, rows: Sequence[Sequence[Any]]
    ) -> None:
        driver = cast(psycopg.AsyncConnection, (await tx.get_raw_connection()).driver_connection)
        columns = sql.SQL(", ").join(sql.Identifier(column.name) for column in table.c)
        statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(table.name), columns)
        try:
            async with driver.cursor() as cursor, cursor.copy(statement) as copy:
                for row in rows:
                    await copy.write_row(row)
        except psycopg.Error as error:
            raise OperatorError(f"Cannot copy the table {table.name}: {cause_of(error)}") from error

    async def last_id(self, connection: AsyncConnection, table: Table) -> int:
        query = text(f"SELECT pg_sequence_last_value({_SEQUENCE})")
        return await connection.scalar(query, _serial(table)) or 0

    async def skip_ids(self, tx: AsyncConnection, table: Table, last: int) -> None:
        await tx.execute(
            text(f"SELECT setval({_SEQUENCE}, :last)"), _serial(table) | {"last": last}
        )


def _serial(table: Table) -> dict[str, Any]:
    [column] = table.primary_key
    return {"table": table.name, "column": column.name}
