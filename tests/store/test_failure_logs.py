"""A traceback is logged for a mistake in the code, and one line for a database that has gone."""

import socket

import pytest
from sqlalchemy import func, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import create_async_engine
from structlog.testing import capture_logs

from store.cluster import LeaseLost
from store.database import Database
from store.faults import log_failure
from store.run_lock import LockLost
from tests.postgres import migrate, running_server


def logged(error):
    with capture_logs() as logs:
        log_failure("a step failed", error)
    [line] = logs
    return line


async def failure_of(database, query):
    with pytest.raises(DBAPIError) as raised:
        await database.rows(query)
    return raised.value


async def test_a_mistake_in_a_statement_keeps_its_traceback(program):
    async with Database.open(program.settings.database) as database:
        error = await failure_of(database, text("SELECT * FROM nowhere"))

    assert logged(error)["exc_info"] is error


@pytest.mark.parametrize("loss", [LeaseLost, LockLost])
def test_a_lost_lease_or_lock_takes_one_line(loss):
    line = logged(loss("it ran out"))

    assert line["cause"].endswith("it ran out")
    assert "exc_info" not in line


@pytest.mark.postgres
async def test_a_server_that_does_not_answer_takes_one_line():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql+psycopg://mitra@127.0.0.1:{silent.getsockname()[1]}/mitra"
        with pytest.raises(DBAPIError) as raised:
            await create_async_engine(f"{url}?connect_timeout=2").connect()

    assert "timeout" in logged(raised.value)["cause"]


@pytest.mark.postgres
async def test_a_server_that_has_crashed_takes_one_line_for_each_failure():
    with running_server() as server:
        server.make_template("mitra", migrate)
        async with Database.open(server.url("mitra")) as database:
            await database.rows(select(func.now()))
            server.crash()
            errors = [await failure_of(database, select(func.now())) for _ in range(3)]
            server.start()

    lines = [logged(error) for error in errors]
    assert not any("exc_info" in line for line in lines)
    assert "Connection refused" in lines[-1]["cause"]
