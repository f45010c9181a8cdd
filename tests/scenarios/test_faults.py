"""Stop signals, poisonous messages, unwilling platforms and a full disk."""

import asyncio
import signal
import sqlite3
import time
from contextlib import contextmanager

import pytest
from sqlalchemy import Engine, event

from agent.routing.router import Router
from config.problems import OperatorError
from tests.fakes import slack, telegram
from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, EVERYWHERE, Bot, on


@pytest.mark.slow
async def test_a_stop_signal_lets_the_turn_finish_and_be_delivered(bot, program, chat, model):
    program.limits["drain_seconds"] = 30
    model.will(says("Finished.", gate=(gate := asyncio.Event())))
    process = await program.spawn("run", stderr=asyncio.subprocess.PIPE)
    await until(lambda: chat.connected)
    await chat.say(ASHA, "think")
    await until(lambda: model.requests)

    process.send_signal(signal.SIGTERM)
    await process.stderr.readuntil(b"stopping")
    gate.set()

    assert await process.wait() == 0
    assert [shown.text for shown in chat.shown] == ["Finished."]


async def test_a_message_that_always_fails_is_set_aside(bot, program, chat, monkeypatch):
    answer = Router._answer

    async def fragile(router, caller, message, download):
        await answer(router, caller, message, download)
        assert "666" not in message.text

    monkeypatch.setattr(Router, "_answer", fragile)
    monkeypatch.setattr("messaging.queues.lanes.backoff", lambda failures: 0)
    await bot.start()

    await chat.command(ASHA, "bought 666 NABIL 610")
    await bot.command("bought 10 NABIL 610")

    apology, recorded = chat.shown
    assert "set it aside" in apology.text
    assert "You now hold 10 " in recorded.text
    assert program.sql("SELECT failures, lane FROM inbox") == [(5, None)]


@on("telegram")
async def test_only_a_long_run_of_crashes_sets_a_message_aside(bot, program, chat, model):
    model.will(*[says("Never finished", gate=asyncio.Event())] * 2)
    await bot.start()
    for person in (ASHA, BIKASH):
        await chat.say(person, "think")
    await until(lambda: len(model.requests) == 2)
    await bot.stop()
    program.sql("UPDATE inbox SET attempts = 18 + id")
    model.will(says("Answered."))

    await bot.start()
    await until(bot.is_quiet)

    assert {shown.chat: shown.text[:9] for shown in chat.shown} == {
        chat.direct(ASHA): "Answered.",
        chat.direct(BIKASH): "Sorry, so",
    }


async def test_delivery_keeps_its_order_and_obeys_retry_after(bot, chat):
    await bot.start()
    chat.faults["sendMessage"] = [telegram.Declined(429, "Too Many Requests", retry_after=1)]
    chat.faults["sendMessage"] += [telegram.Declined(502, "Bad Gateway")]
    chat.faults["chat.postMessage"] = [
        slack.Declined("ratelimited", 1),
        slack.Declined("request_timeout"),
    ]
    began = time.monotonic()

    for symbol in ("NABIL", "NTC", "HBL"):
        await chat.command(ASHA, f"price {symbol}")
        await until(lambda: chat.idle)
    await until(bot.is_quiet)

    assert [shown.text.split()[0] for shown in chat.shown] == ["NABIL", "NTC", "HBL"]
    assert time.monotonic() - began >= 1


@on("telegram")
async def test_telegrams_flood_limits_are_kept(bot, program, chat):
    program.options["pace_sending"], chat.enforces_flood_limits = True, True
    await bot.start()

    lines = (chat.command(ASHA, "new", group=group) for group in (False, False, False, True, True))

    assert len(await bot.after(asyncio.gather(*lines))) == 5


async def test_a_user_who_blocked_the_bot_holds_up_nobody(bot, program, chat):
    chat.close_direct_chat(ASHA)

    assert await bot.command("index") == []
    assert len(await bot.command("index", BIKASH)) == 1
    assert program.count("outbox") == 0


@contextmanager
def full_disk():
    refused = []

    def refuse(connection):
        refused.append(connection)
        raise sqlite3.OperationalError("database or disk is full")

    event.listen(Engine, "commit", refuse)
    try:
        yield refused
    finally:
        event.remove(Engine, "commit", refuse)


@EVERYWHERE
async def test_a_full_disk_withholds_the_acknowledgement(bot, program, chat):
    await bot.command("index")

    with full_disk() as refused:
        await chat.command(ASHA, "bought 10 NABIL 610")
        await until(lambda: refused)
        await asyncio.sleep(0.3)
        assert not chat.idle
    if chat.name == "slack":
        await chat.retry()
    await until(bot.is_quiet)

    assert program.count("ledger") == 1
    assert len(chat.shown) == 2


@on("telegram")
async def test_a_second_run_on_the_same_database_is_refused(bot, program):
    await bot.start()

    code, _, errors = await program.shell("run")

    assert (code, "already using" in errors) == (2, True)


@on("telegram")
async def test_the_other_commands_leave_a_stopped_bots_inbox_alone(bot, program, chat, model):
    model.will(says("Never finished", gate=asyncio.Event()))
    await bot.start()
    await chat.say(ASHA, "think")
    await until(lambda: model.requests)
    await bot.stop()

    await program.say("/index", user=chat.user(ASHA))

    assert program.sql("SELECT attempts, failures FROM inbox") == [(0, 0)]


@on("slack")
async def test_one_platform_refusing_its_token_does_not_stop_the_other(bot, program):
    async with telegram.FakeTelegram() as other:
        program.options |= other.settings() | {"telegram_bot_token": "1:wrong"}

        assert len(await bot.command("index")) == 1


@on("telegram")
async def test_a_refused_token_is_one_clear_error(program, chat):
    bot = Bot(program, chat)
    program.options["telegram_bot_token"] = "1:wrong"
    await bot.start()

    with pytest.raises(OperatorError, match="Telegram refused TELEGRAM_BOT_TOKEN"):
        await bot.stop()


@on("telegram")
async def test_the_log_holds_no_token_even_at_debug_level(bot, program, chat):
    program.options["log_level"] = "debug"
    chat.faults["getUpdates"] = [telegram.Declined(502, f"Bad Gateway at /bot{telegram.TOKEN}/x")]
    process = await program.spawn("run", stderr=asyncio.subprocess.PIPE)
    await chat.command(ASHA, f"price {telegram.TOKEN}")
    await until(lambda: chat.shown)

    process.terminate()
    _, log = await process.communicate()

    assert b"[redacted]" in log
    assert telegram.TOKEN not in log.decode() + str(program.sql("SELECT * FROM tool_calls"))
