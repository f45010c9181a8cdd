"""The lists of issues, on the real files."""

import pytest

from market.datasets.issue_lists import read_issues
from market.datasets.loading import Loader
from market.datasets.reading import BadShape, Tally
from tests.fakes.open_data import dividend
from tests.shared import shared


async def load(program, folder):
    async with program.assistant() as assistant:
        loader = Loader(assistant.services.database, program.clock)
        for file in loader.files_in(folder):
            await loader.load_file(*file)
    assert loader.problems == []
    return loader.tallies["issues"]


async def test_an_issue_has_its_terms_and_a_closed_one_is_found_only_by_name(program, open_data):
    program.clock.set("2026-03-05 16:00")
    first = await load(program, shared("research/issues"))
    second = await load(program, shared("research/issues"))

    current, named = await program.say("/ipo"), await program.say("/ipo palpa")

    assert (first.read, second.changed) == (958, 0)
    assert ("Shikhar Power" in current, "Palpa" in current) == (True, False)
    for fact in ("It has closed.", "Price: Rs 100.00", "Manager: Nabil Investment Banking"):
        assert fact in named


async def test_a_notice_gains_the_terms_of_its_issue(program, open_data):
    program.clock.set("2026-04-25 16:00")
    await load(program, shared("research/issues"))
    open_data.files["ipo/upcoming.json"] = shared("market/ipos.json").read_text(encoding="utf-8")

    found = await program.call("get_announcements", kind="offerings", symbol="taksar")

    [issue] = found["announcements"]
    assert (issue["price"], issue["manager"]) == (100, "Prabhu Capital Limited")


def test_a_bad_cell_names_its_line():
    header = "Symbol,Company,Units,Price,Opening Date,Closing Date,Listing Date,Issue Manager"
    with pytest.raises(BadShape, match="line 2"):
        read_issues("ipo.csv", f"{header}\nA,A Ltd,10,free,,,,".encode(), Tally())


async def test_an_unlisted_companys_dividend_is_left_out(program, open_data):
    rows = [dividend(symbol, "2026-09-01", cash="10") for symbol in ("NABIL", "NOTLISTED")]
    open_data.publish("dividend/history.json", rows)

    found = await program.call("get_announcements", kind="dividends")

    assert [row["symbol"] for row in found["announcements"]] == ["NABIL"]
