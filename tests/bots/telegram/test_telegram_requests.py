"""Our requests over aiohttp, held against python-telegram-bot's own."""

import asyncio
import traceback
from datetime import timedelta

import pytest
import telegram
from aiohttp import web
from telegram import error as errors

from bots.telegram import requests
from config.problems import OperatorError
from tests.fakes.server import Server, until
from tests.fakes.telegram import BOT, TOKEN, FakeTelegram
from tests.harness import NOWHERE
from tests.timing import NEVER, skip

AWKWARD = "a+b &c=d; 5%20 #? नेपाल 📈\r\n\"'\\"
SENT = {"message_id": 1, "date": 1, "chat": {"id": 1, "type": "private"}}


class Recorder(Server):
    """Stands for Telegram, or for a proxy on the way to it."""

    def __init__(self):
        super().__init__()
        self.seen = []
        self.app.router.add_post("/bot{token}/getMe", self._me)
        self.app.router.add_post("/bot{token}/sendPhoto", self._read_nothing)
        self.app.router.add_post("/bot{token}/sendDice", self._misbehave)
        self.app.router.add_post("/bot{token}/{method}", self._record)

    async def _me(self, request):
        return web.json_response({"ok": True, "result": BOT})

    async def _record(self, request):
        fields = {
            name: value if isinstance(value, str) else (value.filename, value.file.read())
            for name, value in (await request.post()).items()
        }
        self.seen.append((request.content_type, fields))
        return web.json_response({"ok": True, "result": SENT})

    async def _read_nothing(self, request):
        await asyncio.Event().wait()

    async def _misbehave(self, request):
        request.transport.write(b"not HTTP\r\n\r\n")
        await asyncio.Event().wait()


@pytest.fixture
async def server():
    async with Recorder() as recorder:
        yield recorder


async def test_words_and_files_arrive_just_as_the_library_would_send_them(server):
    for bot in (telegram.Bot(TOKEN, f"{server.url}/bot"), requests.new_bot(TOKEN, server.url)):
        async with bot:
            await bot.send_message(1, AWKWARD)
            await bot.send_document(1, b"\x00\xff", AWKWARD, filename="मेरो खाता 1.xlsx")

    assert server.seen[2:] == server.seen[:2]
    assert server.seen[3][1]["document"] == ("मेरो खाता 1.xlsx", b"\x00\xff")


async def test_an_upload_that_stalls_times_out(server, monkeypatch):
    monkeypatch.setattr(requests, "_TRANSFER_SECONDS", 0.01)

    async with requests.new_bot(TOKEN, server.url) as bot, asyncio.timeout(20):
        with pytest.raises(errors.TimedOut):
            await bot.send_photo(1, bytes(20_000_000))


async def test_a_long_poll_may_take_longer_than_other_requests():

    async with FakeTelegram() as fake, requests.new_bot(TOKEN, fake.url) as bot:
        polling = asyncio.create_task(bot.get_updates(timeout=timedelta(seconds=NEVER)))
        await until(lambda: fake.connected)

        await skip(NEVER / 2)
        await fake.say(1, "Namaste")

        assert [update.message.text for update in await polling] == ["Namaste"]


async def test_no_error_has_the_token(server):
    async with requests.new_bot(TOKEN, server.url) as bot:
        with pytest.raises(errors.NetworkError) as raised:
            await bot.send_dice(1)

    assert TOKEN.partition(":")[2] not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
async def test_a_proxy_is_used(server, monkeypatch, variable):
    monkeypatch.setenv(variable, server.url)

    async with requests.new_bot(TOKEN, NOWHERE) as bot:
        await bot.send_message(1, "Namaste")

    assert server.seen[0][1]["text"] == "Namaste"


async def test_a_host_can_be_excused_from_the_proxy(server, monkeypatch):
    monkeypatch.setenv("http_proxy", NOWHERE)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    async with requests.new_bot(TOKEN, server.url) as bot:
        assert bot.username == BOT["username"]


def test_a_socks_proxy_is_refused_rather_than_ignored(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:9")

    with pytest.raises(OperatorError, match="socks5"):
        requests.new_bot(TOKEN, NOWHERE)
