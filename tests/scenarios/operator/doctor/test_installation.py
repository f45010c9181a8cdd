"""What `doctor` says of the settings and the database."""

import socket
import sqlite3
from contextlib import closing

import pytest

from tests.scenarios.operator.doctor.reports import report, the_one_problem

pytestmark = pytest.mark.slow


async def test_a_misspelt_setting_is_named_with_the_right_one(program, tmp_path, monkeypatch):
    (tmp_path / ".env").touch(0o600)
    (tmp_path / ".env").write_text("MITRA_ACESS=open\n")
    monkeypatch.setenv("MITRA_LIMITS__ALERTS", "5")

    assert await the_one_problem(program) == (
        "Settings: warn MITRA_ACESS, in .env, is no setting and is ignored. "
        "Mend: Rename it to MITRA_ACCESS."
    )


async def test_settings_that_others_can_read_are_pointed_out(program):
    program.home.mkdir()
    (program.home / "settings.toml").touch()
    (program.home / "settings.toml").chmod(0o644)

    assert "Mend: chmod 600" in await the_one_problem(program)


async def test_a_ca_file_without_a_certificate_is_named(program, tmp_path):
    (tmp_path / "ca.pem").write_text("<html>Not found</html>")
    program.options["nepse_ca_file"] = tmp_path / "ca.pem"

    assert "Mend: MITRA_NEPSE_CA_FILE must name a PEM file" in (await report(program))[0]


async def test_a_port_that_is_taken_is_found_before_run_finds_it(program, telegram):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        program.options["http_port"] = taken.getsockname()[1]

        assert "MITRA_HTTP_PORT" in await the_one_problem(program)


async def test_a_private_bot_that_admits_nobody_is_pointed_out(program, telegram):
    program.options["access"] = "private"

    assert "nobody on Telegram has been let in" in await the_one_problem(program)


async def test_a_database_from_a_newer_version_fails(program):
    assert await report(program) == []
    program.sql("UPDATE alembic_version SET version_num = '9999'")

    assert "Upgrade nepse-mitra" in await the_one_problem(program)


@pytest.mark.sqlite
async def test_a_damaged_page_fails_though_the_database_opens(program):
    await program.say("/price NABIL")
    path = program.home / "mitra.db"
    with closing(sqlite3.connect(path)) as connection:
        [(size,)] = connection.execute("PRAGMA page_size")
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'quotes'")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * 64)

    assert "nepse-mitra restore" in await the_one_problem(program)


async def test_a_postgres_server_that_is_down_fails_without_its_password(program):
    program.options["database_url"] = "postgresql://mitra:hunter2@127.0.0.1:9/mitra"

    problem = await the_one_problem(program)

    assert ("the server is up" in problem, "hunter2" in problem) == (True, False)
