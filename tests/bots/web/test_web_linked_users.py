"""Someone who came to the web chat from Telegram or Slack is the same user there."""

import pytest

from agent.notifications.notifier import Notifier
from bots.slack import channel as slack_channel
from messaging.replies import plain
from tests.fakes.server import until
from tests.fakes.web import FakeWeb, text_in
from tests.harness import ASHA, on


@pytest.fixture
async def web(program):
    async with FakeWeb(program) as fake:
        program.options |= fake.settings()
        yield fake


async def open_page(bot, web):
    await bot.start()
    phone = await web.sign_in(bot.chat.user(ASHA))
    await phone.get()
    return phone


async def ask(bot, phone, text):
    await phone.post("messages", text=text)
    await until(bot.is_quiet)
    return text_in((await phone.get())["messages"][-1]["body"])


async def notify(bot, user, text):
    async with Notifier(bot.assistant.services, lambda _: None).addressing(user) as context:
        context.turn.say(plain(text))


@on("telegram", "slack")
async def test_they_have_the_same_data_and_are_answered_where_they_ask(bot, chat, web):
    await bot.command("bought 7771 NTC 880")
    phone = await open_page(bot, web)

    assert "7,771" in await ask(bot, phone, "/portfolio")
    assert len(chat.shown) == 1


@on("telegram")
async def test_a_notice_waits_in_the_web_chat_even_if_telegram_cannot_be_reached(bot, chat, web):
    phone = await open_page(bot, web)
    chat.close_direct_chat(ASHA)

    await notify(bot, phone.user, "NABIL is above 600.")
    await bot.restart()  # rather than wait for the dispatcher's timer
    await until(bot.is_quiet)

    [notice] = (await phone.get())["messages"]
    assert (notice["notice"], text_in(notice["body"])) == (True, "NABIL is above 600.")


@on("telegram")
async def test_the_copy_obeys_quiet_hours_and_only_those_with_a_web_chat_get_one(bot, program, web):
    phone = await open_page(bot, web)
    await ask(bot, phone, "/quiet 15-17")

    for user in (phone.user, "telegram:7", "web:sita"):
        await notify(bot, user, "NABIL is above 600.")

    due = {row[:2]: row[2] for row in program.sql("SELECT platform, chat, due_at FROM outbox")}
    assert due["web", phone.user] == due["telegram", str(ASHA)] > due["web", "sita"]
    assert len(due) == 4


@on("slack")
async def test_slack_still_says_who_is_a_member(bot, program, chat, web, monkeypatch):
    program.options["access"] = "private"
    monkeypatch.setattr(slack_channel, "_MEMBERSHIP_SECONDS", 0)
    phone = await open_page(bot, web)
    assert "NEPSE index" in await ask(bot, phone, "/index")

    chat.profiles[f"U{ASHA}"] = {"deleted": True}

    assert "This bot is private" in await ask(bot, phone, "/portfolio")


@on("web")
async def test_a_rewritten_brokers_text_is_marked_as_that(bot, chat):
    await bot.say("GITA KARKI, bought NABIL,40@610;On 05/03.BNo 11")
    await bot.say("BNo.58 Purchased on 2026-08-10 2077123456 (NABIL 100 kit")
    await bot.command("bought 40 NABIL 610")
    phone = await chat.sign_in(chat.user(ASHA))

    own = [each for each in (await phone.get())["messages"] if each["author"] == "user"]

    assert [each["rewritten"] for each in own] == [True, True, False]
    assert text_in(own[0]["body"]).startswith("bought NABIL,40@610")


@on("web")
async def test_the_terminals_user_gets_an_alert_on_the_page(bot, program, chat, clock, nepse):
    await program.say("/alert NABIL above 620")
    await bot.start()
    phone = await chat.sign_in("local:me")
    await phone.get()
    clock.set("2026-08-24 11:05")
    nepse.state, nepse.as_of = "OPEN", "2026-08-24T11:05:00"
    nepse.trade("NABIL", price=625, previous=612.3)

    await bot.restart()
    await until(lambda: program.count("web_messages"))

    [notice] = (await phone.get())["messages"]
    assert notice["notice"]
    assert text_in(notice["body"]).startswith("🔔 NABIL: at or above 620")
