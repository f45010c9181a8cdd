"""Eight real days, against sums that are worked out here from the raw files."""

import csv
import gzip
from collections import Counter, defaultdict
from datetime import date
from decimal import Decimal

import pytest

from market.datasets.loading import Loader
from market.floorsheet import activity
from market.floorsheet.checking import check_days
from store.database import Database
from tests.shared import shared

pytestmark = pytest.mark.slow


async def load(program, folder, kinds):
    async with Database.open(program.settings.database) as database:
        loader = Loader(database, program.clock)
        for path, kind, read in loader.files_in(folder):
            if kind in kinds:
                await loader.load_file(path, kind, read)
        assert loader.problems == []
        return {str(d.day): d for d in await check_days(database, date.min, date.max)}


def raw_trades():
    for path in sorted(shared("research/floorsheet").iterdir()):
        with gzip.open(path, "rt", newline="") as file:
            for _, symbol, buyer, seller, units, rate, _ in list(csv.reader(file))[1:]:
                yield symbol, int(buyer), int(seller), int(units), int(units) * Decimal(rate)


def prices_of_those_days(folder):
    """All of them would take half a minute to import."""
    (folder / "prices").mkdir(parents=True)
    for path in shared("market/prices").iterdir():
        header, *rows = path.read_text().splitlines()
        kept = [row for row in rows if "2026-07-29" <= row[:10] <= "2026-08-07"]
        (folder / "prices" / path.name).write_text("\n".join([header, *kept]))
    return folder


async def test_every_securitys_sums_equal_those_of_the_raw_trades(program, tmp_path):
    program.options["market"] = "stored"
    program.home.mkdir(exist_ok=True)
    unpriced = await load(program, shared("research"), {"brokers", "floorsheet trades"})
    assert [day.verdict for day in unpriced.values()] == ["unchecked"] * 8
    checked = await load(program, prices_of_those_days(tmp_path / "market"), {"price days"})
    expected, amounts = defaultdict(lambda: defaultdict(Counter)), defaultdict(list)
    for symbol, buyer, seller, units, amount in raw_trades():
        expected[symbol][buyer].update(bought=units, bought_amount=amount)
        expected[symbol][seller].update(sold=units, sold_amount=amount)
        amounts[symbol].append(amount)

    assert len(expected) > 350
    async with program.terminal() as session:
        for symbol, brokers in expected.items():
            asked = {"symbol": symbol, "start": "2026-07-29", "end": "2026-08-07"}
            answer = (await session.call("get_broker_activity", asked))[0].payload
            net = sorted((its["sold"] - its["bought"], n) for n, its in brokers.items())
            buyers = [(number, -units) for units, number in net if units < 0]
            sellers = [(n, -units) for units, n in sorted(net, key=lambda x: -x[0]) if units > 0]
            for side, rows in (("net_buyers", buyers), ("net_sellers", sellers)):
                assert [(r["broker"], r["net_quantity"]) for r in answer[side]] == rows[:5], symbol
            largest = [Decimal(str(trade["amount"])) for trade in answer["largest_trades"]]
            assert largest == sorted(amounts[symbol], reverse=True)[:3], symbol
            assert "2026-08-05 is cut short" in answer["warnings"][0]

    days = [day.day for day in checked.values()]
    async with Database.open(program.settings.database) as database:
        for symbol, brokers in expected.items():
            sums = {number: activity.Sides(**its) for number, its in brokers.items()}
            assert await activity.by_broker(database, days, symbol) == sums, symbol
        of_58 = {s: activity.Sides(**its[58]) for s, its in expected.items() if 58 in its}
        assert await activity.by_security(database, days, 58) == of_58
    assert {day: (d.verdict, d.disagreeing) for day, d in checked.items() if d.disagreeing} == {
        "2026-08-05": ("cut_short", 65)
    }
    assert Counter(day.verdict for day in checked.values())["whole"] == 7
