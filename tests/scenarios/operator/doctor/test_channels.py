"""What `doctor` says of Telegram, Slack and e-mail."""

import asyncio

import pytest

from store.database import Database
from tests.fakes import slack as slack_fake
from tests.fakes.telegram import TOKEN
from tests.harness import ASHA, Bot
from tests.scenarios.operator.doctor.reports import report, the_one_problem

pytestmark = pytest.mark.slow

WEBHOOK = {
    "telegram_webhook_url": "https://mitra.example/telegram/webhook",
    "telegram_webhook_secret": "a-secret-of-enough-length",
}


# Telegram


async def test_a_wrong_telegram_token_fails_unquoted(program, telegram):
    program.options["telegram_bot_token"] = f"{TOKEN}x"

    problem = await the_one_problem(program)

    assert ("@BotFather" in problem, TOKEN in problem) == (True, False)


@pytest.mark.parametrize(
    ("abilities", "words"),
    [
        ({}, "Privacy mode is on"),
        ({"can_read_all_group_messages": True}, "Privacy mode is off"),
        ({"can_join_groups": False}, "/setjoingroups"),
    ],
)
async def test_it_says_what_the_bot_hears_in_groups(program, telegram, abilities, words):
    telegram.abilities |= abilities

    assert any(words in finding for finding in await report(program, "ok", "note"))


async def test_a_message_that_was_waiting_is_still_answered_afterwards(program, telegram):
    await telegram.say(ASHA, "NABIL price")
    assert await report(program) == []
    polls = [fields for method, fields in telegram.calls if method == "getUpdates"]
    assert polls
    assert all(fields.keys() <= {"limit", "timeout"} for fields in polls)

    bot = Bot(program, telegram)
    await bot.after(asyncio.sleep(0))
    await bot.stop()

    assert "612.30" in telegram.shown[0].text


@pytest.mark.parametrize("waiting", [0, 1])
async def test_another_poller_is_found(program, telegram, waiting):
    telegram.has_a_rival = True
    for _ in range(waiting):
        await telegram.say(ASHA, "hello")

    assert "Another program is polling" in await the_one_problem(program)


async def test_another_webhook_is_found_and_left_alone(program, telegram):
    telegram.webhook_info["url"] = "https://old.example/its-secret-path"

    problem = await the_one_problem(program)

    assert ("at old.example," in problem, "secret-path" in problem) == (True, False)
    assert {method for method, _ in telegram.calls} == {"getMe", "getWebhookInfo"}


async def test_beside_a_running_bot_it_does_not_poll_or_mind_the_port(program, telegram):
    bot = Bot(program, telegram)
    await bot.start()
    try:
        assert await report(program) == []
        assert "612.30" in (await bot.say("NABIL price"))[0].text
    finally:
        await bot.stop()

    assert all("allowed_updates" in f for method, f in telegram.calls if method == "getUpdates")


@pytest.mark.parametrize(
    ("info", "words"),
    [
        ({"url": ""}, "no webhook for it"),
        ({"last_error_message": "SSL error", "pending_update_count": 3}, "SSL error"),
        ({"last_error_message": "SSL error", "pending_update_count": 0}, None),
    ],
)
async def test_our_own_webhook_fails_while_updates_cannot_arrive(program, telegram, info, words):
    program.options |= WEBHOOK
    telegram.webhook_info = {"url": WEBHOOK["telegram_webhook_url"]} | info

    async with Database.open(program.settings.database) as db, db.backend.run_lock(stand_by=False):
        problems = await report(program)

    assert [words in problem for problem in problems] == ([True] if words else [])


# Slack


async def test_a_missing_scope_is_named(program, slack):
    slack.scopes.remove("files:write")

    assert "lacks scopes: files:write." in await the_one_problem(program)


@pytest.mark.parametrize("setting", ["slack_bot_token", "slack_app_token"])
async def test_a_wrong_slack_token_is_named(program, slack, setting):
    program.options[setting] += "0"

    assert f"refused {setting.upper()}: invalid_auth" in await the_one_problem(program)


async def test_slacks_own_fault_is_not_blamed_on_the_token(program, slack):
    slack.faults["auth.test"] = [slack_fake.Declined("service_unavailable")]

    assert "try again" in await the_one_problem(program)


# E-mail


@pytest.mark.parametrize(
    ("change", "mend"),
    [
        ({"smtp_password": "not-the-password"}, "MITRA_SMTP_PASSWORD"),
        ({"smtp_user": None, "smtp_password": None}, "MITRA_SMTP_PASSWORD"),
        ({"smtp_ca_file": None}, "MITRA_SMTP_CA_FILE"),
        ({"smtp_security": "tls"}, "MITRA_SMTP_SECURITY"),
        ({"smtp_port": 9}, "MITRA_SMTP_PORT"),
    ],
)
async def test_each_fault_of_the_mail_server_names_its_setting(program, mail, change, mend):
    program.options |= change

    assert mend in await the_one_problem(program)
