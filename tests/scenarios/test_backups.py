"""Backing up, restoring, and moving to PostgreSQL."""

import asyncio
import re
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from config.problems import OperatorError
from store.backups.restoring import copy_to_postgres, restore
from store.backups.taking import back_up
from store.database import Database
from store.sqlite import locked
from store.tables import metadata
from tests.harness import ASHA, on


def sql(file, query):
    with closing(sqlite3.connect(file)) as connection, connection:
        return connection.execute(query).fetchall()


async def contents(where):
    async with Database.open(where) as database:
        return {
            name: sorted(map(repr, await database.rows(select(table))))
            for name, table in metadata.tables.items()
        }


async def put_back(program, file):
    return await restore(program.settings.database, file, program.home, program.clock())


@pytest.fixture
async def backup(program, tmp_path):
    """It has 10 NABIL, and the database has 15."""
    await program.say("/bought 10 NABIL 610")
    await back_up(program.settings.database, file := tmp_path / "नेप्से 100%?.db")
    await program.say("/bought 5 NABIL 610")
    return file


@on("telegram")
async def test_a_running_bot_is_backed_up_and_a_stopped_one_restored(bot, program, chat, tmp_path):
    file = tmp_path / "backups" / "friday.db"
    file.parent.mkdir()
    await bot.command("bought 10 NABIL 610")
    assert (await program.shell("backup", file))[0] == 0
    await bot.command("bought 5 NABIL 610")

    refused, _, reason = await program.shell("restore", file)
    assert (refused, "Stop it first" in reason, program.count("ledger")) == (2, True, 2)
    await bot.stop()
    code, report, _ = await program.shell("restore", file)

    assert (code, (await program.holdings(chat.user(ASHA)))["NABIL"][0]) == (0, 10)
    [answer] = await bot.command("bought 1 NABIL 610")
    assert "You now hold 11 " in answer.text
    assert sql(re.search("kept in (.*)", report)[1], "SELECT count(*) FROM ledger") == [(2,)]
    assert list(file.parent.iterdir()) == [file]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


async def test_a_backup_is_one_moment_however_busy_the_bot_is(program, tmp_path):
    async def trade():
        while True:
            await session.say("/bought 10 NABIL 610")

    def back_up_apart(file):
        asyncio.run(back_up(program.settings.database, file))

    program.limits |= {"approved_actions": 10**6, "conversation_tool_calls_per_hour": 10**6}
    async with program.terminal() as session:
        await session.say("/bought 10 NABIL 610")
        trading = asyncio.create_task(trade())
        await asyncio.to_thread(back_up_apart, file := tmp_path / "busy.db")
        trading.cancel()
        await asyncio.wait([trading])

    logged = sql(file, "SELECT count(*) FROM tool_calls WHERE outcome = 'ok'")
    assert sql(file, "SELECT count(*) FROM ledger") == logged


async def test_a_restore_can_be_undone_with_what_it_kept(program, backup):
    before, original = await contents(program.settings.database), backup.read_bytes()

    _, kept = await put_back(program, backup)
    assert backup.read_bytes() == original
    assert await contents(program.settings.database) == await contents(backup) != before
    _, kept_too = await put_back(program, kept)

    assert await contents(program.settings.database) == before
    assert kept_too != kept


def scribble(file):
    [(page,)] = sql(file, "SELECT rootpage FROM sqlite_master WHERE name = 'ledger'")
    with file.open("rb+") as opened:
        opened.seek((page - 1) * 4096)
        opened.write(b"\xff" * 100)


FLAWS = {
    "There is no file": Path.unlink,
    "file is not a database": lambda file: file.write_text("symbol,quantity\n" * 100),
    "does not have nepse-mitra's tables": lambda file: file.write_bytes(b""),
    "malformed": lambda file: file.write_bytes(file.read_bytes()[:20_000]),
    "is damaged": scribble,
    "no such table: ledger": lambda file: sql(file, "DROP TABLE ledger"),
    "format 9999.*Upgrade": lambda file: sql(file, "UPDATE alembic_version SET version_num='9999'"),
}


async def test_a_bad_file_is_refused_with_its_cause_and_nothing_changes(program, backup):
    before, sound = await contents(program.settings.database), backup.read_bytes()

    for cause, spoil in FLAWS.items():
        backup.write_bytes(sound)
        spoil(backup)
        with pytest.raises(OperatorError, match=cause) as refusal:
            await put_back(program, backup)
        assert str(backup) in str(refusal.value)

    assert await contents(program.settings.database) == before
    assert not [*program.home.glob("before-restore*"), *program.home.glob(".mitra-*")]


@pytest.mark.sqlite
@pytest.mark.parametrize("spoil", [scribble, FLAWS["file is not a database"]])
async def test_a_damaged_database_is_not_backed_up_but_can_be_restored(program, backup, spoil):
    spoil(database := program.home / "mitra.db")
    wreck = database.read_bytes()

    with pytest.raises(OperatorError, match="is damaged"):
        await back_up(program.settings.database, backup, replace=True)
    _, kept = await put_back(program, backup)

    assert ((await program.holdings())["NABIL"][0], kept.read_bytes()) == (10, wreck)


async def test_a_backup_is_restored_on_a_new_machine(program, backup, tmp_path):
    program.options |= {"home": tmp_path / "new" / "home", "database_url": None}

    _, kept = await put_back(program, backup)

    assert (kept, (await program.holdings())["NABIL"][0]) == (None, 10)


async def test_a_database_from_a_newer_version_is_left_alone_by_every_command(program, backup):
    program.sql("UPDATE alembic_version SET version_num = '9999'")
    url = program.settings.database

    for attempt in (
        lambda: program.say("/bought 1 NABIL 610"),
        lambda: back_up(url, backup, replace=True),
        lambda: put_back(program, backup),
    ):
        with pytest.raises(OperatorError, match="Upgrade nepse-mitra"):
            await attempt()

    assert (program.sql("SELECT * FROM alembic_version"), program.count("ledger")) == (
        [("9999",)],
        2,
    )


async def test_a_backup_overwrites_only_when_told_to(program, backup, tmp_path):
    url = program.settings.database
    for file, cause in (
        (backup, "already exists"),
        (tmp_path, "not a plain file"),
        (tmp_path / "missing" / "b.db", "Cannot write in .*missing: No such file"),
    ):
        with pytest.raises(OperatorError, match=cause):
            await back_up(url, file)
    assert sql(backup, "SELECT count(*) FROM ledger") == [(1,)]

    await back_up(url, backup, replace=True)

    assert sql(backup, "SELECT count(*) FROM ledger") == [(2,)]


@pytest.mark.sqlite
@pytest.mark.parametrize("name", ["mitra.db", "mitra.db-wal"])
async def test_a_backup_never_overwrites_the_database(program, name):
    await program.say("/new")

    with pytest.raises(OperatorError, match="the database itself"):
        await back_up(program.settings.database, program.home / name, replace=True)


async def test_the_wrong_database_does_not_pass_for_a_backup(program, tmp_path):
    with pytest.raises(OperatorError, match=r"There is no file|is empty"):
        await back_up(program.settings.database, tmp_path / "nightly.db")

    assert not (tmp_path / "nightly.db").exists()


@pytest.mark.sqlite
async def test_copying_to_postgres_needs_its_address(program, backup):
    with pytest.raises(OperatorError, match="Set MITRA_DATABASE_URL"):
        await copy_to_postgres(program.settings.database, backup, program.home)


@pytest.mark.postgres
async def test_an_installation_moves_to_postgres_with_its_open_cards(program, postgres):
    file, program.options["database_url"] = program.home / "mitra.db", None
    await program.say("/bought 10 NABIL 610")
    async with program.terminal() as session:
        purchase = {"side": "buy", "symbol": "NABIL", "quantity": 5, "price": 600}
        _, asking = await session.call("record_trade", purchase)
    program.use_postgres(postgres, "template0")
    url = program.settings.database
    with locked(file), pytest.raises(OperatorError, match="Stop it first"):
        await copy_to_postgres(url, file, program.home)

    code, _, errors = await program.shell("copy-to-postgres")

    assert (code, errors, await contents(url)) == (0, "", await contents(file))
    async with program.terminal() as session:
        await session.approve(asking)
    with pytest.raises(OperatorError, match="already has data"):
        await copy_to_postgres(url, file, program.home)
    assert (await program.holdings())["NABIL"][0] == 15
