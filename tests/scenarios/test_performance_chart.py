"""What the reply and the picture of /performance claim, in the demo market."""

from math import isnan

import pytest


@pytest.fixture
def drawn(program, monkeypatch):
    program.options["market"] = "demo"
    charts = []

    async def draw(chart):
        charts.append(chart)
        return b"picture"

    monkeypatch.setattr("messaging.charts.draw", draw)
    return charts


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


@pytest.mark.usefixtures("drawn")
async def test_doing_as_the_reply_says_brings_an_undated_holding_in(program):
    await program.say("/hold 100 NABIL wacc 500")
    advice = await program.say("/performance")

    async with program.terminal() as session:
        await session.approve(await session.say("/undo"))
    await program.say(next(line for line in advice.splitlines() if line.startswith("/bought")))

    assert "Total return" in await program.say("/performance")
