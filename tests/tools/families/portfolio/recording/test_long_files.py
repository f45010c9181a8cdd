"""A long file or ledger is not gone through value by value in the main process."""

import json

import pytest
from sqlalchemy import select
from sqlalchemy.engine.default import DefaultExecutionContext

from agent.routing.callers import identify
from messaging.events import Message
from portfolio import previews
from store import personal
from store.columns import Exact
from store.tables import metadata
from store.unit_of_work import UnitOfWork
from tests.portfolio.exports import CLIENT, TRADES, as_csv
from tools import results
from tools.runtime import log

ROWS = 2100


@pytest.fixture
def trade_book(tmp_path):
    fills = ([CLIENT, "NABIL", f"2025030301{n:06}", "", "Buy", 10, 500.25] for n in range(ROWS))
    (path := tmp_path / "trades.csv").write_bytes(as_csv([TRADES[0], *fills]))
    return path


@pytest.fixture
def count_calls(monkeypatch):
    def count_calls(owner, name):
        calls, function = [], getattr(owner, name)

        def counted(*arguments):
            calls.append(arguments)
            return function(*arguments)

        monkeypatch.setattr(owner, name, counted)
        return calls

    return count_calls


async def test_a_long_files_rows_are_neither_converted_nor_bound_one_by_one(
    program, trade_book, count_calls
):
    converted, parsed = count_calls(results, "_plain"), count_calls(previews, "parse_lines")
    bound = count_calls(DefaultExecutionContext, "pre_exec")

    assert "Imported" in await program.send(trade_book)

    assert program.count("ledger") == ROWS
    assert len(converted) < 100
    assert parsed == []
    assert 0 < max(len(context.parameters) for (context,) in bound) < 100


async def test_an_export_converts_a_ledger_in_a_child(program, trade_book, count_calls):
    await program.send(trade_book)
    async with program.terminal() as session:
        converted = count_calls(Exact, "process_result_value")
        turn = await session.say("/export")

    rows = json.loads(turn.replies[0].post.file.content)["tables"]["ledger"]
    assert [row["reference"] for row in rows] == [f"2025030301{n:06}" for n in range(ROWS)]
    assert {(row["day"], row["quantity"], row["price"]) for row in rows} == {
        ("2025-03-03", 10, 500.25)
    }
    assert len(converted) < ROWS


async def test_packed_rows_unpack_to_what_a_plain_query_gives(program, trade_book):
    await program.send(trade_book)
    async with program.terminal() as session:
        database, user = session._assistant.services.database, session._conversation.user
        tables = personal.unpack(await personal.collect_packed(database, user))
        for name in ("ledger", "approvals", "tool_calls"):
            table = metadata.tables[name]
            rows = await database.rows(select(table).order_by(*table.primary_key))
            assert tables[name] == [row._asdict() for row in rows] != []


async def test_a_row_that_is_not_valid_is_refused(program):
    row = ["NTC", "holding", "not a date", 5, None, None, ""]
    arguments = {"source": "values", "rows": [row], "skipped": []}
    async with program.terminal() as session:
        assistant = session._assistant
        message = Message(conversation=session._conversation, text="")
        async with UnitOfWork.on(assistant.services.database) as work:
            caller = await identify(assistant.services, message, work)
            outcome = await assistant.runner.call(caller, "command", "import_file", arguments)
    assert outcome.payload["error"] == "bad_arguments"


def test_the_log_reads_only_the_start_of_long_arguments():
    arguments = {"rows": [*["the secret"] * 100, object()]}  # the last cannot be written as JSON
    assert log.start_of(arguments, 30, ["the secret"]) == '{"rows":["[redacted]","[redact'
