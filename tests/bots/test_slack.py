"""What is particular to Slack."""

from tests.fakes.anthropic import asked, says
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

    for question in ("new IPOs this week", "history of nabil", "what is EPS?"):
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
