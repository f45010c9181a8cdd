"""Server-sent events: resuming, drafts, limits, and the end of a sign-in."""

import asyncio
from contextlib import AsyncExitStack

import aiohttp
import pytest
from sqlalchemy.exc import OperationalError

from bots.web.chat import streams, transcript, wakeups
from bots.web.chat.transcript import Content
from messaging import drafts
from messaging.text.styled import Styled
from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.fakes.web import events_of, text_in
from tests.harness import ASHA, BIKASH, on

pytestmark = on("web")


@pytest.fixture
async def phone(bot, chat):
    await bot.start()
    return await chat.sign_in(chat.user(ASHA))


async def up_to(events, last):
    """The events as far as the first with this name."""
    seen = []
    async with asyncio.timeout(40):
        while not seen or seen[-1][0] != last:
            seen.append(await anext(events))
    return seen


def messages(seen):
    return [data for name, data in seen if name == "message"]


async def store_many(bot, user, count, text="Hello."):
    services, content = bot.assistant.services, Content(body=Styled(text=text))
    async with services.database.write() as tx:
        for number in range(count):
            await transcript.add(tx, user, "bot", f"old {number}", content, services.clock())


async def test_a_dropped_stream_resumes_with_the_edit_and_the_messages_it_missed(bot, phone):
    [card] = await bot.command("paper buy 10 NTC 880")
    await bot.tap(card, "Deny")
    await store_many(bot, phone.user, 2 * transcript.PAGE)

    async with phone.stream(after=card.sent["sequence"]) as response:
        edit, *missed = messages(await up_to(events_of(response), "progress"))

    assert (edit["id"], edit["buttons"]) == (card.sent["id"], [])
    assert [each["sequence"] for each in missed] == [*range(4, 64)]


async def test_a_page_that_is_ahead_of_a_restored_backup_is_told_to_start_over(phone):
    async with phone.stream(after=7) as response:
        assert await anext(events_of(response)) == ("end", {"reason": "reset"})


async def test_a_draft_shows_on_a_device_that_joins_and_goes_after_its_answer(
    bot, chat, model, phone, monkeypatch
):
    monkeypatch.setattr(drafts, "REDRAW_SECONDS", 0.01)
    resume = asyncio.Event()
    model.will(says("Banks lend.\n\nThey also borrow.", pauses={"They": resume}))
    await chat.say(ASHA, "tell me a long story about banks")
    await until(lambda: any("Banks lend." in each.text for each in chat.on_screen))

    async with phone.stream(after=1) as response:
        events = events_of(response)
        *_, (_, joined) = await up_to(events, "progress")
        resume.set()
        *meanwhile, (_, answer) = await up_to(events, "message")
        *_, (_, afterwards) = await up_to(events, "progress")

    assert text_in(joined["draft"]["body"]).startswith("Banks lend.")
    assert all(progress["draft"] for _, progress in meanwhile)
    assert text_in(answer["body"]) == "Banks lend.\n\nThey also borrow."
    assert afterwards == {"typing": False, "draft": None}


async def test_a_change_of_language_reaches_every_device(bot, phone):
    async with phone.stream() as response:
        events = events_of(response)
        await up_to(events, "language")
        await bot.command("language roman")

        *_, (_, changed) = await up_to(events, "language")

    assert changed == {"language": "ne-Latn", "language_pinned": True}


async def test_an_idle_stream_is_pinged(phone, monkeypatch):
    monkeypatch.setattr(streams, "PING_SECONDS", 0.01)

    async with phone.stream() as response:
        seen = await up_to(events_of(response), "ping")

    assert [name for name, _ in seen] == ["language", "progress", "ping"]


async def test_the_oldest_stream_gives_way_at_the_limit(phone):
    async with AsyncExitStack() as stack:
        oldest, *others = [
            events_of(await stack.enter_async_context(phone.stream()))
            for _ in range(wakeups.STREAMS_PER_USER + 1)
        ]
        await phone.post("messages", text="/index")

        assert (await up_to(oldest, "end"))[-1][1]["reason"] == "replaced"
        assert [len(messages(await up_to(each, "message"))) for each in others] == [1] * 8


async def test_a_stream_ends_when_another_process_ends_its_sign_in(program, phone):
    async with phone.stream() as response:
        events = events_of(response)
        await up_to(events, "progress")

        await program.change("DELETE FROM sign_ins")

        assert await up_to(events, "end") == [("end", {"reason": "signed_out"})]


async def test_nothing_new_is_streamed_to_a_device_that_was_signed_out(bot, program, chat, phone):
    async with phone.stream() as response:
        events = events_of(response)
        await up_to(events, "progress")
        await program.change("DELETE FROM sign_ins")

        await bot.command("index")

        assert messages(await up_to(events, "end")) == []


async def test_deletion_ends_the_stream_of_every_device_and_stores_nothing(bot, program, phone):
    [card] = await bot.command("delete_my_data")
    async with phone.stream() as response:
        await bot.tap(card, "Approve")

        *_, (_, end) = await up_to(events_of(response), "end")

    assert end == {"reason": "deleted"}
    assert (program.count("web_chats"), program.count("web_messages")) == (0, 0)


async def test_a_browser_that_stops_reading_delays_nobody(bot, chat, phone):
    await store_many(bot, phone.user, 40, "x" * 500_000)

    async with phone.stream():
        [answer] = await bot.command("index", BIKASH)
        await phone.post("messages", text="/bought 10 NTC 880")
        await until(bot.is_quiet)

    assert "NEPSE index" in answer.text
    assert (bot.program.count("ledger"), bot.program.count("web_messages")) == (1, 44)


async def test_a_lost_database_connection_drops_a_stream_and_asks_for_a_retry(
    bot, phone, monkeypatch
):
    async def lost(*_):
        raise OperationalError("SELECT", None, Exception("terminating connection"))

    async with phone.stream() as response:
        events = events_of(response)
        await up_to(events, "progress")
        monkeypatch.setattr(transcript, "changed_after", lost)
        await phone.post("messages", text="/help")
        with pytest.raises(aiohttp.ClientPayloadError):
            await up_to(events, "message")
    monkeypatch.setattr(transcript, "sequence_of", lost)

    assert (await phone.call("GET", "/api/chat"))[0] == 503
    monkeypatch.undo()
