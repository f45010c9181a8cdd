"""The floorsheet from NEPSE and from the archive, over the wire."""

import asyncio
import json

import pytest

from tests.fakes import floorsheet
from tests.fakes.nepse import FAULTS
from tests.fakes.server import until

PAGES = "/api/nots/nepse-data/floorsheet"


@pytest.fixture(autouse=True)
def _a_short_past(program, open_data):
    program.options["floorsheet_days"] = 5


async def sync(program):
    async with program.assistant() as assistant:
        await assistant.services.exchange.refresh()
        await assistant.services.exchange.floorsheet.fetch_all()


def traded(nepse):
    return [c for c in nepse.companies.values() if c.price and not c.last_traded]


def archive(open_data, nepse, day, without=0):
    rows = floorsheet.trades(day, traded(nepse))[without:]
    open_data.publish(f"floor_sheet/daily/{day}.json", floorsheet.archived(day, rows))


def error_of(program, source):
    return program.sql("SELECT error FROM sources WHERE name = ?", source)[0][0]


async def floorsheet_among_sources(program):
    return (await program.say("/sources")).partition("Floorsheet")[2].partition("\n\n")[0]


def stored_days(program):
    return program.sql("SELECT day, source, trades FROM floorsheet_days ORDER BY day")


async def test_a_closed_day_is_fetched_once_in_pages_and_checked(program, nepse):
    nepse.largest_page = 10

    await sync(program)
    await sync(program)
    nabil = await program.call("get_broker_activity", symbol="NABIL")

    assert nepse.requests.count(PAGES) == 4
    assert (nabil["complete"], nabil["stale"], nabil["source"]) == (True, False, "NEPSE")
    assert [(row["broker"], row["net_quantity"]) for row in nabil["net_buyers"]] == [
        (58, 80_000),
        (34, 20_000),
        (101, 3_000),
    ]
    [seller] = nabil["net_sellers"]
    assert (seller["name"], seller["net_quantity"]) == ("Karnali Capital Pvt. Ltd.", -103_000)
    assert program.count("floorsheet_pages") == 0
    assert (await floorsheet_among_sources(program)).endswith("· NEPSE")


async def test_only_a_brokers_number_and_name_are_kept(program):
    await sync(program)

    assert dict(program.sql("SELECT * FROM brokers")) == floorsheet.BROKERS


async def test_the_list_of_brokers_comes_from_the_archive_when_nepses_fails(
    program, nepse, open_data
):
    nepse.faults["/member"] = "forbidden"
    open_data.publish("other/brokers.json", floorsheet.members())

    await sync(program)

    assert program.count("brokers") == 4


@pytest.mark.parametrize(("time", "state"), [("14:00", "OPEN"), ("15:05", "CLOSE")])
async def test_nothing_is_asked_until_after_the_close(program, nepse, clock, time, state):
    clock.set(f"2026-08-21T{time}")
    nepse.state, nepse.as_of = state, f"2026-08-21T{time}:00"

    await sync(program)

    assert PAGES not in nepse.requests


async def test_an_interrupted_day_goes_on_from_its_next_page(program, nepse, monkeypatch):
    nepse.largest_page, gate, page = 10, asyncio.Event(), nepse.page

    def hang_after_the_second(request, rows):
        if nepse.requests.count(PAGES) == 2:
            nepse.faults["floorsheet"] = gate
        return page(request, rows)

    monkeypatch.setattr(nepse, "page", hang_after_the_second)
    running = asyncio.create_task(sync(program))
    await until(lambda: nepse.requests.count(PAGES) == 3)
    running.cancel()
    await asyncio.wait([running])
    assert stored_days(program) == []
    gate.set()

    await sync(program)

    assert nepse.requests.count(PAGES) == 3 + 2
    assert stored_days(program) == [("2026-08-21", "nepse", 32)]


async def test_a_page_that_hangs_stops_neither_the_board_nor_a_user(program, nepse, clock):
    nepse.faults["floorsheet"] = gate = asyncio.Event()
    async with program.assistant() as assistant:
        exchange = assistant.services.exchange
        await exchange.refresh()
        fetching = asyncio.create_task(exchange.floorsheet.keep_up())
        await until(lambda: PAGES in nepse.requests)
        nepse.trade("NABIL", price=615)
        clock.advance(hours=1)

        await exchange.refresh()
        profile = await exchange.profile(exchange.last_known.securities["NABIL"])

        assert (exchange.last_known.quotes["NABIL"].bar.close, profile.eps) == (615, 30)
        assert not fetching.done()
        gate.set()
        await fetching


async def test_a_repeated_page_does_not_stand_in_for_a_lost_one(program, nepse):
    async with program.assistant() as assistant:
        await assistant.services.exchange.refresh()
        nepse.largest_page, nepse.repeats_first_page = 10, True
        await assistant.services.exchange.floorsheet.fetch_all()

    assert error_of(program, "floorsheet") == "only 10 of 32 trades arrived"
    assert (stored_days(program), program.count("floorsheet_pages")) == ([], 0)


@pytest.mark.parametrize("fault", sorted(FAULTS.keys() - {"too_many"}))
async def test_a_fault_is_reported_and_never_read_as_no_trades(program, nepse, fault):
    nepse.faults["floorsheet"] = fault

    await sync(program)

    assert error_of(program, "floorsheet")
    assert "could not be read" in await program.say("/floorsheet NABIL")


@pytest.mark.parametrize(
    ("day", "named", "error"),
    [("2026-08-21", False, "has not yet named"), ("2026-08-20", True, "sent those of 2026-08-20")],
)
async def test_trades_that_cannot_be_used_are_not_stored(program, nepse, day, named, error):
    rows = floorsheet.trades(day, traded(nepse), named)
    page = {"content": rows, "totalPages": 1, "totalElements": len(rows)}
    nepse.replies["/nepse-data/floorsheet"] = floorsheet.reply(page, rows)

    await sync(program)

    assert error in error_of(program, "floorsheet")
    assert stored_days(program) == []


async def test_the_archive_fills_the_past_as_far_as_days_are_kept(program, nepse, open_data):
    for day in ("2026-08-14", "2026-08-18", "2026-08-20"):
        archive(open_data, nepse, day)

    await sync(program)
    week = await program.call("get_broker_activity", symbol="NABIL", start="2026-08-18")

    assert [day for day, _, _ in stored_days(program)] == ["2026-08-18", "2026-08-20", "2026-08-21"]
    assert week["net_buyers"][0]["net_quantity"] == 240_000
    assert week["warnings"] == [
        "⚠ Not checked against the day's totals, so trades may be missing: 2026-08-18, 2026-08-20.",
        "⚠ Left out, as I have no floorsheet: 2026-08-19.",
    ]


async def test_ids_on_no_list_come_from_the_archives_table_or_are_called_unknown(
    program, nepse, open_data
):
    day = floorsheet.archived("2026-08-20", floorsheet.trades("2026-08-20", traded(nepse)))
    day["transactions"][0][1], day["transactions"][1][1] = 7001, 7002
    open_data.publish("floor_sheet/daily/2026-08-20.json", day)
    open_data.publish("floor_sheet/lookups/stocks.json", {"7001": {"symbol": "NABILP"}})

    await sync(program)
    promoters = await program.call("get_broker_activity", symbol="nabilp", end="2026-08-20")

    assert (promoters["symbol"], promoters["trades"]) == ("NABILP", 1)
    assert "⚠ Trades in securities that I cannot identify: 1." in promoters["warnings"]


async def test_a_day_that_is_cut_short_says_so_until_a_whole_copy_comes(
    program, nepse, open_data, clock
):
    nepse.faults["floorsheet"] = "forbidden"
    archive(open_data, nepse, "2026-08-21", without=1)
    await sync(program)
    cut = await program.call("get_broker_activity", symbol="FRESH")
    archive(open_data, nepse, "2026-08-21")
    clock.advance(hours=4)

    await sync(program)

    assert cut["warnings"] == [
        "⚠ The floorsheet of 2026-08-21 is cut short (securities affected: 1). "
        "It lacks 456 units of FRESH."
    ]
    assert (await program.call("get_broker_activity", symbol="FRESH"))["complete"]


async def test_an_archive_that_has_changed_shape_says_so(program, open_data):
    open_data.files["floor_sheet/daily/2026-08-20.json"] = json.dumps({"rows": []})

    await sync(program)

    assert "changed shape: 2026-08-20.json" in error_of(program, "floorsheet_archive")
    assert "⚠" in await floorsheet_among_sources(program)


async def test_an_old_floorsheet_is_called_stale_unless_its_day_was_asked_for(program, clock):
    await sync(program)
    clock.set("2026-08-25T18:00")

    assert (await program.call("get_broker_activity"))["stale"]
    assert "stale" in await floorsheet_among_sources(program)
    assert not (await program.call("get_broker_activity", end="2026-08-21"))["stale"]


async def test_days_past_the_setting_are_deleted(program, nepse, open_data):
    archive(open_data, nepse, "2026-08-19")
    await sync(program)
    program.options["floorsheet_days"] = 2

    await sync(program)

    for table in ("days", "sums", "brokers", "securities", "largest"):
        assert program.sql(f"SELECT DISTINCT day FROM floorsheet_{table}") == [("2026-08-21",)]


async def test_with_no_days_to_keep_nothing_is_fetched(program, nepse, open_data):
    program.options["floorsheet_days"] = 0

    await sync(program)

    assert (PAGES in nepse.requests, open_data.requests) == (False, [])


async def test_without_a_running_bot_an_answer_fetches_the_archives_last_days(
    program, nepse, open_data
):
    archive(open_data, nepse, "2026-08-21")

    answer = await program.call("get_broker_activity", broker="narayani")

    assert (answer["broker"], answer["broker_turnover"]["rank"]) == (58, 1)
    assert answer["source"] == "yonepse (open data set)"
