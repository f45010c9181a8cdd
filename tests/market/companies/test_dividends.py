"""The dividend file in both its shapes, and what is said when it cannot be read."""

import json
from datetime import date, timedelta
from decimal import Decimal

import pytest

from market.companies.announcements import Dividend
from market.datasets.notices import gathered_on, read_dividends, read_offerings
from market.datasets.reading import BadShape, Tally
from portfolio.entries import Entry
from portfolio.reconciliation.timeline import Timeline
from portfolio.valuing.bonuses import Bonuses, bonuses_due
from tests.fakes.open_data import dividend, dividend_table, offering
from tests.shared import shared, shared_json

FILE = "dividend/history.json"
LAST, THIS = "2082/2083", "2083/2084"


def row(year, cash, announced, closes, bonus=""):
    return dividend("NABIL", closes, bonus, cash, year) | {"announcement_date": announced}


def read(value):
    return read_dividends(json.dumps(value).encode(), Tally())


def figures(rows):
    return sorted((r["fiscal_year"], str(r["cash_percent"]), str(r["book_close"])) for r in rows)


@pytest.mark.parametrize("shape", [list, dividend_table])
@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(
    ("kept", "dropped"),
    [
        ((LAST, "10", "2026-08-07", "2026-08-20"), (THIS, "10", "2026-08-07", "2026-08-20")),
        ((LAST, "10", "2026-08-07", "2026-08-20"), ("2081/2082", "10.0", None, "2026-08-20")),
        ((LAST, "10", "2026-08-07", None), (THIS, "10", "2026-08-07", None)),
        ((LAST, "10", "2026-08-07", "2026-08-20"), (LAST, "12", "2026-08-07", None)),
        ((LAST, "10", "2026-08-07", "2026-08-20"), (LAST, "12", None, None)),
        ((LAST, "10", "2026-08-09", "2026-08-20"), (LAST, "12", "2026-08-07", "2026-08-20")),
        ((LAST, "10", "2026-08-07", "2026-08-27"), (LAST, "10", "2026-08-07", "2026-08-20")),
        ((LAST, "10", "2026-08-19", None), (LAST, "12", "2026-08-01", None)),
    ],
)
def test_a_misfiled_or_revised_dividend_counts_once(kept, dropped, order, shape):
    rows = read(shape(list(order([row(*kept), row(*dropped)]))))

    assert figures(rows) == [(kept[0], kept[1], str(kept[3]))]


@pytest.mark.parametrize(
    "other",
    [
        ("2081/2082", "7", "2026-08-07", "2026-08-20"),
        ("2081/2082", "10", "2025-08-07", "2025-08-20"),
        (LAST, "10", "2026-02-01", "2026-02-10"),
        (LAST, "4", "2026-11-01", None),
    ],
)
def test_two_real_dividends_stay_two(other):
    assert len(read([row(LAST, "10", "2026-08-07", "2026-08-20"), row(*other)])) == 2


def test_columns_are_found_by_name():
    table = dividend_table([row(LAST, "3", "2026-08-07", "2026-08-20", bonus="8")])
    records = [["new", *reversed(record)] for record in table["records"]]

    moved = table | {"columns": ["note", *reversed(table["columns"])], "records": records}

    assert [(r["bonus_percent"], r["cash_percent"]) for r in read(moved)] == [(8, 3)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"records": []}, "records: List should have at least 1"),
        ({"columns": ["symbol", "bonus"]}, "lacks these columns: fiscalYear, cash"),
        ({"records": [[0, "1"]]}, "record 0 has 2 cells, not 7"),
        ({"records": [[-1, "1", "1", "2", None, None, LAST]]}, "none of the symbols"),
        ({"records": [[1, "1", "1", "2", None, None, LAST]]}, "none of the symbols"),
        ({"records": [[0, "ten", "1", "2", None, None, LAST]]}, "bonus_share"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_with_the_cause(change, cause):
    with pytest.raises(BadShape, match=cause):
        read(dividend_table([row(LAST, "3", None, None)]) | change)


def test_the_real_table_is_read():
    content = shared("recorded/newer/dividend_history.json").read_bytes()

    rows = {r["symbol"]: r for r in read_dividends(content, Tally())}

    assert (len(rows), gathered_on(content)) == (14, date(2026, 9, 17))
    assert (rows["AHPC"]["bonus_percent"], rows["AHPC"]["book_close"]) == (5, date(2026, 9, 29))


def test_the_real_history_loses_only_its_revised_rows_in_either_shape():
    real = shared_json("market/dividends.json")
    plain = [r | {"cash_dividend": (r["cash_dividend"] or "").replace(",", "")} for r in real]
    rows = read(real)

    def cash(symbol, year):
        found = (r for r in rows if (r["symbol"], r["fiscal_year"][:4]) == (symbol, year))
        return [str(r["cash_percent"]) for r in found]

    assert (cash("PRIN", "2081"), cash("LGIL", "2077")) == (["0.4579"], ["0.5"])
    assert cash("HDL", "2074") == ["21.05", "68.42"]
    assert cash("MBL", "2077") == cash("MBL", "2079") == ["0.7"]
    assert len(cash("KBL", "2073") + cash("KBL", "2074")) == 2
    assert figures(read(dividend_table(plain))) == figures(rows)


async def test_a_newer_file_replaces_stored_versions_and_keeps_listing_dates(program, tmp_path):
    program.options["market"] = "stored"
    older = [
        row("2080/2081", "5", "2024-11-01", "2024-11-20"),
        row(THIS, "10", "2026-08-07", "2026-08-20") | {"bonus_listing_date": "2026-08-21"},
    ]
    newer = dividend_table([older[1], row(LAST, "10", "2026-08-07", "2026-08-20")])
    reports = []
    for content in (older, newer, newer):
        (tmp_path / "dividends.json").write_text(json.dumps(content))
        reports.append((await program.shell("market", "import", tmp_path))[1])

    stored = program.sql("SELECT fiscal_year, bonus_listed_on FROM dividends ORDER BY 1")
    assert [(y, str(day)) for y, day in stored] == [("2080/2081", "None"), (LAST, "2026-08-21")]
    assert "0 new or changed" in reports[2]


async def test_a_dividend_under_two_years_is_shown_and_yields_once(program, open_data):
    open_data.publish(FILE, [row(year, "30", "2026-08-07", "2026-08-20") for year in (THIS, LAST)])

    profile = await program.call("get_company_profile", symbol="NABIL")

    assert [d["fiscal_year"] for d in profile["dividends"]] == [LAST]
    assert profile["dividend_yield_percent"] == 4.9
    assert "⚠" not in await program.say("/company NABIL")
    assert "No dividend on record up to 2026-08-21" in await program.say("/company NTC")


async def test_company_and_sources_say_what_is_wrong_with_the_dividends(program, open_data, clock):
    open_data.files[FILE] = "<html>Moved</html>"
    assert "Dividends could not be read" in await program.say("/company NABIL")
    assert "could not be read" in await program.say("/sources")

    open_data.publish(FILE, [dividend("NABIL", "2026-01-05", cash="30", seen="2026-08-05")])
    clock.advance(minutes=2)
    assert "30% cash\n⚠ The dividend data is old" in await program.say("/company NABIL")
    assert "could not be read" not in await program.say("/sources")

    del open_data.files[FILE]
    clock.advance(hours=7)
    assert "30% cash\n⚠ The source could not be read" in await program.say("/company NABIL")


@pytest.mark.sqlite
@pytest.mark.parametrize("command", ["/news", "/company NABIL"])
async def test_the_demo_does_not_credit_nepse(program, command):
    program.options["market"] = "demo"

    answer = await program.say(command)

    assert "demo (made up)" in answer
    assert "· NEPSE" not in answer
    assert "NEPSE's list" not in answer


@pytest.mark.parametrize(
    ("days", "listed_after", "in_the_list", "due"),
    [
        (269, None, False, Bonuses(pending=10)),
        (270, None, False, Bonuses(unrecorded=True)),
        (100, 90, False, Bonuses(unrecorded=True)),
        (179, None, True, Bonuses()),
        (200, None, True, Bonuses()),
    ],
)
def test_when_a_bonus_stops_being_pending(days, listed_after, in_the_list, due):
    closed, bought = date(2026, 1, 5), date(2025, 3, 3)
    listed = listed_after and closed + timedelta(listed_after)
    declared = Dividend("X", LAST, Decimal(10), None, None, closed, listed)
    timeline = Timeline("X", [Entry("X", "buy", bought, Decimal(100))])
    if in_the_list:
        timeline.correct(bought, Decimal(10))
        timeline.unexplained = Decimal(10)
        timeline.stated_on = timeline.unexplained_since = closed + timedelta(120)
    today = closed + timedelta(days)

    assert bonuses_due(timeline, [declared], today, today) == due


@pytest.mark.parametrize(
    ("company", "terms", "kind"),
    [
        ("Hill Capital", "units of Hill Growth Scheme to the general public", "mutual_fund"),
        ("Hill Balanced Fund-2", "its 500 units to the general public", "mutual_fund"),
        ("Hill Bank", "units of 9% Debenture 2090 to the general public", "debenture"),
        ("Hill Bank", "units of Energy Bond to the general public", "debenture"),
        ("Hill Bank", "units of FPO shares to the general public", "fpo"),
        ("Hill Bank", "units of right shares to its shareholders", "rights"),
        ("Hill Hydro", "IPO shares to the general public and mutual fund schemes", "ipo"),
        ("Hill Investment Fund Limited", "IPO shares to the general public", "ipo"),
    ],
)
def test_an_issue_is_named_for_what_it_offers(company, terms, kind):
    notice = offering(company, "8th - 12th Bhadra, 2083", terms) | {"units": "Unknown"}

    [found] = read_offerings(json.dumps([notice]).encode(), Tally())

    assert (found["kind"], found["units"]) == (kind, None)


async def test_a_fund_and_a_debenture_are_not_called_ipos(program):
    program.options["market"] = "stored"
    await program.shell("market", "import", shared("faults/fund-called-ipo/market"))

    answer = await program.say("/ipo")

    assert "Fund-2 · mutual fund offer" in answer
    assert "Limited · debenture issue" in answer


async def test_a_company_that_no_longer_trades_has_no_current_price(program, open_data, tmp_path):
    program.options["market"] = "stored"
    (tmp_path / "prices").mkdir()
    for symbol, day in (("LBL", "2023-07-10"), ("NABIL", "2026-08-21")):
        open_data.publish_prices(symbol, {day: (200, 1)})
        (tmp_path / f"prices/{symbol}.csv").write_text(open_data.files[f"prices/{symbol}.csv"])
    await program.shell("market", "import", tmp_path)

    profile = await program.call("get_company_profile", symbol="LBL")

    assert (profile["price"], profile["last_traded_on"]) == (None, "2023-07-10")
    assert "2023-07-10" in await program.say("/company LBL")
