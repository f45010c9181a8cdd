"""Spares each test the set-up work that would be the same in all of them."""

import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor

import certifi
import pytest
import structlog
import trustme
from sqlalchemy.dialects.sqlite.aiosqlite import SQLiteDialect_aiosqlite
from sqlalchemy.util import LRUCache

from store import sqlite
from store.database import Database


@pytest.fixture(scope="session", autouse=True)
def _no_public_authorities(tmp_path_factory):
    """Loading them takes a tenth of a second for each client, and no test leaves loopback."""
    file = tmp_path_factory.mktemp("tls") / "nobody.pem"
    trustme.CA().cert_pem.write_to_path(file)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(file))
        patch.setattr(certifi, "where", lambda: str(file))
        yield


@pytest.fixture(scope="session", autouse=True)
def _the_collector_skips_what_was_imported():
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def _tracebacks_are_plain():
    """structlog's own default spends seconds on drawing each frame's variables."""
    plain = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    structlog.configure(processors=[structlog.processors.add_log_level, plain])


@pytest.fixture(scope="session", autouse=True)
def _commits_do_not_wait_for_the_disk():
    """Only in this process. Those that the tests kill still sync."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite, "_PRAGMAS", (*sqlite._PRAGMAS, "synchronous = OFF"))
        yield


@pytest.fixture(scope="session", autouse=True)
def _statements_are_compiled_once():
    """Each SQLite engine would compile the same hundred again. The cache's key has the dialect."""
    make, compiled = sqlite.engine, LRUCache(5000)

    def sharing(*arguments, **options):
        return make(*arguments, **options, execution_options={"compiled_cache": compiled})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite, "engine", sharing)
        patch.setattr(SQLiteDialect_aiosqlite, "__eq__", lambda a, b: type(a) is type(b))
        patch.setattr(SQLiteDialect_aiosqlite, "__hash__", lambda dialect: hash(type(dialect)))
        yield


@pytest.fixture(scope="session", autouse=True)
def _a_slow_machine_is_not_taken_for_a_slow_source():
    """After these few seconds the program makes do with less. A test of that sets its own."""
    with pytest.MonkeyPatch.context() as patch:
        for name in (
            "bots.web.push.sending.REQUEST_SECONDS",
            "market.exchange.PATIENCE_SECONDS",
            "nepsepy.client.TIMEOUT_S",
            "tools.families.portfolio.past_prices._PATIENCE_SECONDS",
            "tools.families.portfolio.viewing.holdings._PATIENCE_SECONDS",
            "tools.past_prices._FETCHING_SECONDS",
        ):
            patch.setattr(name, 60)
        yield


@pytest.fixture(scope="session")
def _migrated(tmp_path_factory):
    path = tmp_path_factory.mktemp("migrated") / "mitra.db"

    async def migrate():
        async with Database.open(path):
            pass

    with ThreadPoolExecutor(1) as apart:
        apart.submit(asyncio.run, migrate()).result()
    return path.read_bytes()


@pytest.fixture(autouse=True)
def _new_databases_are_already_migrated(_migrated, monkeypatch):
    """Only in this process. The command line's tests still migrate their own."""
    create = sqlite.create_private

    def create_migrated(path):
        is_new = not path.exists()
        create(path)
        if is_new:
            path.write_bytes(_migrated)

    monkeypatch.setattr(sqlite, "create_private", create_migrated)
