"""Funds' NAVs and debentures' terms, from the data sets to the card."""

import json
from datetime import date
from decimal import Decimal

import pytest

from market.datasets.loading import Loader
from market.datasets.reading import BadShape, Tally
from market.funds import debentures, nav_files
from market.funds.navs import Nav
from market.funds.symbols import KNOWN_NAMES, open_ended_named
from market.sync import saved_board
from market.values import Bar, Security
from tests.fakes.anthropic import calls, says
from tests.fakes.nepse import Company
from tests.fakes.open_data import dividend
from tests.shared import shared

TODAY = date(2026, 12, 1)


async def listed(program, *rows):
    """Each row is a symbol, its name and kind, and its close on a day."""
    async with program.assistant() as assistant, assistant.services.database.write() as tx:
        for symbol, name, kind, close, day in rows:
            await saved_board.save_securities(tx, [Security(symbol, name, None, None, kind)])
            bar = Bar(date.fromisoformat(day), Decimal(close))
            await saved_board.save_days(tx, symbol, [bar], "nepse")


@pytest.fixture
async def _funds(program, open_data):
    prices = {"AAF": "9", "BBF": "8", "CCF": "11", "OLDF": "5", "NONAV": "7"}
    rows = [(s, f"{s} Fund", "mutual_fund", p, "2026-08-21") for s, p in prices.items()]
    await listed(program, *rows, ("GONE", "Gone Fund", "mutual_fund", "4", "2026-06-01"))
    navs = {
        symbol: [10, "2026-08-14", 12, "2026-07-16"] for symbol in ("AAF", "BBF", "CCF", "GONE")
    }
    open_data.publish("navs/nav.json", navs | {"OLDF": [10, "2025-02-28", 10, "2025-03-03"]})


funds = pytest.mark.usefixtures("_funds")


@funds
async def test_funds_are_ranked_by_discount_without_the_matured_or_the_outdated(program):
    ranking = await program.call("screen_stocks", sort_by="nav_discount")

    found = [(f["symbol"], f["discount_percent"], f["nav_date"]) for f in ranking["funds"]]
    assert found == [
        ("BBF", 20, "2026-08-14"),
        ("AAF", 10, "2026-08-14"),
        ("CCF", -10, "2026-08-14"),
    ]
    card = await program.say("/nav")
    assert "3. CCF: 10.00% above NAV" in card
    assert all(symbol in card.partition("no recent NAV:")[2] for symbol in ("NONAV", "OLDF"))


@funds
async def test_an_old_nav_is_shown_with_its_date_and_a_warning(program):
    card = await program.say("/nav OLDF")

    assert "NAV: Rs 10.00 on 2025-02-28" in card
    assert "539 days apart" in card
    assert "stale" in card
    assert "NAV: unknown" in await program.say("/price NONAV")


@funds
async def test_a_book_close_between_the_nav_and_the_price_is_pointed_out(program, open_data):
    open_data.publish("dividend/history.json", [dividend("BBF", "2026-08-18", cash="15")])

    assert "BBF: a book close lies between" in await program.say("/nav")
    assert "book close" not in await program.say("/nav AAF")


@funds
@pytest.mark.parametrize(
    ("symbol", "text", "passes"),
    [
        ("BBF", "BBF trades at Rs 8, a 20% discount to its NAV of Rs 10 on 2026-08-14.", True),
        ("BBF", "BBF has a NAV of Rs 8.", False),
        ("SSIS", "SSIS has a NAV of Rs 11.15.", True),
        ("SSIS", "SSIS has a NAV of Rs 11.51.", False),
    ],
)
async def test_the_models_navs_are_checked(program, model, symbol, text, passes):
    model.will(calls("get_stock_price", symbol=symbol))
    model.brain = says(text)

    assert (await program.say("why is that fund priced so?")).startswith(text) == passes


@pytest.mark.parametrize(
    ("path", "content", "command"),
    [
        ("navs/nav.json", {"SEF": {"nav": 10}}, "/nav"),
        ("navs/nav.json", {}, "/nav"),
        ("market/omf.json", [{"symbol": "SSIS", "nav": 10}], "/nav SSIS"),
        ("market/omf.json", {"records": []}, "/nav open"),
    ],
)
async def test_a_source_that_changes_shape_says_so(program, open_data, path, content, command):
    open_data.publish(path, content)

    assert "could not be read" in await program.say(command)
    assert (await program.say("/sources")).count("could not be read") == 1


async def test_a_fund_that_only_the_data_set_knows_is_open_ended_too(program, open_data):
    open_data.publish_navs({"NEWSIP": (10.5, "2026-08-20")})
    await program.say("/nav open")

    await program.say("/bought 10.5 NEWSIP 10")

    assert await program.holdings() == {"NEWSIP": (10.5, 10)}


def test_a_monthly_nav_counts_only_once_the_weekly_ones_have_stopped():
    entries = {
        "LATE": [9.97, "2026-08-28", 10.42, "2026-08-31"],
        "STOPPED": [9.5, "2026-03-06", 10.1, "2026-08-16"],
        "WILD": [1042, "2026-08-28", None, None],
        "AHEAD": [10, "2083-05-12", None, ""],
    }

    assert nav_files.read_closed_end(json.dumps(entries).encode(), TODAY, tally := Tally()) == {
        "LATE": [Nav(date(2026, 8, 28), Decimal("9.97"))],
        "STOPPED": [Nav(date(2026, 8, 16), Decimal("10.1"))],
    }
    assert tally.dropped.total() == 2


def test_a_bad_line_of_the_history_is_named():
    header = "symbol,fund_name,daily_nav,daily_nav_date,weekly_nav,weekly_nav_date\n"

    with pytest.raises(BadShape, match="line 2"):
        nav_files.read_open_ended_history(f"{header}SSIS,S,ten,,,\n".encode(), TODAY, Tally())


async def test_the_real_files_load_once(program):
    folder = shared("research/funds")
    program.clock.set("2026-11-05 16:00")
    program.options["market"] = "stored"
    changed = []
    for _ in range(2):
        async with program.assistant() as assistant:
            loader = Loader(assistant.services.database, program.clock)
            for file in loader.files_in(folder):
                await loader.load_file(*file)
        changed.append(sum(tally.changed for tally in loader.tallies.values()))

    assert (loader.problems, changed[0] > 300, changed[1]) == ([], True, 0)
    assert program.sql("SELECT count(DISTINCT symbol) FROM closed_end_navs") == [(49,)]
    old = await program.call("get_stock_price", symbol="NMBSBF")
    assert (old["symbol"], old["nav"], old["date"]) == ("NMBSBFE", 10.64, "2026-05-06")


@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        ("gsya", "GSYM"),
        ("NIBL Sahabhagita", "NIBLSF"),
        ("nmb saral bachat", "NMBSBFE"),
        ("Nabil Flexi Cap Fund", "NFCF"),
        ("nic asia", None),
        ("nabil", None),
        ("nabil fund", None),
    ],
)
def test_an_open_ended_fund_is_found_by_name_but_not_by_its_sponsors(text, symbol):
    assert open_ended_named(text, KNOWN_NAMES) == symbol


@pytest.mark.parametrize(
    ("symbol", "name", "coupon", "year"),
    [
        ("NMBD2085", "10 % NMB DEBENTURE 2085", "10", "2085"),
        ("NMBD87/88", "NMB Debenture 8.50% - 2087/88", "8.5", "2087/88"),
        ("NIFRAUR85/86", "NIFRA Uraj Rinpatra7%-2085/86", "7", "2085/86"),
        ("SAND2085", "10% Sanima Bank Limited Debenture", "10", "2085"),
        ("EBLD86", "Everest Bank Limited", None, "2086"),
        ("NICAD8283", "11% NIC Asia Debenture 082/83", "11", "2082/83"),
        ("ADBLB", "4% Agricultural Bond", "4", None),
        ("SHINED", "Shine Resunga Debenture", None, None),
    ],
)
def test_a_debentures_terms_are_read_from_its_name(symbol, name, coupon, year):
    assert debentures.coupon_percent(name) == (coupon and Decimal(coupon))
    assert debentures.maturity_year(Security(symbol, name)) == year


@pytest.mark.parametrize(
    ("year", "today", "has_passed"),
    [
        ("2082", date(2026, 4, 13), False),
        ("2082", date(2026, 4, 14), True),
        ("2082/83", date(2026, 7, 16), False),
        ("2082/83", date(2026, 7, 17), True),
    ],
)
def test_a_year_of_maturity_has_passed_only_when_all_of_it_has(year, today, has_passed):
    assert debentures.has_passed(year, today) == has_passed


@pytest.mark.parametrize("command", ["price", "company"])
async def test_a_debentures_card_has_its_yield_and_no_earnings(program, command):
    await listed(program, ("PBD88", "10% Prime Debenture 2088", "debenture", "1175", "2026-08-21"))

    card = await program.say(f"/{command} PBD88")

    assert "Yearly coupon: 10%" in card
    assert "Current yield: 8.51%" in card
    assert "Matures in 2088 BS" in card
    assert "P/E" not in card


async def test_a_debenture_with_no_price_still_shows_its_terms(program, nepse):
    name, kind = "10% Prime Debenture 2088", "Non-Convertible Debentures"
    nepse.companies["PBD88"] = Company(904, "PBD88", name, None, instrument=kind)

    card = await program.say("/price PBD88")

    assert card.startswith("No price is known for PBD88.")
    assert "Yearly coupon: 10%" in card
    assert "Matures in 2088 BS" in card
    assert (await program.call("get_stock_price", symbol="PBD88"))["error"] == "no_price"


@pytest.mark.sqlite
@pytest.mark.parametrize("moment", ["2026-08-21 16:00", "2027-07-16 12:00"])
async def test_the_demo_market_has_something_of_each_kind_on_any_day(program, moment):
    program.options["market"] = "demo"
    program.clock.set(moment)
    expected = {
        "/nav": "below NAV",
        "/nav NIBLSF": "NAV: Rs 1",
        "NMBSBF price": "NMBSBFE",
        "when does PBD88 mature": "2088 BS",
        "/price PBD88": "Current yield: 9.",
        "/ipo": "Limited",
        "/dividends": "Book close",
        "/news NABIL": "AGM",
    }
    for command, words in expected.items():
        card = await program.say(command)
        assert words in card
        assert "demo (made up)" in card
        assert "stale" not in card
