"""What a newcomer meets: /start, /help, and a reply to what the bot cannot read."""

import re

import pytest

from agent.commands import COMMANDS
from tests.harness import ASHA, on


async def test_start_teaches_by_three_examples_to_tap(bot, program):
    program.options["anthropic_api_key"] = None
    [welcome] = await bot.command("start")

    price, market, cost = [(await bot.tap(welcome, label))[0] for label in list(welcome.buttons)]

    assert "Rs 612.30" in price.text
    assert "2,750.55" in market.text
    assert cost.text.startswith("You pay Rs 50,2")


async def test_help_leaves_out_email_without_a_mail_server(program):
    listed = await program.say("/help all")

    assert ("/paper" in listed, "/email" in listed, "/statement" in listed) == (True, False, False)


async def test_help_is_short_and_its_buttons_lead_to_every_command(bot, chat, mail):
    [overview] = await bot.command("help")

    groups = [(await bot.tap(overview, label))[0].text for label in overview.buttons]

    assert len(overview.text.splitlines()) <= 8
    listed = re.findall(rf"^{chat.slash}(\w+)", "\n".join(groups), re.MULTILINE)
    assert set(listed) == COMMANDS.keys() - {"start", "help", "allow", "block", "admin", "invite"}


async def test_only_an_admin_is_shown_the_admins_commands(program):
    for line in ("/help all", "/help admin"):
        assert "/block" in await program.say(line)
        assert "/block" not in await program.say(line, user=f"telegram:{ASHA}")


@pytest.mark.parametrize(("kind", "advice"), [("photo", "CSV or Excel"), ("voice", "microphone")])
async def test_a_photo_or_a_voice_note_is_told_what_would_work(bot, chat, model, kind, advice):
    [reply] = await bot.after(chat.send_media(ASHA, kind))

    assert (advice in reply.text, len(reply.buttons), model.requests) == (True, 3, [])


@on("telegram")
async def test_a_sticker_is_answered_in_the_users_language(bot, chat):
    await bot.command("language nepali")

    [reply] = await bot.after(chat.send_media(ASHA, "sticker"))

    assert "आजको बजार" in reply.buttons
