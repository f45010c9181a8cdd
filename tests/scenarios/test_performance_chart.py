"""What the reply and the picture of /performance claim, in the demo market."""

from datetime import date
from math import isnan

import pytest

from tests.harness import NO_ADDRESSES


@pytest.fixture
def drawn(drawn, program):
    program.options["market"] = "demo"
    return drawn


@pytest.mark.parametrize("period", ["", "2026-02-02 2026-06-01"])
async def test_made_up_figures_say_so_in_the_text_and_on_the_picture(program, drawn, period):
    await program.say("/bought 100 NABIL 500 2026-01-05")

    reply = await program.say(f"/performance {period}")

    assert "· demo (made up)" in reply
    assert "nepse-data" not in reply
    assert drawn[0].frame.footer.endswith("demo (made up)")


async def test_no_value_is_drawn_before_the_prices_begin(program, drawn):
    await program.say("/bought 300 EBL 600 2072-04-17")

    reply = await program.say("/performance")

    assert min(day.year for day, value in drawn[0].value.points if not isnan(value)) >= 2024
    assert drawn[0].invested.points[0][0].year == 2015
    assert "shows no value on days" in reply


def days_of(line):
    return [day for day, value in line.points if not isnan(value)]


async def test_an_unpriced_holding_leaves_the_others_on_the_chart(program, drawn, clock):
    clock.set("2026-02-20 16:00")
    await program.say("/bought 100 NABIL 500 2026-01-05")
    await program.say("/received ipo 10 EBL 100 2026-01-05")
    await program.say("/performance")
    program.sql("DELETE FROM prices WHERE symbol = 'EBL' AND day < '2026-02-02'")

    reply = await program.say("/performance")
    await program.say("/performance NABIL")

    _, both, nabil = drawn
    assert days_of(both.value)[0] == date(2026, 2, 2)
    assert days_of(both.part_of_value)[-1] == date(2026, 2, 1)
    assert both.part_of_value.points[:28] == nabil.value.points[:28]
    assert nabil.part_of_value is None
    assert "lack some days' prices of EBL. The chart's dashed line counts only" in reply
    assert "old price" not in reply


async def test_old_prices_are_dated_and_their_line_stops(program, drawn, clock):
    del program.options["market"]
    await program.say("/bought 100 NABIL 500 2026-08-03")
    fresh = await program.call("get_performance")
    program.options |= NO_ADDRESSES
    clock.set("2026-12-01 16:00")

    reply, stale = await program.say("/performance"), await program.call("get_performance")

    assert "Valued at the old price of 2026-08-21 (5 Bhadra 2083): NABIL" in reply
    assert "XIRR counts the days since" in reply
    assert (fresh["oldest_stale_price"], stale["oldest_stale_price"]) == (None, "2026-08-21")
    growth = stale["end_value"] / stale["cash_paid"]
    assert stale["xirr_percent"] == pytest.approx(100 * (growth ** (365 / 120) - 1), abs=0.01)
    assert days_of(drawn[-1].value)[-1] == date(2026, 8, 21)
    assert days_of(drawn[-1].invested)[-1] == date(2026, 12, 1)


@pytest.mark.usefixtures("drawn")
async def test_doing_as_the_reply_says_brings_an_undated_holding_in(program):
    await program.say("/hold 100 NABIL wacc 500")
    advice = await program.say("/performance")

    async with program.terminal() as session:
        await session.approve(await session.say("/undo"))
    await program.say(next(line for line in advice.splitlines() if line.startswith("/bought")))

    assert "Total return" in await program.say("/performance")
