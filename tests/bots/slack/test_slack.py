"""What is particular to Slack."""

import asyncio

from aiohttp import web

from bots.slack import channel
from messaging.events import Address
from messaging.replies import Button, File, Outgoing, Post
from messaging.text.compose import MAX_CAPTION
from messaging.text.styled import Styled
from tests.fakes.anthropic import asked, says
from tests.fakes.slack import BOT_TOKEN, Declined
from tests.harness import ASHA, BIKASH, on

pytestmark = on("slack", "slack over http")


async def test_a_mention_is_answered_in_its_thread_which_keeps_its_conversation(bot, chat, model):
    model.brain = lambda request: says(f"Heard: {asked(request)}")

    [first] = await bot.say("is a < b?", group=True)
    [second] = await bot.say("why?", group=True, thread_ts=first.thread)
    await bot.say("unrelated", group=True)

    assert first.text == "Heard: is a < b?"
    assert second.thread == first.thread != ""
    assert [len(request["messages"]) for request in model.requests] == [1, 3, 1]


async def test_bots_and_channel_chatter_are_ignored(bot, chat):
    chatter = chat.event(BIKASH, "/index") | {"channel": chat.group, "channel_type": "channel"}

    assert await bot.after(chat.push(chatter)) == []
    assert await bot.say("/index", bot_id="B02") == []


async def test_the_slash_command_tells_a_command_from_a_question(bot, model):
    model.brain = says("From the model.")

    for question in ("new IPOs worth it", "history of the exchange", "why does EPS matter?"):
        assert (await bot.command(question))[0].text == "From the model."
    assert "afresh" in (await bot.command("new"))[0].text
    assert "Commands" in (await bot.command(""))[0].text


async def test_the_slash_command_in_a_channel_without_the_bot_is_answered_directly(bot, chat):
    chat.closed_chats.add(chat.group)

    [answer] = await bot.command("index", group=True)

    assert answer.chat == chat.direct(ASHA)


async def home_of(bot, person, action=None):
    opening = bot.chat.tap_in_home(person, action) if action else bot.chat.open_home(person)
    assert await bot.after(opening) == []
    return bot.chat.homes.get(f"U{person}")


async def test_home_shows_each_user_their_own_watchlist_and_portfolio(bot):
    await bot.command("watch NTC")
    await bot.command("bought 10 NABIL 610")

    hers, his = await home_of(bot, ASHA), await home_of(bot, BIKASH)

    assert "NTC" in hers.text
    assert "NABIL: 10 × 612.30" in hers.text
    assert ("It is empty" in his.text, "no holdings" in his.text) == (True, True)
    await bot.command("bought 5 NABIL 610")
    assert "NABIL: 15 ×" in (await home_of(bot, ASHA, hers.buttons["Refresh"])).text


async def test_home_tells_a_stranger_only_how_to_be_let_in(bot, program, chat):
    program.options["access"], chat.profiles[f"U{ASHA}"] = "private", {"is_restricted": True}

    assert (await home_of(bot, ASHA)).text.startswith("This bot is private")


async def test_opening_the_messages_tab_does_nothing(bot, chat):
    assert await bot.after(chat.open_home(ASHA, tab="messages")) == []
    assert chat.homes == {}


async def test_a_long_nepali_answer_is_edited_into_its_draft(bot, chat, model):
    reply = says("बैंक & बीमा " * 200 + "हुन्।")
    model.will(reply)

    [answer] = await bot.say("why?")

    assert (answer.text, answer.id) == (reply.text, chat.ever_seen[0].id)


async def upload(program, chat, caption):
    program.options |= chat.settings()
    slack = channel.SlackChannel(BOT_TOKEN, program.settings, web.Application())
    file, button = File(name="चार्ट.png", content=b"png"), Button.running("Sources", "sources")
    post = Post(body=Styled(text=caption), file=file, buttons=(button,))
    await slack.send(Outgoing(address=Address.direct(chat.user(ASHA)), user=None, post=post))
    await slack.close()
    [shown] = chat.shown
    return shown.file, shown.text, [*shown.buttons]


async def test_a_file_comes_with_its_buttons_and_the_longest_caption_as_it_is(program, chat):
    caption = "*a_b*".ljust(MAX_CAPTION, "क")

    assert await upload(program, chat, caption) == (b"png", caption, ["Sources"])


async def test_a_file_whose_buttons_are_refused_comes_without_them(program, chat):
    chat.faults["files.completeUploadExternal"] = [Declined("invalid_blocks")]

    assert await upload(program, chat, "NABIL") == (b"png", "NABIL", [])


async def test_a_workspace_that_takes_no_pictures_still_gets_the_figures(bot, chat):
    await bot.command("bought 10 NABIL 610")
    chat.faults["files.getUploadURLExternal"] = [Declined("file_uploads_disabled")] * 9

    [card] = await bot.command("allocation")

    assert (card.file, "Rs 6,123.00" in card.text) == (None, True)


async def test_an_answer_outlasts_a_workspaces_message_limit(bot, chat):
    chat.faults["chat.postMessage"] = [Declined("message_limit_exceeded")] * 2

    assert len(await bot.command("index")) == 1


async def test_a_slow_command_shows_a_sign_of_life(bot, chat, nepse, monkeypatch):
    await bot.command("index")
    monkeypatch.setattr(channel, "SLOW_SECONDS", 0)
    nepse.faults["/security/profile"] = stuck = asyncio.Event()

    await chat.command(ASHA, "company NABIL", group=True)

    await bot.notice("⏳")
    stuck.set()
