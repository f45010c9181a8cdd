"""What `doctor` says of the market's sources, and of stored data."""

import pytest

from config.feeds import FEEDS
from tests.fakes.nepse import FAULTS
from tests.fakes.open_data import dividend
from tests.scenarios.operator.doctor.reports import report, the_one_problem

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("fault", FAULTS)
async def test_any_fault_in_the_price_list_fails_that_check_alone(program, nepse, fault):
    nepse.faults["today-price"] = fault

    assert (await the_one_problem(program)).startswith("NEPSE: FAIL Prices: ")


async def test_a_failed_handshake_is_one_failure(program, nepse):
    nepse.faults["prove"] = "forbidden"

    assert "The handshake failed" in await the_one_problem(program)


async def test_a_stale_mirror_fails_but_holidays_do_not_count(program, nepse):
    nepse.as_of = "2026-08-14T15:00:00"
    prices, indices = await report(program, "FAIL")
    assert "Prices are of 2026-08-14. Trading days since: 5." in prices
    assert "Indices are of 2026-08-14" in indices

    nepse.holidays |= {f"2026-08-{day}": "A festival" for day in range(17, 22)}

    assert await report(program) == []


async def test_a_feed_that_froze_while_open_fails(program, nepse, clock):
    clock.set("2026-08-21T13:00")
    nepse.state, nepse.as_of = "OPEN", "2026-08-21T12:58:00"
    assert await report(program) == []

    clock.advance(minutes=30)

    assert "its figures have stopped" in await the_one_problem(program)


@pytest.mark.parametrize(
    ("path", "rows", "words"),
    [
        ("dividend/history.json", [{"ticker": "NTC"}], "FAIL dividend/history.json has changed"),
        ("prices/NABIL.csv", [], "FAIL NABIL.csv has changed shape"),
        ("dividend/history.json", [dividend("NTC", "", seen="2026-08-05")], "than 2026-08-05"),
    ],
)
async def test_a_data_set_that_changed_or_stopped_is_named(program, open_data, path, rows, words):
    open_data.publish(path, rows)

    assert words in await the_one_problem(program)


async def test_a_stored_market_is_judged_without_a_request(program, nepse, open_data, clock):
    program.options["market"] = "stored"
    assert "no prices are stored" in await the_one_problem(program)
    assert nepse.requests == open_data.requests == []

    program.options["market"] = "live"
    await program.say("/price NABIL")
    program.options["market"] = "stored"
    assert await report(program) == []

    clock.advance(days=7)
    assert "end on 2026-08-21" in await the_one_problem(program)


async def test_an_added_feed_is_not_asked(program, nepse, open_data, monkeypatch):
    monkeypatch.setitem(FEEDS, "added", FEEDS["live"])
    program.options["market"] = "added"

    assert "no prices are stored" in await the_one_problem(program)
    assert nepse.requests == open_data.requests == []


async def test_stored_data_whose_last_fetch_failed_is_not_called_old(program, open_data, clock):
    await program.say("/dividends NTC")
    open_data.files["dividend/history.json"] = "<html>"
    clock.advance(hours=7)
    await program.say("/dividends NTC")
    program.options["market"] = "stored"

    problem = await the_one_problem(program)

    assert "Dividends: stored up to 2026-08-21, and the last fetch failed." in problem


async def test_each_kind_of_stored_data_is_judged_by_its_own_age(program, clock):
    await program.say("/dividends NTC")
    program.options["market"] = "stored"
    findings = await report(program, "ok", "note")
    assert "Market: ok Dividends: stored up to 2026-08-21." in findings
    assert "Market: note Floorsheet: nothing is stored." in findings

    clock.advance(days=7)

    assert "Dividends: nothing newer than 2026-08-21" in " ".join(await report(program))
