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
