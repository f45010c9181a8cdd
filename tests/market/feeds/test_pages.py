"""A list that comes in pages is taken whole or not at all."""

from datetime import date

import pytest

from market.feeds.nepse import NepseFeed
from market.feeds.protocol import FeedError
from market.symbols.indices import INDICES
from market.values import Security

DAYS = [f"2026-08-{day}" for day in (17, 18, 19, 20)]


async def todays_prices(feed):
    return await feed.prices(await feed.session())


READS = {
    "today": todays_prices,
    "an earlier day": lambda feed: feed.closes(date(2026, 8, 20)),
    "a security": lambda feed: feed.history(Security("NABIL", "Nabil Bank", 131)),
    "an index": lambda feed: feed.history(INDICES["nepse"]),
}


@pytest.fixture
async def feed(program, nepse, clock):
    nepse.largest_page = 2
    nepse.past = {s: dict.fromkeys(DAYS, (600, 600)) for s in ("NABIL", "HBL", "NTC", "NBL")}
    nepse.past[58] = dict.fromkeys(DAYS, 2700)
    feed = NepseFeed(program.settings, clock)
    yield feed
    await feed.close()


@pytest.mark.parametrize("read", READS.values(), ids=READS)
async def test_a_repeated_page_is_a_failure(feed, nepse, read):
    assert len(await read(feed)) >= 4
    nepse.repeats_first_page = True

    with pytest.raises(FeedError, match=r"page 2 of \d is empty or repeats"):
        await read(feed)


async def test_a_security_that_comes_twice_does_not_stand_in_for_another(feed, nepse):
    nepse.companies["NTC"] = nepse.companies["NABIL"]

    with pytest.raises(FeedError, match="only 7 of 8 rows arrived"):
        await todays_prices(feed)


async def test_such_a_day_is_not_stored_as_whole(program, nepse):
    nepse.largest_page, nepse.repeats_first_page = 4, True

    await program.say("/market")

    assert program.sql("SELECT day FROM whole_days") == []
