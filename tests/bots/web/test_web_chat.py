"""What the web chat stores, and whom it serves that to."""

import asyncio
import json

import pytest

from agent.schedule import delete_expired_rows
from bots.web.chat import transcript
from messaging.queues import outbox
from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.fakes.web import form, text_in
from tests.harness import ASHA, BIKASH, on
from tests.portfolio.exports import HISTORY, as_csv
from tests.scenarios.test_pasted_texts import CODE, NAME, SALE

pytestmark = on("web")


@pytest.fixture
async def laptop(bot, chat):
    """Asha's second device."""
    await bot.start()
    return await chat.sign_in(chat.user(ASHA))


def texts(page):
    return [text_in(message["body"]) for message in page["messages"]]


async def test_a_second_device_sees_the_chat_and_a_cards_outcome(bot, laptop):
    [card] = await bot.command("paper buy 10 NTC 880")
    await bot.tap(card, "Approve")

    seen = await laptop.get()

    asked, answered = seen["messages"]
    assert (asked["author"], answered["author"]) == ("user", "bot")
    assert texts(seen) == ["/paper buy 10 NTC 880", card.text]
    assert answered["buttons"] == []
    assert seen["sequence"] == answered["sequence"] > answered["id"]


async def test_a_message_that_is_sent_again_counts_once(bot, program, clock, laptop):
    sent = {"key": "the-same-key", "text": "/bought 10 NTC 880"}
    answers = await asyncio.gather(*(laptop.post("messages", **sent) for _ in range(3)))
    await until(bot.is_quiet)
    clock.advance(days=5)
    await delete_expired_rows(bot.assistant.services)

    answers.append(await laptop.post("messages", **sent))

    await until(bot.is_quiet)
    assert [(status, body["message"]["id"]) for status, body in answers] == [(200, 1)] * 4
    assert (program.count("ledger"), program.count("web_messages")) == (1, 2)


async def test_two_users_can_choose_the_same_key(bot, chat, program, laptop):
    for device in (laptop, await chat.sign_in(chat.user(BIKASH))):
        await device.post("messages", key="the-same-key", text="/bought 10 NTC 880")

    await until(bot.is_quiet)
    assert program.count("ledger") == 2


async def test_a_reply_that_the_outbox_delivers_twice_is_shown_once(bot, monkeypatch):
    remove, deliveries = outbox.remove, []

    async def as_if_it_crashed_first(tx, queued):
        deliveries.append(queued.id)
        return deliveries.count(queued.id) > 1 and await remove(tx, queued)

    monkeypatch.setattr(outbox, "remove", as_if_it_crashed_first)
    await bot.start()
    await bot.chat.command(ASHA, "index")
    await until(lambda: deliveries)
    await bot.restart()
    await until(bot.is_quiet)

    assert len(deliveries) == 2
    [answer] = bot.chat.shown
    assert answer.versions == []


async def test_nothing_of_one_user_is_served_to_another(bot, chat, laptop):
    [export] = await bot.command("export")
    [card] = await bot.command("delete_my_data")
    other, url = await chat.sign_in(chat.user(BIKASH)), export.sent["file"]["url"]

    tapped = await other.post("taps", message=card.sent["id"], action=card.buttons["Approve"])

    assert (tapped[0], (await other.call("GET", url))[0]) == (404, 404)
    assert (await other.get())["messages"] == []
    assert (await other.get("/messages?before=99"))["messages"] == []
    async with laptop.request("GET", url) as response:
        assert response.headers["Content-Disposition"].startswith("attachment;")
        assert response.headers["Cache-Control"] == "no-store"
        assert json.loads(await response.read())["user"] == laptop.user


async def test_history_is_paged_back_to_its_first_message(bot, laptop):
    for number in range(16):
        await laptop.post("messages", text=f"/no_such_{number}")
    await until(bot.is_quiet)

    newest = await laptop.get()
    oldest = await laptop.get(f"/messages?before={newest['messages'][0]['id']}")

    assert (newest["has_earlier"], oldest["has_earlier"]) == (True, False)
    assert [each["id"] for each in oldest["messages"] + newest["messages"]] == [*range(1, 33)]


@pytest.mark.parametrize("before", ["", "/bought\n"])
async def test_a_brokers_text_is_shown_without_its_client(bot, program, laptop, before):
    _, body = await laptop.post("messages", text=f"{before}{SALE} {CODE}")

    shown = text_in(body["message"]["body"])
    assert "NABIL" in shown
    assert NAME not in shown
    assert CODE not in str(program.sql("SELECT content FROM web_messages"))


async def test_a_stop_that_skips_the_limits_keeps_no_client_either(bot, model, laptop):
    model.will(says("Never finished", gate=asyncio.Event()))
    await laptop.post("messages", text="tell me a long story about banks")

    _, body = await laptop.post("messages", text=f"/stop {SALE}")

    assert text_in(body["message"]["body"]) == "/stop"


async def test_an_upload_outlasts_a_restart_and_goes_with_its_turn(bot, program, model, laptop):
    model.will(says("Never finished", gate=asyncio.Event()), says("Hello."))
    await laptop.post("messages", text="tell me a long story about banks")
    await until(lambda: model.requests)
    sent = form("upload-key", files=[("मेरो.csv", as_csv(HISTORY))])
    await laptop.call("POST", "/api/chat/messages", data=sent)
    assert program.count("web_uploads") == 1

    await bot.restart()
    await until(bot.is_quiet)

    _, upload, _, card = (await laptop.get())["messages"]
    assert [file["name"] for file in upload["attachments"]] == ["मेरो.csv"]
    assert [button["label"] for button in card["buttons"]] == ["Approve", "Deny"]
    assert program.count("web_uploads") == 0


async def test_a_message_past_the_limit_is_not_stored_and_says_so(bot, program, chat):
    program.limits["messages_per_minute"] = 1
    await bot.command("index")
    laptop, sent = await chat.sign_in(chat.user(ASHA)), form("upload-key", files=[("a.csv", b"a")])

    status, body = await laptop.call("POST", "/api/chat/messages", data=sent)

    await until(bot.is_quiet)
    assert (status, body["error"]) == (429, "turned_away")
    assert "limit of 1 messages a minute" in chat.shown[-1].text
    assert (program.count("web_messages"), program.count("web_uploads")) == (3, 0)


async def test_messages_are_exported_and_then_expire(bot, program, clock, laptop):
    await bot.command("price NABIL")
    [export] = await bot.command("export")
    clock.advance(days=program.settings.retention_days, seconds=1)

    await delete_expired_rows(bot.assistant.services)

    exported = json.loads(export.file)["tables"]["web_messages"]
    assert exported[0]["content"]["body"]["text"] == "/price NABIL"
    assert program.sql("SELECT sequence FROM web_chats") == [(4,)]
    assert program.count("web_messages") == 0


async def test_the_oldest_files_go_when_a_user_has_too_many(bot, laptop, monkeypatch):
    monkeypatch.setattr(transcript, "KEPT_FILE_BYTES", 1)
    await bot.command("export", BIKASH)
    for _ in range(2):
        await bot.command("export")

    files = [each["file"] for each in (await laptop.get())["messages"] if each["author"] == "bot"]

    assert [file is not None for file in files] == [False, True]
    assert len(bot.program.sql("SELECT 1 FROM web_messages WHERE file IS NOT NULL")) == 2


async def test_the_home_view_is_replaced_and_stays_out_of_the_chat(bot, chat, laptop):
    await bot.after(chat.open_home(ASHA))
    await bot.command("bought 7771 NTC 880")

    assert await bot.after(chat.open_home(ASHA)) == []

    seen = await laptop.get()
    home = {each["section"]: text_in(each["body"]) for each in seen["home"]}
    assert list(home) == ["market", "watchlist", "portfolio", "deadlines"]
    assert (len(seen["home"]), len(seen["messages"])) == (4, 2)
    assert "7,771" in home["portfolio"]


async def test_a_home_sections_buttons_answer_in_the_chat(bot, chat):
    await bot.after(chat.open_home(ASHA))
    market = chat.homes[ASHA]["market"]

    [answer] = await bot.tap(market, "Refresh")

    assert answer.text == market.text


async def test_suggestions_are_in_the_readers_language(bot, laptop):
    await bot.command("index")

    offered = await laptop.get("/suggestions?language=ne")

    commands = {each["name"]: each["does"] for each in offered["commands"]}
    assert not commands["price"].isascii()
    assert not commands.keys() & {"ask", "block"}
    assert {"symbol": "NABIL", "name": "Nabil Bank Limited"} in offered["symbols"]


async def test_each_example_works_without_a_model(bot, model, laptop):
    for language in ("en", "ne", "ne-Latn"):
        for example in (await laptop.get(f"/suggestions?language={language}"))["examples"]:
            await bot.say(example["text"])

    tools = [tool for (tool,) in bot.program.sql("SELECT tool FROM tool_calls ORDER BY id")]
    assert (len(set(tools)), tools, model.requests) == (5, tools[:5] * 3, [])
