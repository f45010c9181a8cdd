"""The archive of the indices, and when a high may be called all-time."""

import json
from datetime import date

import pytest

from bots.checkup.market import checks
from market.datasets.index_archive import read_month
from market.datasets.loading import Loader
from market.datasets.reading import BadShape, Tally
from tests.fakes.company_files import index_files

MONTHS = [f"{year}-{month:02}" for year in range(1997, 2027) for month in range(1, 13)]
CLOSES = {f"{month}-20": 500 for month in MONTHS if "1997-07" <= month <= "2026-07"}
CLOSES |= {"2021-08-18": 3100, "2021-08-20": 3000}
del CLOSES["2020-04-20"]


async def import_archive(program, folder, closes):
    for path, content in index_files(closes).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(json.dumps(content))
    async with program.assistant() as assistant:
        loader = Loader(assistant.services.database, program.clock)
        for file in loader.files_in(folder):
            await loader.load_file(*file)


async def sync(program):
    async with program.assistant() as assistant:
        backfill = assistant.services.exchange.backfill
        for job in await backfill.everything():
            if job.name.startswith("index_"):
                await backfill.run(job)


@pytest.mark.slow
async def test_a_high_is_all_time_only_once_no_month_is_missing(program, tmp_path):
    await import_archive(program, tmp_path / "a", {d: c for d, c in CLOSES.items() if c == 500})
    holed = await program.say("/ath")
    await import_archive(program, tmp_path / "b", {d: c for d, c in CLOSES.items() if c != 500})

    whole = await program.say("/ath")

    assert "Highest close that I have: 2,750.55" in holed
    assert "Months missing since then: 1" in holed
    assert "All-time high close: 3,100.00\nOn 2021-08-18" in whole
    assert "Now 2,750.55, 11.27% below it" in whole


async def test_a_short_history_claims_no_record(program, nepse):
    nepse.past = {58: {"2026-08-19": 2900}}

    result = await program.call("get_index_value", all_time_high=True)

    assert (result["highest_close"], result["is_all_time_high"]) == (2900, False)
    assert "begins on 2026-08-19" in result["warnings"][0]


async def test_the_sync_goes_on_where_it_stopped_and_keeps_nepses_own_days(
    program, open_data, nepse, clock
):
    nepse.past = {58: {"2026-07-20": 2600}}
    await program.say("/ath")
    files = index_files({"2026-06-20": 2500, "2026-07-20": 2601, "2026-07-21": 2602})
    for path, content in files.items():
        open_data.publish(path, {"moved": True} if "06" in path else content)
    await sync(program)
    [(error,)] = program.sql("SELECT error FROM sources WHERE name = 'index_month 2026-06'")
    open_data.publish("indices/monthly/2026-06.json", files["indices/monthly/2026-06.json"])
    clock.advance(hours=1)

    await sync(program)

    stored = "SELECT close / 1e4 FROM prices WHERE symbol = '^NEPSE' AND day < '2026-08-01'"
    assert "changed shape" in error
    assert sorted(program.sql(stored)) == [(2500,), (2600,), (2602,)]
    assert open_data.requests.count("indices/monthly/2026-07.json") == 1


def month(closes, **changes):
    days = {f"2021-08-{10 + at}": close for at, close in enumerate(closes)}
    return json.dumps(index_files(days)["indices/monthly/2021-08.json"] | changes).encode()


def test_a_slipped_digit_or_a_zero_is_dropped():
    [bars] = read_month(month([3000, 31000, 0, 3100.456]), date.max, Tally()).values()

    assert [str(bar.close) for bar in bars] == ["3000.00", "3100.46"]


@pytest.mark.parametrize("change", [{"columns": ["day", "value"]}, {"dates": []}, {"series": {}}])
def test_a_month_of_another_shape_is_refused(change):
    with pytest.raises(BadShape):
        read_month(month([3000], **change), date.max, Tally())


async def test_the_running_bot_fills_in_the_archive(program, open_data):
    for path, content in index_files({"2021-08-18": 3100}).items():
        open_data.publish(path, content)
    async with program.assistant() as assistant:
        for _ in range(2):  # the first reads the manifest
            await assistant.services.exchange.keep_up(100)

    assert "Highest close that I have: 3,100.00" in await program.say("/ath")


@pytest.mark.parametrize(
    ("path", "content", "said"),
    [
        ("indices/manifest.json", {"months": []}, "indices/manifest.json has changed shape"),
        ("indices/monthly/2026-08.json", [], "indices/manifest.json has changed shape"),
        ("company/financials.json", [], "financials.json has changed shape"),
        ("company/run_metadata.json", {"financials_last_checked": "2026-06-01"}, "than 2026-06-01"),
    ],
)
async def test_the_doctor_reports_a_changed_or_old_file(program, open_data, path, content, said):
    open_data.publish(path, content)

    findings = checks(program.settings, program.clock)["Open data sets"]

    assert said in str([finding async for finding in findings])
