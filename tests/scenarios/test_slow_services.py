"""A Telegram or a NEPSE that is slow for some holds up nobody else.

Each slow reply here never comes, and the time-outs that would end it are out of reach.
"""

import asyncio

import pytest
from aiohttp import web
from telegram import error as errors

from agent.intake import heavy_turns
from bots.telegram import requests
from market.feeds.nepse import NepseFeed
from market.sync.single_flight import SingleFlight
from messaging.queues.dispatcher import BROADCASTS_AT_ONCE
from tests.fakes.server import until
from tests.fakes.telegram import TOKEN, FakeTelegram
from tests.harness import ASHA
from tests.messaging.queues.test_broadcasts import message, office  # noqa: F401


class SlowTelegram(FakeTelegram):
    """Answers at once for Asha alone. Downloads trickle in for ever."""

    def __init__(self):
        super().__init__()
        self.stalled = 0

    async def _sendMessage(self, chat_id, **fields):  # noqa: N802
        if chat_id != ASHA:
            self.stalled += 1
            await asyncio.Event().wait()
        return await super()._sendMessage(chat_id, **fields)

    async def _download(self, request):
        self.stalled += 1
        response = web.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(b"x")
            await asyncio.sleep(0.5)


@pytest.fixture
async def chat(monkeypatch):
    monkeypatch.setattr(requests, "_READ_SECONDS", 600)
    monkeypatch.setattr("bots.service._DELIVERY_DRAIN_SECONDS", 0)
    async with SlowTelegram() as fake:
        yield fake


async def test_more_slow_chats_than_connections_hold_up_nobody(bot, chat):
    await bot.start()
    for person in range(1, 41):
        await chat.command(person, "new")
    await until(lambda: chat.stalled >= 32)

    await chat.command(ASHA, "price NABIL")

    assert "612.30" in (await until(lambda: chat.shown))[0].text


async def test_a_hundred_slow_downloads_hold_up_nobody(bot, chat, monkeypatch):
    monkeypatch.setattr(heavy_turns, "SLOW_TURN_SECONDS", 0.01)  # for which each delays the next
    await bot.start()
    for person in range(1, 106):
        await chat.upload(person, "shares.csv", b"never sent")
    await until(lambda: chat.stalled >= 100)

    await chat.command(ASHA, "price NABIL")

    assert "612.30" in (await until(lambda: chat.shown))[0].text


async def test_a_download_that_trickles_is_given_up(chat, monkeypatch):
    monkeypatch.setattr(requests, "_TRANSFER_SECONDS", 0.2)

    async with requests.new_bot(TOKEN, chat.url) as client, asyncio.timeout(40):
        file = await client.get_file("any")
        with pytest.raises(errors.TimedOut):
            await file.download_as_bytearray()


async def test_slow_chats_do_not_hold_up_other_peoples_alerts(office, clock):  # noqa: F811
    office.chat.gates["slow"] = gate = asyncio.Event()
    slow = [message("slow", clock(), chat=f"s{n}") for n in range(BROADCASTS_AT_ONCE)]
    await office.queue(*slow, message("after", clock(), chat="s0"))
    await until(lambda: len(office.chat.begun) == len(slow))

    await office.queue(message("first", clock()), message("second", clock()))

    await until(lambda: office.chat.sent == ["first", "second"])
    gate.set()
    assert (await office.deliver())[2:] == ["slow"] * len(slow) + ["after"]


@pytest.fixture
async def feed(program, clock, nepse, monkeypatch):
    monkeypatch.setattr("market.feeds.nepse._SLOW_SECONDS", 0.05)
    monkeypatch.setattr("nepsepy.client.TIMEOUT_S", 600)
    nepse.faults["/security/131"] = gate = asyncio.Event()
    opened = NepseFeed(program.settings, clock)
    yield opened
    gate.set()
    await opened.close()


@pytest.mark.parametrize("slow_pages", [1, 20])
async def test_slow_company_pages_do_not_stop_the_prices(feed, nepse, slow_pages):
    listed = {security.symbol: security for security in await feed.securities()}
    slow = asyncio.gather(*(feed.company(listed["NABIL"]) for _ in range(slow_pages)))
    await until(lambda: any("/security/131" in path for path in nepse.requests))

    async with asyncio.timeout(40):
        assert await feed.prices(await feed.session())
        if slow_pages == 1:
            assert (await feed.company(listed["NBL"]))[0].eps == 25

    assert not slow.done()
    nepse.faults["/security/131"].set()
    await slow


async def test_nobody_waits_for_a_request_that_is_known_to_be_slow(monkeypatch):
    flights, now = SingleFlight(), [0]
    monkeypatch.setattr(
        "market.sync.single_flight.time", type("Time", (), {"monotonic": lambda: now[0]})
    )
    await flights.join("board", asyncio.Event().wait, 0)
    now[0] = 600

    async with asyncio.timeout(40):
        await flights.join("board", pytest.fail, 600)

    await flights.cancel()
