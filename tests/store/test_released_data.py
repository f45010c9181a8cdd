"""What the last release stored still opens whole."""

import json
import sqlite3
from contextlib import closing

import pytest

from store.backups.restoring import restore
from tests import released
from tests.fakes.anthropic import says
from tests.harness import text_of
from tools.runtime.approvals import APPROVE


@pytest.fixture(params=[pytest.param("database", marks=pytest.mark.sqlite), "backup"])
async def original(request, program, tmp_path):
    """An untouched copy of the file that the program now has, upgraded or restored."""
    file = released.unpack(request.param, tmp_path / "original.db")
    if request.param == "backup":
        await restore(program.settings.database, file, program.home, program.clock())
    else:
        released.unpack("database", program.home / "mitra.db")
        async with program.assistant():
            pass
    return file


@pytest.mark.sqlite
async def test_every_row_is_still_there(program, original):
    with closing(sqlite3.connect(original)) as old:
        assert old.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
        names = old.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        filled = set()
        for table in {name for (name,) in names} - {"alembic_version", "sqlite_sequence"}:
            rows = old.execute(f"SELECT * FROM {table}")
            columns = ", ".join(f'"{name}"' for name, *_ in rows.description)
            now = program.sql(f"SELECT {columns} FROM {table}")
            assert sorted(map(repr, now)) == sorted(map(repr, rows)), table
            filled |= {table} if now else set()

    assert filled >= {"ledger", "conversations", "approvals", "alerts", "digests"}


@pytest.mark.usefixtures("original")
async def test_the_answers_are_the_same_and_the_conversation_goes_on(program, model):
    holdings = {symbol: list(figures) for symbol, figures in (await program.holdings()).items()}
    answers = {"holdings": holdings, "ledger": await program.say("/ledger")}
    model.will(says("You sold five."))

    assert answers == released.expected()
    assert "You sold five." in await program.say("what did I tell you?")
    assert "five of my telecom shares" in json.dumps(model.requests[-1]["messages"])


@pytest.mark.usefixtures("original")
async def test_the_pending_cards_can_be_approved(program):
    cards = dict(program.sql("SELECT tool, id FROM approvals WHERE status = 'pending'"))
    before = (await program.holdings())["NTC"][0]

    async with program.terminal() as session:
        for tool in ("record_trade", "place_paper_order", "undo_change", "import_file"):
            assert "✅" in text_of(await session.tap(f"{APPROVE}:{cards[tool]}")), tool

    assert (await program.holdings())["NTC"][0] == before - 5 + 10
    assert program.count("paper_orders") == 1
    # The import has folded the copies that the release stored.
    assert program.sql("SELECT count(*) FROM ledger WHERE source = 'trades'") == [(6,)]
