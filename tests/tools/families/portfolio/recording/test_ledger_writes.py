"""Changes are worked out before the write lock is taken, and a ledger's size is bounded."""

import asyncio

import pytest

from agent.routing.callers import identify
from messaging.events import Message
from portfolio import ledger
from store.unit_of_work import UnitOfWork
from tests.harness import text_of
from tests.portfolio.exports import CLIENT, TRADES, as_csv
from tools import accounts
from tools.families.portfolio.recording import basis

TRADE = {"symbol": "NABIL", "price": 610}


@pytest.fixture
def send_fills(program, tmp_path):
    async def send(count):
        fills = ([CLIENT, "NABIL", f"2025030301{n:06}", "", "Buy", 10, 500] for n in range(count))
        (path := tmp_path / "trades.csv").write_bytes(as_csv([TRADES[0], *fills]))
        return await program.send(path)

    return send


async def test_a_row_is_stored_once_and_stays_while_any_file_has_it(program, send_fills):
    for count in (3, 4, 5):
        await send_fills(count)
    assert program.count("ledger") == 5

    for number, rows in ((1, 5), (3, 4), (2, 0)):
        async with program.terminal() as session:
            await session.approve(await session.say(f"/undo {number}"))
        assert program.count("ledger") == rows
        assert sum(units for units, _ in (await program.holdings()).values()) == rows * 10


async def test_a_ledger_past_the_limit_is_kept_and_cannot_grow(program, send_fills, monkeypatch):
    await send_fills(5)
    monkeypatch.setattr(ledger, "MOST_ROWS", 4)

    assert "Yours has 5, and this would add 2" in await send_fills(7)
    assert "A ledger can have 4 rows" in await program.say("/bought 1 NABIL 610")
    assert (await program.holdings())["NABIL"][0] == 50


@pytest.mark.parametrize(("units", "recorded"), [(10, 1), (5, 2)])
async def test_of_racing_sales_the_loser_is_worked_out_again(program, monkeypatch, units, recorded):
    await program.say("/bought 10 NABIL 610 2026-08-03")
    both, compute, previews = asyncio.Barrier(2), basis.compute, []

    async def side_by_side(*arguments):
        previews.append(arguments)
        if len(previews) <= 2:
            await both.wait()
        return await compute(*arguments)

    monkeypatch.setattr(basis, "compute", side_by_side)
    async with program.terminal() as session:
        turns = await asyncio.gather(*(session.say(f"/sold {units} NABIL 610") for _ in "ab"))

    said = "\n".join(map(text_of, turns))
    assert (len(previews), said.count("Recorded")) == (3, recorded)
    assert ("has 0 free to sell" if recorded == 1 else "You now hold 0") in said


async def test_calls_after_a_write_in_the_same_command_see_it(program):
    async with program.terminal() as session:
        assistant, message = (
            session._assistant,
            Message(conversation=session._conversation, text=""),
        )
        async with UnitOfWork.on(assistant.services.database) as work:
            caller = await identify(assistant.services, message, work)
            for side, units in (("buy", 10), ("sell", 4)):
                trade = TRADE | {"side": side, "quantity": units}
                await assistant.runner.call(caller, "command", "record_trade", trade)
            outcome = await assistant.runner.call(caller, "command", "get_portfolio", {})

    assert outcome.payload["holdings"][0]["quantity"] == 6
    assert program.count("ledger") == 2


async def test_a_child_process_gives_the_same_answers(program, send_fills, monkeypatch):
    await send_fills(5)
    in_process = await program.call("get_portfolio")
    monkeypatch.setattr(accounts, "MOST_ROWS_IN_PROCESS", 0)

    assert await program.call("get_portfolio") == in_process
    assert "50 → 60" in await send_fills(6)
    assert "You now hold 55" in await program.say("/sold 5 NABIL 610")
