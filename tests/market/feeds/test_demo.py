"""The demo market agrees with itself."""

from datetime import timedelta

import pytest

from market.feeds.demo import DemoFeed
from market.rules import load_rules


@pytest.fixture
def feed(tmp_path, clock):
    return DemoFeed(load_rules(tmp_path), clock)


async def test_the_52_week_range_is_that_of_the_years_history(feed):
    for security, quote in await feed.prices(await feed.session()):
        bars = [*await feed.history(security), quote.bar]
        start = max(bar.day for bar in bars if bar.day <= quote.bar.day - timedelta(days=365))
        year = [bar for bar in bars if bar.day >= start]

        assert quote.year_low == min(bar.low for bar in year)
        assert quote.year_high == max(bar.high for bar in year)


async def test_the_markets_turnover_is_that_of_its_securities(feed, program):
    program.options["market"] = "demo"
    total = sum(quote.bar.turnover for _, quote in await feed.prices(await feed.session()))

    assert (await program.call("get_market_summary"))["turnover"] == float(total)


@pytest.mark.parametrize("day", ["2026-08-21", "2026-08-23", "2026-08-24", "2026-08-30"])
async def test_one_ipo_is_open_and_one_to_come_at_a_known_price(program, clock, day):
    program.options["market"] = "demo"
    clock.set(f"{day} 12:00")

    assert (await program.say("/ipo")).count("10 × Rs 100.00 = Rs 1,000.00") == 2
    assert (await program.say("/checklist")).count("Not open yet") == 1
