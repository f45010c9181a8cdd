"""Telegram's updates over HTTP."""

import json

import pytest

from config.problems import OperatorError
from tests.fakes.server import until
from tests.fakes.telegram import SECRET, Declined
from tests.harness import ASHA, on
from tests.scenarios.test_faults import full_disk

pytestmark = on("telegram by webhook")


async def purchase(bot):
    await bot.start()
    await until(lambda: bot.chat.webhook)
    message = bot.chat.message(ASHA, "/bought 10 NABIL 610")
    return json.dumps({"update_id": 1, "message": message})


async def test_messages_and_taps_are_answered_without_polling(bot, chat):
    [card] = await bot.command("delete_my_data")
    await bot.tap(card, "Deny")

    assert "Denied" in card.text
    assert not {"getUpdates", "deleteWebhook"} & dict(chat.calls).keys()


async def test_only_a_well_formed_update_with_the_secret_is_taken(bot, program, chat):
    update = await purchase(bot)

    for secret in (None, "guessed", SECRET[:-1], "गोप्य"):
        assert await chat.post(update, secret) == 403
    for body in ("", "[]", "{}", "null", '{"update_id": 1, "message": 5}'):
        assert await chat.post(body, SECRET) == 400

    assert program.count("seen_events") == 0


async def test_an_update_is_acknowledged_only_once_stored_and_acts_once(bot, program, chat):
    update = await purchase(bot)

    with full_disk():
        assert await chat.post(update, SECRET) == 503
    assert [await chat.post(update, SECRET) for _ in range(2)] == [200, 200]

    await until(bot.is_quiet)
    assert (program.count("ledger"), len(chat.shown)) == (1, 1)


async def test_setting_it_outlasts_an_outage(bot, chat):
    unresolved = "Bad Request: bad webhook: Failed to resolve host: Temporary failure"
    chat.faults["setWebhook"] = [Declined(502, "Bad Gateway"), Declined(400, unresolved)]

    assert len(await bot.command("index")) == 1


async def test_an_address_that_telegram_refuses_is_one_clear_error(bot, program):
    program.options["telegram_webhook_url"] = "http://mitra.example/telegram/webhook"
    await bot.start()
    await until(bot.serving.done)

    with pytest.raises(OperatorError, match=r"refused MITRA_TELEGRAM_WEBHOOK_URL.*(?i:https)"):
        await bot.stop()


async def test_going_back_to_polling_removes_it(bot, program, chat):
    await bot.command("index")
    program.options["telegram_webhook_url"] = None

    await bot.restart()
    await until(lambda: chat.webhook is None)

    assert len(await bot.command("index")) == 1
