"""Opening, migrating and owning."""

import asyncio
import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from config.problems import OperatorError
from store.database import Database
from store.migrations import HEAD, alembic_config
from store.tables import metadata
from tests.postgres import DATABASE

# Adding a name here is a promise that the table holds nothing about any user.
IMPERSONAL = {"installation", "sources", "securities", "quotes", "prices", "profiles", "holidays"}
IMPERSONAL |= {"issue_terms", "company_reports", "disclosure_files", "index_months"}
IMPERSONAL |= {"dividends", "offerings", "disclosures", "whole_days", "outside_tools", "progress"}
IMPERSONAL |= {"brokers", "floorsheet_days", "floorsheet_sums", "floorsheet_brokers"}
IMPERSONAL |= {"floorsheet_securities", "floorsheet_largest", "floorsheet_pages"}
IMPERSONAL |= {"closed_end_navs", "open_ended_funds", "push_keys", "leases"}
HASHED = {"blocks", "seen_events", "limit_counts", "spend", "send_gaps"}


async def test_the_migrations_build_exactly_the_tables(program):
    def check(connection):
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert ScriptDirectory.from_config(alembic_config(connection)).get_heads() == [HEAD]

    async with Database.open(program.settings.database) as database, database.read() as connection:
        await connection.run_sync(check)


async def test_processes_that_start_together_create_the_tables_once(program, request):
    async def start():
        async with Database.open(program.settings.database) as database:
            return database.pseudonym("anyone")

    if DATABASE == "postgres":
        program.use_postgres(request.getfixturevalue("postgres"), "template0")

    pseudonyms = await asyncio.gather(*(start() for _ in range(4)))

    assert (len(set(pseudonyms)), program.count("installation")) == (1, 1)


def test_no_table_is_forgotten_by_export_and_deletion():
    for name, table in metadata.tables.items():
        expected = "public" if name in IMPERSONAL else "hashed" if name in HASHED else "personal"
        assert table.info.get("holds") == expected, f"say whose data {name} holds"
        assert (
            table.info["owner"] in table.c if expected == "personal" else "user_id" not in table.c
        )


@pytest.mark.sqlite
async def test_only_its_owner_can_read_the_file(program):
    async with Database.open(program.settings.database):
        assert stat.S_IMODE((program.home / "mitra.db").stat().st_mode) == 0o600


@pytest.mark.sqlite
async def test_a_database_from_a_newer_version_is_refused_untouched(program):
    await program.say("/new")
    program.sql("UPDATE alembic_version SET version_num = '9999'")
    before = (program.home / "mitra.db").read_bytes()

    with pytest.raises(OperatorError, match="Upgrade nepse-mitra"):
        await program.say("/new")
    assert (program.home / "mitra.db").read_bytes() == before


@pytest.mark.sqlite
async def test_a_file_that_is_not_a_database_is_named(program):
    program.home.mkdir()
    (program.home / "mitra.db").write_text("not a database " * 100)

    with pytest.raises(OperatorError, match=r"mitra\.db: file is not a database"):
        await program.say("/new")
