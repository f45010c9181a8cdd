"""One user's changes that are planned at the same moment wait for each other."""

import asyncio

from messaging.replies import Card
from store.unit_of_work import UnitOfWork
from tests.tools.runtime.test_runner import Done
from tools.context import Personal
from tools.definition import Risk, tool
from tools.results import Plan


async def test_a_tap_that_lost_a_race_is_not_overtaken_again(program, monkeypatch):
    """Whenever the first tap is being planned, a new one goes as far as the write lock."""
    applied, rivals, taps = [], [], []
    begin_if, has_tried = UnitOfWork.begin_if, asyncio.Event()

    async def noting(work, holds):
        tx = await begin_if(work, holds)
        has_tried.set()
        return tx

    async def change(context: Personal, number: int) -> Plan:
        """Makes every other plan out of date."""
        version = len(applied)

        async def is_current(connection):
            return len(applied) == version

        async def apply(tx):
            applied.append(number)
            return Done()

        if number == 0 and rivals:
            has_tried.clear()
            taps.append(asyncio.create_task(session.approve(rivals.pop(0))))
            await has_tried.wait()
        return Plan({"number": number}, Card(lines=("Change?",)), apply, is_current=is_current)

    monkeypatch.setattr(UnitOfWork, "begin_if", noting)
    program.tools = {"change": tool(Risk.HIGH)(change)}
    program.limits["pending_cards"] = 10
    async with program.terminal() as session:
        first, *others = [(await session.call("change", {"number": n}))[1] for n in range(10)]
        rivals += others

        outcomes = [await session.approve(first), *await asyncio.gather(*taps)]

    assert [outcome.payload.get("error") for outcome in outcomes] == [None] * 3
    assert applied == [1, 0, 2]
