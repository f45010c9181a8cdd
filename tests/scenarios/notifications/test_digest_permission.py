"""Who may change a group's digest."""

import pytest

from tests.fakes import slack, telegram
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, on

REFUSED = "Only they, an admin of the chat or an admin of the bot"


def subscribers(program):
    return [user for (user,) in program.sql("SELECT user_id FROM digests")]


def logged(program):
    rows = program.sql("SELECT outcome FROM tool_calls WHERE tool = 'set_digest' ORDER BY id")
    return [status for (status,) in rows]


def make_chat_admin(chat, person, **profile):
    if chat.name == "telegram":
        chat.admins.add(person)
    else:
        chat.profiles[chat.user(person).rpartition(":")[2]] = {"is_admin": True} | profile


async def test_whoever_subscribed_can_stop_it_and_the_group_is_told(bot, chat, program):
    [started] = await bot.command("digest on", group=True)
    assert subscribers(program) == [chat.user(ASHA)]
    [stopped] = await bot.command("digest off", group=True)

    assert (started.chat, stopped.chat) == (chat.group, chat.group)
    assert "The digest is off" in stopped.text
    assert (subscribers(program), logged(program)) == ([], ["ok", "ok"])


@pytest.mark.parametrize("line", ["digest off", "digest on"])
async def test_a_bystander_can_neither_stop_it_nor_take_it_over(bot, chat, program, line):
    await bot.command("digest on", group=True)

    [refusal] = await bot.command(line, BIKASH, group=True)

    assert REFUSED in refusal.text
    assert (subscribers(program), logged(program)) == ([chat.user(ASHA)], ["ok", "error"])


async def test_the_stop_button_follows_the_same_rule(bot, chat, program):
    [message] = await bot.command("digest on", group=True)

    [refusal] = await bot.tap(message, "run:digest off", BIKASH)

    assert REFUSED in refusal.text
    assert subscribers(program) == [chat.user(ASHA)]


async def test_an_admin_of_the_chat_can_stop_it(bot, chat, program):
    await bot.command("digest on", group=True)
    make_chat_admin(chat, BIKASH)

    await bot.command("digest off", BIKASH, group=True)

    assert subscribers(program) == []


async def test_an_admin_of_the_bot_can_stop_it(bot, chat, program):
    await bot.command("digest on", group=True)
    await program.change("INSERT INTO users (id, role) VALUES (?, 'admin')", chat.user(BIKASH))

    await bot.command("digest off", BIKASH, group=True)

    assert subscribers(program) == []


@on("slack")
async def test_an_admin_of_another_workspace_cannot(bot, chat, program):
    await bot.command("digest on", group=True)
    make_chat_admin(chat, BIKASH, team_id="T0THER")

    [refusal] = await bot.command("digest off", BIKASH, group=True)

    assert REFUSED in refusal.text


async def test_nothing_changes_while_the_platform_cannot_name_its_admins(bot, chat, program):
    await bot.command("digest on", group=True)
    make_chat_admin(chat, BIKASH)
    chat.faults["getChatAdministrators"] = [telegram.Declined(502, "Bad Gateway")]
    chat.faults["users.info"] = [slack.Declined("service_unavailable")]

    [refusal] = await bot.command("digest off", BIKASH, group=True)

    assert "could not check" in refusal.text
    assert subscribers(program) == [chat.user(ASHA)]


@on("telegram")
async def test_an_anonymous_sender_is_refused_and_logged(bot, program):
    anonymous = {"group": True, "sender_chat": {"id": telegram.GROUP, "type": "supergroup"}}

    [refusal] = await bot.say("/digest on", 1087968824, **anonymous)

    assert "Ask again as yourself" in refusal.text
    assert (subscribers(program), logged(program)) == ([], ["error"])


@on("telegram")
async def test_one_that_an_earlier_release_took_anonymously_goes_on_until_an_admin_stops_it(
    bot, chat, program, clock, nepse
):
    await bot.command("price NABIL")
    await program.change(
        "INSERT INTO digests (platform, chat, user_id, thread, shared, sent_for)"
        " VALUES ('telegram', ?, ?, '', true, '2026-08-21')",
        chat.group,
        f"telegram:{chat.group}",
    )
    clock.set("2026-08-24 15:20")
    nepse.as_of = "2026-08-24T15:00:00"
    await bot.assistant.services.exchange.refresh()
    await bot.restart()
    [digest] = await until(lambda: [s for s in chat.shown if "Today on NEPSE" in s.text])
    make_chat_admin(chat, BIKASH)

    await bot.tap(digest, "Stop the digest", BIKASH)

    assert subscribers(program) == []
