"""`doctor`, on a sound installation and on each kind of broken one."""

import asyncio
import socket
import sqlite3
from contextlib import closing

import pytest

from bots.checkup.examination import examine
from bots.checkup.findings import contained, ok
from config.feeds import FEEDS
from store.database import Database
from tests.fakes import slack as slack_fake
from tests.fakes.anthropic import WORKSPACE, Failure, says
from tests.fakes.nepse import FAULTS
from tests.fakes.open_data import dividend
from tests.fakes.telegram import TOKEN
from tests.harness import ASHA, NOWHERE, Bot

WEBHOOK = {
    "telegram_webhook_url": "https://mitra.example/telegram/webhook",
    "telegram_webhook_secret": "a-secret-of-enough-length",
}


@pytest.fixture(autouse=True)
def _fresh_sources(sources_as_of, clock):
    sources_as_of(clock())


async def report(program, *levels):
    """One line for each finding of those levels; by default, for each that needs mending."""
    settings = program.settings
    return [
        " ".join(f"{heading}: {finding.shown(settings.secrets)}".split())
        async for heading, finding in examine(settings, program.clock)
        if finding.level in (levels or ("FAIL", "warn"))
    ]


async def the_one_problem(program):
    [problem] = await report(program)
    assert "Mend: " in problem
    return problem


async def test_a_sound_installation_passes_and_nothing_is_sent_or_stored(
    program, telegram, slack, mail, model
):
    findings = await report(program, "ok", "warn", "FAIL")

    assert {finding.partition(" ok ")[0] for finding in findings} == {
        "Settings:", "Database:", "Model:", "Telegram:", "Slack:", "E-mail:", "NEPSE:",
        "Open data sets:",
    }  # fmt: skip
    assert (telegram.shown, slack.shown, mail.letters, program.count("quotes")) == ([], [], [], 0)
    assert not slack.connected
    [request] = model.requests
    assert "record_trade" in [tool["name"] for tool in request["tools"]]


@pytest.mark.slow
async def test_with_no_network_it_reports_each_service_and_exits_1(
    program, telegram, slack, open_data
):
    for service in ("anthropic_base", "slack", "nepse", "prices", "notices", "navs"):
        program.options[f"{service}_url"] = NOWHERE
    program.options["telegram_url"] = open_data.url  # like a provider's block page, it is not JSON

    code, output, errors = await program.shell("doctor")

    assert (code, errors) == (1, "")
    assert output.count("FAIL") == output.count("Mend: Check this machine's network") == 15
    assert output.endswith("Failures: 15. Warnings: 0.\n")
    assert not any(secret in output for secret in program.settings.secrets)


async def test_a_check_that_hangs_or_breaks_keeps_what_it_had_found():
    async def check(trouble):
        yield ok("so far")
        await trouble()

    for trouble, words in ((asyncio.Event().wait, "No answer"), (lambda: 1 / 0, "ZeroDivision")):
        first, last = [found async for found in contained(check(trouble), seconds=0.05)]

        assert (first.text, last.level, words in last.text) == ("so far", "FAIL", True)


# Settings and the database


async def test_a_misspelt_setting_is_named_with_the_right_one(program, tmp_path, monkeypatch):
    (tmp_path / ".env").touch(0o600)
    (tmp_path / ".env").write_text("MITRA_ACESS=open\n")
    monkeypatch.setenv("MITRA_LIMITS__ALERTS", "5")

    assert await the_one_problem(program) == (
        "Settings: warn MITRA_ACESS, in .env, is no setting and is ignored. "
        "Mend: Rename it to MITRA_ACCESS."
    )


async def test_settings_that_others_can_read_are_pointed_out(program):
    program.home.mkdir()
    (program.home / "settings.toml").touch()
    (program.home / "settings.toml").chmod(0o644)

    assert "Mend: chmod 600" in await the_one_problem(program)


async def test_a_ca_file_without_a_certificate_is_named(program, tmp_path):
    (tmp_path / "ca.pem").write_text("<html>Not found</html>")
    program.options["nepse_ca_file"] = tmp_path / "ca.pem"

    assert "Mend: MITRA_NEPSE_CA_FILE must name a PEM file" in (await report(program))[0]


async def test_a_port_that_is_taken_is_found_before_run_finds_it(program, telegram):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        program.options["http_port"] = taken.getsockname()[1]

        assert "MITRA_HTTP_PORT" in await the_one_problem(program)


async def test_a_private_bot_that_admits_nobody_is_pointed_out(program, telegram):
    program.options["access"] = "private"

    assert "nobody on Telegram has been let in" in await the_one_problem(program)


async def test_a_database_from_a_newer_version_fails(program):
    assert await report(program) == []
    program.sql("UPDATE alembic_version SET version_num = '9999'")

    assert "Upgrade nepse-mitra" in await the_one_problem(program)


@pytest.mark.sqlite
async def test_a_damaged_page_fails_though_the_database_opens(program):
    await program.say("/price NABIL")
    path = program.home / "mitra.db"
    with closing(sqlite3.connect(path)) as connection:
        [(size,)] = connection.execute("PRAGMA page_size")
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'quotes'")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * 64)

    assert "nepse-mitra restore" in await the_one_problem(program)


async def test_a_postgres_server_that_is_down_fails_without_its_password(program):
    program.options["database_url"] = "postgresql://mitra:hunter2@127.0.0.1:9/mitra"

    problem = await the_one_problem(program)

    assert ("the server is up" in problem, "hunter2" in problem) == (True, False)


# The model


@pytest.mark.parametrize(
    ("reply", "mend"),
    [
        (Failure(401, "invalid x-api-key"), "Make a key"),
        (Failure(404, "model: claude-gone"), "Correct MITRA_MODEL"),
        (Failure(400, "Your credit balance is too low"), "credit"),
        (Failure(405, "Method Not Allowed"), "ANTHROPIC_BASE_URL"),
        (Failure(529), "Try again"),
        (says("It is Rs 500."), "nepse-mitra eval"),
    ],
)
async def test_each_fault_of_the_model_has_its_own_mend(program, model, reply, mend):
    model.brain = reply

    assert mend in (await the_one_problem(program)).partition("Mend: ")[2]


@pytest.mark.parametrize(
    ("workspace", "mend"),
    [
        (None, "Set ANTHROPIC_WORKSPACE_ID"),
        ("default", "Correct ANTHROPIC_WORKSPACE_ID"),
        ("wrkspc_01Another", "Correct ANTHROPIC_WORKSPACE_ID"),
    ],
)
async def test_a_key_that_needs_a_workspace_is_told_to_name_it(program, model, workspace, mend):
    model.key_is_scoped = False
    program.options["anthropic_workspace_id"] = workspace

    assert f"Mend: {mend}" in await the_one_problem(program)


async def test_a_named_workspace_serves_both_the_doctor_and_the_bot(program, model):
    model.key_is_scoped = False
    program.options["anthropic_workspace_id"] = WORKSPACE

    assert await report(program) == []
    model.will(says("An answer."))
    assert await program.say("explain") == "An answer."


async def test_a_model_with_no_listed_price_is_pointed_out(program):
    program.options["model"] = "claude-unheard-of"

    assert "claude-unheard-of is not listed in config/models.toml" in await the_one_problem(program)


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


# The market


@pytest.mark.parametrize("fault", FAULTS)
async def test_any_fault_in_the_price_list_fails_that_check_alone(program, nepse, fault):
    nepse.faults["today-price"] = fault

    assert (await the_one_problem(program)).startswith("NEPSE: FAIL Prices: ")


async def test_a_failed_handshake_is_one_failure(program, nepse):
    nepse.faults["prove"] = "forbidden"

    assert "The handshake failed" in await the_one_problem(program)


async def test_a_stale_mirror_fails_but_holidays_do_not_count(program, nepse):
    nepse.as_of = "2026-08-14T15:00:00"
    prices, indices = await report(program, "FAIL")
    assert "Prices are of 2026-08-14. Trading days since: 5." in prices
    assert "Indices are of 2026-08-14" in indices

    nepse.holidays |= {f"2026-08-{day}": "A festival" for day in range(17, 22)}

    assert await report(program) == []


async def test_a_feed_that_froze_while_open_fails(program, nepse, clock):
    clock.set("2026-08-21T13:00")
    nepse.state, nepse.as_of = "OPEN", "2026-08-21T12:58:00"
    assert await report(program) == []

    clock.advance(minutes=30)

    assert "its figures have stopped" in await the_one_problem(program)


@pytest.mark.parametrize(
    ("path", "rows", "words"),
    [
        ("dividend/history.json", [{"ticker": "NTC"}], "FAIL dividend/history.json has changed"),
        ("prices/NABIL.csv", [], "FAIL NABIL.csv has changed shape"),
        ("dividend/history.json", [dividend("NTC", "", seen="2026-08-05")], "than 2026-08-05"),
    ],
)
async def test_a_data_set_that_changed_or_stopped_is_named(program, open_data, path, rows, words):
    open_data.publish(path, rows)

    assert words in await the_one_problem(program)


async def test_a_stored_market_is_judged_without_a_request(program, nepse, open_data, clock):
    program.options["market"] = "stored"
    assert "no prices are stored" in await the_one_problem(program)
    assert nepse.requests == open_data.requests == []

    program.options["market"] = "live"
    await program.say("/price NABIL")
    program.options["market"] = "stored"
    assert await report(program) == []

    clock.advance(days=7)
    assert "end on 2026-08-21" in await the_one_problem(program)


async def test_an_added_feed_is_not_asked(program, nepse, open_data, monkeypatch):
    monkeypatch.setitem(FEEDS, "added", FEEDS["live"])
    program.options["market"] = "added"

    assert "no prices are stored" in await the_one_problem(program)
    assert nepse.requests == open_data.requests == []


async def test_stored_data_whose_last_fetch_failed_is_not_called_old(program, open_data, clock):
    await program.say("/dividends NTC")
    open_data.files["dividend/history.json"] = "<html>"
    clock.advance(hours=7)
    await program.say("/dividends NTC")
    program.options["market"] = "stored"

    problem = await the_one_problem(program)

    assert "Dividends: stored up to 2026-08-21, and the last fetch failed." in problem


async def test_each_kind_of_stored_data_is_judged_by_its_own_age(program, clock):
    await program.say("/dividends NTC")
    program.options["market"] = "stored"
    findings = await report(program, "ok", "note")
    assert "Market: ok Dividends: stored up to 2026-08-21." in findings
    assert "Market: note Floorsheet: nothing is stored." in findings

    clock.advance(days=7)

    assert "Dividends: nothing newer than 2026-08-21" in " ".join(await report(program))
