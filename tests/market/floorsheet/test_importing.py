"""`market import` of made-up days, before or after their prices."""

import pytest

from market.datasets.loading import Loader
from store.database import Database

TRADES = [
    "Contract No.,Stock Symbol,Buyer,Seller,Quantity,Rate (Rs),Amount (Rs)",
    "2026082001000001,NABIL,58,45,10,500,5000",
    "2026082001000002,NABIL,58,34,30,510,15300",
    "2026082003000001,EBL,45,58,20,700,14000",
]
PRICES = "published_date,open,high,low,close,per_change,traded_quantity,traded_amount,status\n"


@pytest.fixture
def load(program, tmp_path_factory):
    program.options["market"] = "stored"
    program.home.mkdir(exist_ok=True)

    async def load(files):
        folder = tmp_path_factory.mktemp("import")
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        async with Database.open(program.settings.database) as database:
            loader = Loader(database, program.clock)
            for file in loader.files_in(folder):
                await loader.load_file(*file)
        return loader

    return load


def trades(count=3):
    return {"floorsheet/2026-08-20.csv": "\n".join(TRADES[: count + 1])}


def prices(nabil="40,20300"):
    return {
        "prices/NABIL.csv": f"{PRICES}2026-08-20,500,510,500,510,1,{nabil},0",
        "prices/EBL.csv": f"{PRICES}2026-08-20,700,700,700,700,1,20,14000,0",
    }


async def warnings(program):
    return " ".join((await program.call("get_broker_activity"))["warnings"])


@pytest.mark.parametrize("order", [1, -1], ids=["trades first", "prices first"])
@pytest.mark.parametrize(
    ("count", "nabil", "warning"),
    [
        (3, "40,20300", ""),
        (2, "40,20300", "⚠ The floorsheet of 2026-08-20 is cut short (securities affected: 1)."),
        (3, "40,20400", "⚠ The floorsheet of 2026-08-20 differs from the day's totals"),
        (3, "30,15300", "⚠ The floorsheet of 2026-08-20 differs from the day's totals"),
    ],
)
async def test_a_day_is_checked_whichever_comes_first(program, load, order, count, nabil, warning):
    for files in [trades(count), prices(nabil)][::order]:
        await load(files)

    said = await warnings(program)

    assert said.startswith(warning)
    assert bool(said) == bool(warning)


async def test_a_day_without_prices_is_called_unchecked(program, load):
    await load(trades())

    assert "Not checked against the day's totals" in await warnings(program)


async def test_a_second_import_changes_nothing_and_a_shorter_copy_is_dropped(program, load):
    await load(trades())

    again, shorter = [(await load(trades(n))).tallies["floorsheet trades"] for n in (3, 2)]

    assert (again.changed, shorter.changed) == (0, 0)
    assert shorter.dropped == {"a fuller copy of the day is stored": 2}
    assert program.sql("SELECT trades FROM floorsheet_days") == [(3,)]


async def test_a_bad_file_is_named_and_stops_no_other(program, load):
    loader = await load(trades() | {"floorsheet/latest.csv": "", "floorsheet/2026-08-19.csv": "a"})

    assert ["lacks these" in loader.problems[0], "its name must" in loader.problems[1]] == [1, 1]
    assert program.count("floorsheet_days") == 1
