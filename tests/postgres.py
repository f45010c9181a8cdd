"""A private PostgreSQL server on loopback, for when MITRA_TEST_DATABASE=postgres."""

import asyncio
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import psycopg
import pytest
from psycopg.adapt import Loader
from psycopg.types.string import TextLoader
from sqlalchemy import QueuePool

from store.database import Database
from tests.ports import reserved_port

DATABASE = os.environ.get("MITRA_TEST_DATABASE") or "sqlite"

_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",
    "full_page_writes": "off",
    "max_connections": "300",
}


class Server:
    def __init__(self, port, password, started):
        self.port, self.password = port, password
        self._numbers = count(1)
        self._started, self._running = started, ExitStack()

    def start(self):
        self.pid = self._running.enter_context(self._started(self))

    def crash(self):
        """It stops with no checkpoint, and recovers at its next start."""
        self._running.close()

    def url(self, name):
        return f"postgresql://mitra:{self.password}@127.0.0.1:{self.port}/{name}"

    def run(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def make_template(self, name, fill):
        self.run(f"CREATE DATABASE {name}")
        with ThreadPoolExecutor() as thread:  # this one may have an event loop already
            thread.submit(asyncio.run, fill(self.url(name))).result()
        return name

    @contextmanager
    def database(self, template):
        """The template is "migrated", or "template0" for no tables at all."""
        name = f"test_{next(self._numbers)}"
        self.run(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield self.url(name)
        finally:
            self.run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def postgres():
    with running_server() as server:
        server.make_template("migrated", migrate)
        yield server


@contextmanager
def running_server(admits="127.0.0.1", **settings):
    """`admits` is one more address that clients may come from."""
    programs, password = _programs(), secrets.token_hex(16)
    # Not under pytest's folder, which only its owner may enter: PostgreSQL refuses to be root.
    with tempfile.TemporaryDirectory(prefix="mitra-postgres-") as name, reserved_port() as port:
        folder, how = Path(name), {"cwd": name}
        (folder / "password").write_text(password)
        if os.geteuid() == 0:
            how |= {"user": "nobody", "extra_groups": []}
            for path in (folder, folder / "password"):
                shutil.chown(path, "nobody")
        initdb = "-D data -U mitra --pwfile password --auth md5 -E UTF8 --no-locale --no-sync"
        subprocess.run(
            [programs / "initdb", *initdb.split()], check=True, stdout=subprocess.DEVNULL, **how
        )
        with (folder / "data" / "pg_hba.conf").open("a") as clients:
            clients.write(f"host all all {admits}/32 md5\n")
        command = [programs / "postgres", "-D", "data", "-p", str(port)]
        command += [f"--{setting}={value}" for setting, value in (_SETTINGS | settings).items()]
        server = Server(port, password, partial(_started, command, folder / "log", how))
        try:
            server.start()
            yield server
        finally:
            server.crash()


@contextmanager
def _started(command, log, how, server):
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors, **how) as process:
        try:
            while not _answers(server):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            yield process.pid
        finally:
            process.send_signal(signal.SIGQUIT)


def _programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        pytest.fail("needs PostgreSQL's initdb, on PATH or from Debian's package `postgresql`")
    return found[-1].resolve().parent


def _answers(server):
    try:
        server.run("SELECT 1")
    except psycopg.OperationalError:
        return False
    return True


async def migrate(url):
    async with Database.open(url):
        pass


class _Number(Loader):
    def load(self, data):
        return float(bytes(data)) if b"." in bytes(data) else int(bytes(data))


class Client:
    """Runs a test's SQL, and gives dates, JSON and numbers as SQLite would."""

    def __init__(self, url):
        self._url = url
        self._pool = QueuePool(self._connect, reset_on_return=None)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._pool.dispose()

    def _connect(self):
        connection = psycopg.connect(self._url, autocommit=True)
        for name, loader in (("date", TextLoader), ("json", TextLoader), ("numeric", _Number)):
            connection.adapters.register_loader(name, loader)
        return connection

    def rows(self, query, values):
        if values:
            query = query.replace("%", "%%").replace("?", "%s")
        connection = self._pool.connect()
        try:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []
        finally:
            connection.close()
