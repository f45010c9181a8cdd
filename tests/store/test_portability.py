"""What the features rely on, and must get from either database."""

import asyncio
from datetime import date, timedelta

import pytest
from sqlalchemy import func, insert, select

from store.database import Database
from store.tables import holidays, limit_counts, outside_tools
from store.upsert import insert_missing, upsert
from tests.fakes.anthropic import calls, says
from tools.runtime.limits import Window, take


@pytest.fixture
async def database(program):
    async with Database.open(program.settings.database) as opened:
        yield opened


def days(**names):
    return [{"day": date(2026, 1, int(day[1:])), "name": name} for day, name in names.items()]


async def test_inserts_count_the_rows_that_they_changed(database):
    async with database.write() as tx:
        assert await insert_missing(tx, holidays, days(d1="a")) == 1
        assert await insert_missing(tx, holidays, days(d1="b")) == 0
        assert await insert_missing(tx, holidays, days(d1="b", d2="b", d3="b")) == 2
        assert await upsert(tx, holidays, days(d1="a")) == 0
        assert await upsert(tx, holidays, days(d1="a", d2="changed", d4="new")) == 2
        assert await upsert(tx, holidays, days(d5="first") + days(d5="second")) == 2
        assert (await tx.execute(insert(holidays), days(d6="a", d7="b"))).rowcount == 2


async def test_an_upsert_can_tell_whether_json_changed(database, clock):
    async def store(definition):
        async with database.write() as tx:
            row = {"name": "tool", "definition": definition, "accepted_at": clock()}
            return await upsert(tx, outside_tools, [row])

    assert [await store({"क": n}) for n in (1, 1, 2)] == [1, 0, 1]


async def test_a_cap_holds_when_several_processes_race_for_it(program, database, clock):
    window = Window("orders", "asha", cap=10, span=timedelta(hours=1))

    async def race():
        async with Database.open(program.settings.database) as own:
            for _ in range(8):
                async with own.write() as tx:
                    refused_until = await take(own, tx, window, clock())
                    await asyncio.sleep(0.002)  # lets a rival in, if nothing keeps it out
                granted.append(refused_until is None)

    granted = []
    await asyncio.gather(*(race() for _ in range(4)))

    [(total,)] = await database.rows(select(func.sum(limit_counts.c.amount)))
    assert (sum(granted), total, type(total)) == (10, 10, int)


async def test_a_nul_character_stops_nothing(bot, program, model):
    model.will(calls("get_stock_price", symbol="NAB\0IL"), calls("no\0tool"), says("Unknown."))

    answers = await bot.say("what of this\0 one, and why?")
    answers += await bot.command("price NAB\0IL")

    assert answers[0].text.startswith("Unknown.")
    assert (len(answers), program.count("tool_calls"), program.count("inbox")) == (2, 3, 0)
