"""A worker gets its market data from the leader, also while either of them starts or stops."""

import asyncio

import pytest

from agent.intake.worker import Worker
from market.feeds.protocol import FeedError
from market.funds import navs
from tests.fakes.server import until
from tests.harness import NOWHERE, on

pytestmark = [pytest.mark.postgres, on("telegram")]


@pytest.fixture
def hold(monkeypatch):
    """The next call of this method of `Worker` waits. Returns when it has come, and its release."""

    def hold(name):
        method, has_come, may_go_on = getattr(Worker, name), asyncio.Event(), asyncio.Event()

        async def held(*arguments):
            if not has_come.is_set():
                has_come.set()
                await may_go_on.wait()
            await method(*arguments)

        monkeypatch.setattr(Worker, name, held)
        return has_come, may_go_on

    return hold


async def test_a_worker_has_the_leaders_market_and_asks_nepse_nothing(bot, nepse, clock, worker):
    clock.set("2026-08-21 12:00")
    nepse.state, nepse.as_of = "OPEN", "2026-08-21T12:00:00"
    nepse.files["a.pdf"] = content = b"%PDF-" + bytes(range(256)) * 2000
    await worker.start(nepse_url=NOWHERE)
    leaders, exchange = bot.assistant.services.exchange, worker.exchange

    board = await exchange.board()
    nabil = board.securities["NABIL"]

    assert board.quotes["NABIL"] == leaders.last_known.quotes["NABIL"]
    assert (await exchange.depth(nabil)).bids == (await leaders.depth(nabil)).bids != ()
    assert (await exchange.profile(nabil)).eps == 30
    assert await exchange.attachment("a.pdf") == content
    with pytest.raises(FeedError):
        await exchange.attachment("missing.pdf")

    nepse.trade("NABIL", price=620.0)
    nepse.as_of = "2026-08-21T12:01:00"
    clock.advance(minutes=1)
    for _ in range(2):  # the first may only join a refresh that its timer had begun
        await exchange.refresh()
    assert board.quotes["NABIL"].bar.close == 620


async def test_a_worker_has_the_navs_that_it_asked_for(open_data, worker):
    open_data.publish_navs({"SSIS": (10.5, "2026-08-20")})
    await worker.start()
    await worker.exchange.refresh()

    await worker.exchange.fetch_announcements(navs.OPEN_ENDED)

    assert worker.exchange.last_known.quotes["SSIS"].bar.close == 10.5


async def test_a_leader_that_is_still_starting_answers_once_it_is_ready(bot, nepse, worker, hold):
    nepse.files["a.pdf"] = b"%PDF-"
    await worker.start()
    await bot.stop()
    has_joined, may_go_on = hold("resume")
    await bot.start()
    await has_joined.wait()
    await worker.after_a_heartbeat()

    asking = asyncio.create_task(worker.exchange.attachment("a.pdf"))
    await worker.after_a_heartbeat()
    may_go_on.set()

    assert await asking == b"%PDF-"


async def test_a_leader_answers_while_it_finishes_its_last_turns(bot, nepse, worker, hold):
    nepse.files["a.pdf"] = b"%PDF-"
    await worker.start()
    is_finishing, may_go_on = hold("drain")
    stopping = asyncio.create_task(bot.stop())
    await is_finishing.wait()

    try:
        assert await worker.exchange.attachment("a.pdf") == b"%PDF-"
    finally:
        may_go_on.set()
        await stopping


async def test_a_worker_that_loses_its_lease_stops_waiting_for_the_leader(
    program, nepse, worker, monkeypatch
):
    """Or all that shares the request would wait too, after it has joined again."""
    monkeypatch.setattr("market.sync.leader._LONGEST_SECONDS", 3600)
    nepse.faults["fetchFiles"] = hang = asyncio.Event()
    await worker.start()
    asking = asyncio.create_task(worker.exchange.attachment("a.pdf"))
    await until(lambda: any("fetchFiles" in path for path in nepse.requests))

    await program.change("UPDATE leases SET ends_at = 0 WHERE NOT leads")

    await until(asking.done)
    hang.set()
    assert isinstance(asking.exception(), FeedError)
