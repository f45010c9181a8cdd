"""`market import`."""

import json
import re
from datetime import date
from decimal import Decimal

import pytest

from market.datasets.notices import read_offerings
from market.datasets.prices import read_prices
from market.datasets.reading import BadShape, Tally
from tests.shared import shared

HEADER = "published_date,open,high,low,close,per_change,traded_quantity,traded_amount,status\n"
DIRTY = HEADER + (
    "2026-08-20,100,104,99,110,10.0,50.0,5000.0,0\n"
    "2026-08-18,100,101,99,100,nan,50.0,5000.0,0\n"
    "2026-08-18,100,101,99,100,nan,50.0,5000.0,0\n"
    "2026-08-19,0,0,0,0,-100,1.0,1.0,0\n"
    "2026-08-21,110,180,170,176,60.0,9.0,1.0,0\n"
    "2026-08-21,0,112,88,90,2.27,70.0,6300.0,0\n"
)
TODAY = date(2026, 8, 21)


def test_dirty_rows_are_dropped_or_mended_and_counted():
    tally = Tally()

    first, second, third = read_prices(DIRTY.encode(), TODAY, tally)

    assert (first.close, first.change_percent) == (100, None)
    assert (second.previous_close, second.high) == (100, 110)
    assert (third.close, third.open) == (90, None)
    assert third.change == Decimal("2.00")  # from the restated close of 88, not from 110
    assert tally.dropped == {"duplicate": 1, "same day, another close": 1, "no closing price": 1}


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.upper().replace(",", ", ") + ",,,,,,,,\n\n",
        lambda text: "\n".join('"' + line.replace(",", '","') + '"' for line in text.splitlines()),
    ],
)
def test_a_resaved_file_gives_the_same_days(resave):
    clean = read_prices(DIRTY.encode(), TODAY, Tally())

    assert read_prices(resave(DIRTY).encode(), TODAY, Tally()) == clean


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (DIRTY.replace(",", ";").encode(), "comma-separated columns"),
        (DIRTY.encode("utf-16"), "not UTF-8"),
        (DIRTY.replace("2026-08-20", "8/20/2026").encode(), "line 2: '8/20/2026' is not a date"),
        (DIRTY.replace("5000.0", "5,000.0").encode(), "line 2 has 10 cells"),
        (DIRTY.replace("104", "Rs 104").encode(), "'Rs 104' is not a plain number"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(content, reason):
    with pytest.raises(BadShape, match=reason):
        read_prices(content, TODAY, Tally())


async def test_bad_price_files_among_good_ones_are_reported_in_order_and_not_counted(
    program, tmp_path
):
    prices = tmp_path / "data" / "prices"
    prices.mkdir(parents=True)
    bad = DIRTY.replace("176", "many")
    for symbol, content in {"A": bad, "B": DIRTY, "C": bad, "E": HEADER, "F": DIRTY}.items():
        (prices / f"{symbol}.csv").write_text(content)
    (prices / "D.csv").mkdir()
    program.options["market"] = "stored"

    code, report, errors = await program.shell("market", "import", tmp_path / "data")

    assert (code, re.findall(r"(\w).csv was not loaded", errors)) == (1, ["A", "C", "D"])
    assert "price days: 12 read, 6 dropped, 6 new or changed" in report
    stored = program.sql("SELECT symbol, count(*) FROM prices GROUP BY symbol ORDER BY symbol")
    assert stored == [("B", 3), ("F", 3)]


async def test_a_second_import_changes_nothing_and_a_bad_file_stops_no_other(program, tmp_path):
    (tmp_path / "data" / "prices").mkdir(parents=True)
    (tmp_path / "data" / "prices" / "NEWCO.csv").write_text(DIRTY)
    (tmp_path / "data" / "dividends.json").write_text('[{"ticker": "NEWCO"}]')
    program.options["market"] = "stored"
    tables = ("prices", "quotes", "securities", "sources")

    code, report, errors = await program.shell("market", "import", tmp_path / "data")
    before = [program.sql(f"SELECT * FROM {table}") for table in tables]
    _, again, _ = await program.shell("market", "import", tmp_path / "data")

    assert (code, "dividends.json was not loaded: 0.symbol: Field required" in errors) == (1, True)
    assert "6 read, 3 dropped, 3 new or changed" in report
    assert "6 read, 3 dropped, 0 new or changed" in again
    assert [program.sql(f"SELECT * FROM {table}") for table in tables] == before
    assert (await program.call("get_stock_price", symbol="newco"))["price"] == 90


async def test_a_running_bot_notices_an_import(program, tmp_path):
    (tmp_path / "data" / "prices").mkdir(parents=True)
    (tmp_path / "data" / "prices" / "NEWCO.csv").write_text(DIRTY)
    program.options["market"] = "stored"
    async with program.assistant() as assistant:
        await program.shell("market", "import", tmp_path / "data")

        await assistant.services.exchange.refresh()

        assert "NEWCO" in assistant.services.exchange.last_known.quotes


def test_an_offering_that_crosses_the_new_year_begins_in_the_old_one():
    notice = {
        "company": "Example Hydro",
        "units": "1,20,000.00",
        "announcement_date": "Apr 01, 2026",
    }
    notice |= {
        "date_range": "27th Chaitra - 2nd Baishakh, 2083",
        "full_text": "to the general public",
    }

    [row] = read_offerings(json.dumps([notice]).encode(), Tally())

    assert (row["opens_on"], row["closes_on"]) == (date(2026, 4, 10), date(2026, 4, 15))
    assert (row["units"], row["open_to"]) == (120_000, "public")


def test_the_real_notices_all_have_a_closing_day_and_21_of_30_are_reserved():
    files = (shared("market/ipos.json"), shared("recorded/past_ipos.json"))

    rows = [row for file in files for row in read_offerings(file.read_bytes(), Tally())]

    assert all(row["closes_on"] >= row["announced_on"] for row in rows)
    assert (sum(row["open_to"] != "public" for row in rows), len(rows)) == (21, 30)


def test_the_real_data_loads_whole(imported):
    _, report = imported

    assert "100%" in report
    assert "price days: 505,255 read, 698 dropped, 504,557 new or changed" in report
    assert "index days: 4,085 read, 0 dropped" in report
