"""Histories, missed days and announcements, from NEPSE and the open data sets."""

import asyncio
import json
import os
from dataclasses import replace

import pytest

from tests.fakes.nepse import FAULTS
from tests.fakes.server import until
from tests.samples import SAMPLE_ARGUMENTS
from tools.definition import Risk
from tools.registry import TOOLS

DAYS = {"2026-08-18": (500, "nan"), "2026-08-19": (550, 10), "2026-08-20": (600, 9.09)}
CHART_EVERY = int(os.environ.get("MITRA_TEST_CHART_EVERY", "40"))


def closes(program, symbol):
    query = "SELECT day, close / 1e4 FROM prices WHERE symbol = ? ORDER BY day"
    return dict(program.sql(query, symbol))


async def test_a_history_is_fetched_when_first_asked_for_and_only_then(program, open_data, clock):
    open_data.publish_prices("NABIL", DAYS)

    first = await program.call("get_price_history", symbol="NABIL")
    clock.advance(hours=20)
    await program.call("get_price_history", symbol="NABIL", period="1w")

    assert (first["start_close"], first["end_close"], first["return_percent"]) == (
        500,
        612.3,
        22.46,
    )
    assert open_data.requests == ["prices/NABIL.csv"]


async def test_nepse_supplies_what_a_stale_or_missing_file_lacks(program, open_data, nepse):
    open_data.publish_prices("NABIL", {"2026-07-30": (450, "nan")})
    nepse.past = {"NABIL": {"2026-08-20": (600, 550)}, "NBF2": {"2026-08-20": (9.9, 9.8)}}

    for symbol in ("NABIL", "NBF2"):
        await program.call("get_price_history", symbol=symbol)

    assert list(closes(program, "NABIL").values()) == [450, 600, 612.3]
    assert list(closes(program, "NBF2").values()) == [9.9, 9.87]


async def test_the_data_set_is_a_dated_fallback_while_nepse_is_down(
    program, open_data, nepse, clock
):
    await program.call("get_index_value")
    nepse.faults["/"] = "server_error"
    open_data.publish_prices("NABIL", {"2026-08-21": (612.3, 2.05), "2026-08-24": (620, 1.26)})
    clock.set("2026-08-25T16:00")

    answer = await program.say("/price NABIL")

    assert "Rs 620.00" in answer
    assert "nepse-data (open data set) · ⚠ stale: last known, 1 day old" in answer


@pytest.mark.usefixtures("open_data")
async def test_the_running_bot_fills_the_days_that_it_missed(program, nepse, clock):
    await program.call("get_index_value")
    clock.set("2026-08-31T16:00")
    nepse.as_of = "2026-08-31T15:00:00"
    missed = {f"2026-08-{day}": (600 + day, 599 + day) for day in (24, 25, 26, 27)}
    nepse.past = {"NABIL": missed, 58: {"2026-08-24": 2700}}

    async with program.assistant() as assistant:
        await assistant.services.exchange.keep_up(most=100)
        asked = len(nepse.requests)
        await assistant.services.exchange.keep_up(most=100)

    assert list(closes(program, "NABIL").values()) == [612.3, 624, 625, 626, 627, 612.3]
    assert closes(program, "^NEPSE")["2026-08-24"] == 2700
    assert len(nepse.requests) == asked


@pytest.mark.slow
async def test_sync_goes_on_where_it_was_interrupted(program, open_data):
    for symbol in ("NABIL", "HBL", "NTC"):
        open_data.publish_prices(symbol, DAYS)
    open_data.gates["prices/NTC.csv"] = gate = asyncio.Event()
    process = await program.spawn("market", "sync", stderr=asyncio.subprocess.DEVNULL)
    await until(lambda: "prices/NTC.csv" in open_data.requests)
    process.kill()
    await process.wait()
    gate.set()

    code, report, _ = await program.shell("market", "sync")

    assert [open_data.requests.count(f"prices/{s}.csv") for s in ("NABIL", "HBL", "NTC")] == [
        1,
        1,
        2,
    ]
    assert len(closes(program, "NTC")) == 4
    assert (code, "history: 26 fetched, data to 2026-08-20" in report) == (0, True)


async def test_sync_reports_a_source_that_changed_shape(program, open_data):
    open_data.publish("dividend/history.json", {"data": []})

    code, report, _ = await program.shell("market", "sync")

    assert (code, "dividends: 0 fetched; 1 failed: its file has changed shape" in report) == (
        1,
        True,
    )


async def test_a_thousand_users_cause_no_more_requests_than_one(program, nepse):
    async def requests_for(users):
        nepse.requests.clear()
        async with program.assistant() as assistant:
            exchange = assistant.services.exchange

            async def ask(symbol):
                return await exchange.quote((await exchange.board()).securities[symbol])

            quotes = await asyncio.gather(*map(ask, ["NABIL", "QUIET"] * users))
        assert {str(quote.bar.close) for quote in quotes} == {"612.3", "410"}
        (program.home / "mitra.db").unlink()
        return len(nepse.requests)

    assert await requests_for(1000) == await requests_for(1)


@pytest.mark.parametrize("fault", FAULTS)
async def test_no_fault_in_any_endpoint_lets_a_wrong_figure_through(program, nepse, clock, fault):
    """Each figure is either what a healthy exchange gives, or unknown."""
    nepse.state, nepse.as_of = "OPEN", "2026-08-21T12:00:00"
    nepse.past = {"NABIL": {"2026-08-20": (600, 550)}}
    clock.set(nepse.as_of)
    wanted = {
        "get_stock_price": ("price", "change"),
        "get_index_value": ("value", "change"),
        "get_company_profile": ("market_cap", "eps", "pe", "depth", "price_limits"),
        "get_market_summary": ("index", "turnover", "advancers"),
        "get_price_history": ("end_close", "return_percent"),
    }

    async def figures():
        async with program.terminal() as session:
            replies = {n: (await session.call(n, SAMPLE_ARGUMENTS[n]))[0].payload for n in wanted}
        (program.home / "mitra.db").unlink()
        assert "tool_failed" not in json.dumps(replies)
        return {
            (name, field): replies[name].get(field) for name in wanted for field in wanted[name]
        }

    right = await figures()
    assert None not in right.values()
    for path in (
        "today-price",
        "nepse-index",
        "company/list",
        "nots/security/131",
        "profile/",
        "reports/",
        "marketdepth/",
        "security/price/",
        "holiday/",
    ):
        nepse.faults = {path: fault}

        for figure, value in (await figures()).items():
            assert value in (right[figure], None), (path, figure)


@pytest.mark.usefixtures("real_market")
async def test_every_market_tool_answers_for_every_real_security(program):
    program.limits |= {"conversation_tool_calls_per_hour": 10**6, "user_tool_calls_per_hour": 10**6}
    by_symbol = [
        t for t in TOOLS.values() if t.risk is Risk.LOW and "symbol" in t.input_schema["properties"]
    ]
    program.tools = {tool.name: replace(tool, offered=True) for tool in by_symbol}
    symbols = [symbol for (symbol,) in program.sql("SELECT symbol FROM securities")]
    answered, errors = 0, {}
    async with program.terminal() as session:
        for position, symbol in enumerate(symbols):
            for tool in by_symbol:
                more = {"kind": "dividends"} if tool.name == "get_announcements" else {}
                # A chart takes a third of a second, so all are drawn only on request.
                if tool.name == "get_price_history" and not position % CHART_EVERY:
                    more = {"chart": True}
                outcome, _ = await session.call(
                    tool.name, SAMPLE_ARGUMENTS[tool.name] | {"symbol": symbol} | more
                )

                json.dumps(outcome.payload, allow_nan=False)
                errors[outcome.payload.get("error")] = symbol
                answered += outcome.status == "ok"
    expected = {None, "no_price", "no_current_price", "delisted", "no_history"}
    expected |= {"no_floorsheet", "not_a_fund"}
    assert {error: errors[error] for error in errors.keys() - expected} == {}
    assert answered > 3 * len(symbols) > 1800
