"""The database turns read-only, or is damaged, while people are writing to the bot."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import Engine, event
from structlog.testing import capture_logs

from store.connections.sqlite_connection import EagerConnection
from store.faults import Fault
from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, on

pytestmark = [pytest.mark.sqlite, on("telegram")]


@contextmanager
def read_only(monkeypatch):
    """SQLite itself refuses, and a connection that has met the refusal stays read-only."""
    begin, refused = EagerConnection._begin, []

    def begin_read_only(connection):
        sqlite3.Connection.execute(connection, "PRAGMA query_only = ON")
        begin(connection)

    def count(context):
        refused.append(context.original_exception)

    event.listen(Engine, "handle_error", count)
    try:
        with monkeypatch.context() as patch:
            patch.setattr(EagerConnection, "_begin", begin_read_only)
            yield refused
    finally:
        event.remove(Engine, "handle_error", count)


def said(logs, fault):
    return [line for line in logs if line["event"] == fault.value]


async def test_nothing_is_lost_while_it_is_read_only(bot, program, chat, model, monkeypatch):
    gate = asyncio.Event()
    model.brain = says("An answer.", gate=gate)
    await bot.start()
    await chat.say(BIKASH, "explain")
    await until(lambda: model.requests and chat.idle)

    with capture_logs() as logs, read_only(monkeypatch) as refused:
        gate.set()
        await chat.command(ASHA, "bought 10 NABIL 610")
        await until(lambda: len(refused) >= 4)
        await asyncio.sleep(1)
        assert not chat.idle
        assert len(refused) < 30  # a busy loop makes hundreds
        assert len(model.requests) == 1
    await until(bot.is_quiet)

    [line] = said(logs, Fault.READ_ONLY)
    assert line["cause"] == "attempt to write a readonly database"
    assert not [line for line in logs if line.get("exc_info")]
    assert program.count("ledger") == 1
    assert [s.text for s in chat.shown if s.chat == chat.direct(BIKASH)] == ["An answer."]


async def test_nepse_is_not_asked_again_and_again_for_what_cannot_be_stored(
    program, chat, nepse, clock, monkeypatch
):
    async with program.assistant() as assistant:
        exchange = assistant.services.exchange
        with read_only(monkeypatch):
            await exchange.refresh()
            asked = len(nepse.requests)
            for _ in range(3):
                await exchange.keep_up(most=2)
            assert len(nepse.requests) == asked

        clock.advance(minutes=1)
        await exchange.refresh()
    assert ("NABIL",) in program.sql("SELECT symbol FROM securities")


def damage(path, table):
    """Overwrites the first page of the table and of its indexes."""
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [(size,)] = connection.execute("PRAGMA page_size")
        roots = "SELECT rootpage FROM sqlite_master WHERE tbl_name = ?"
        pages = [page for (page,) in connection.execute(roots, [table])]
    with path.open("r+b") as file:
        for page in pages:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)


@pytest.fixture
async def damaged(request, bot, program):
    await bot.command("bought 10 NABIL 610")
    await bot.stop()
    damage(program.home / "mitra.db", request.param)


@pytest.mark.parametrize("damaged", ["seen_events"], indirect=True)
async def test_what_a_damaged_database_cannot_take_stays_with_the_platform(bot, chat, damaged):
    with capture_logs() as logs:
        await bot.start()
        await chat.command(ASHA, "bought 5 NABIL 610")
        await until(lambda: said(logs, Fault.DAMAGED))
        polls = len(chat.calls)
        await asyncio.sleep(1)

    assert not chat.idle
    assert len(chat.calls) - polls < 10
    assert len(said(logs, Fault.DAMAGED)) == 1


@pytest.mark.parametrize("damaged", ["ledger"], indirect=True)
async def test_a_damaged_ledger_is_reported_and_prices_go_on(bot, chat, damaged):
    with capture_logs() as logs:
        [refusal] = await bot.command("bought 5 NABIL 610")
        [price] = await bot.command("price NABIL", BIKASH)

    assert "You now hold" not in refusal.text
    assert "612.30" in price.text
    assert said(logs, Fault.DAMAGED)[0]["cause"] == "database disk image is malformed"
