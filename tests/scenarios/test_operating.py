"""What the operator sees: health, metrics, the log, and mistakes in the settings."""

import asyncio
import json
import re
import socket
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from messaging.events import Address
from messaging.queues import outbox
from messaging.replies import Outgoing, Post
from messaging.text.styled import Styled
from tests.fakes import slack, telegram
from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, NOWHERE, fetch, on


async def metrics(program):
    _, text = await fetch(f"{program.url}/metrics")
    return {
        " ".join([sample.name.removeprefix("mitra_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


@on("telegram")
async def test_metrics_give_the_queues_the_spend_and_the_datas_age(
    bot, program, chat, model, clock
):
    model.will(says("Hello."), says("Never finished", gate=asyncio.Event()))
    await bot.command("index")
    await bot.say("think")
    idle = await metrics(program)
    await chat.say(BIKASH, "think")
    await until(lambda: not model.script)
    clock.advance(seconds=90)

    busy = await metrics(program)

    assert (idle["active"], idle["database_up"], idle["market_data_stale"]) == (1, 1, 0)
    assert (idle["queue_depth inbox"], idle["spend_today_dollars"]) == (0, 0.003)
    assert (busy["queue_depth inbox"], busy["queue_wait_seconds inbox"]) == (1, 90)
    assert (idle["market_data_age_seconds"], busy["market_data_age_seconds"]) == (3600, 3690)
    assert not any(str(person) in name for name in busy for person in (ASHA, BIKASH))


@on("telegram")
async def test_a_message_kept_for_later_is_not_counted_as_waiting(bot, program, chat, clock):
    await bot.command("index")
    address = Address(platform="telegram", chat=chat.direct(ASHA))
    post, morning = Post(body=Styled(text="Good morning.")), clock() + timedelta(hours=15)
    later = Outgoing(address=address, user=chat.user(ASHA), post=post, due_at=morning)
    async with bot.assistant.services.database.write() as tx:
        await outbox.put(tx, [later], clock())

    scraped = await metrics(program)

    assert (scraped["queue_depth outbox"], scraped["queue_wait_seconds outbox"]) == (0, 0)
    assert program.count("outbox") == 1


@on("telegram")
async def test_the_manual_lists_exactly_the_metrics_that_are_served(bot, program):
    await bot.command("index")
    _, text = await fetch(f"{program.url}/metrics")
    manual = (Path(__file__).parents[2] / "docs" / "production.md").read_text(encoding="utf-8")

    served = re.findall(r"# TYPE (mitra_\w+)(?<!_created) ", text)

    assert sorted(served) == sorted(re.findall(r"^\| `(mitra_\w+)`", manual, re.MULTILINE))


@contextmanager
def database_down(bot):
    readers = bot.assistant.services.database.backend.readers.sync_engine

    def refuse(*_):
        raise OperationalError(None, None, OSError("disk I/O error"))

    event.listen(readers, "before_cursor_execute", refuse)
    try:
        yield
    finally:
        event.remove(readers, "before_cursor_execute", refuse)


@on("telegram")
async def test_the_health_check_fails_while_the_database_does(bot, program):
    await bot.command("index")

    with database_down(bot):
        down, scraped = await fetch(f"{program.url}/healthz"), await metrics(program)

    assert (down, scraped["database_up"]) == ((503, '{"status": "database_unreachable"}'), 0)
    assert await fetch(f"{program.url}/healthz") == (200, '{"status": "active"}')


async def test_one_platform_being_down_does_not_stop_the_other(bot, program, chat):
    other = slack.FakeSlack() if chat.name == "telegram" else telegram.FakeTelegram()
    async with other:
        program.options |= other.settings() | {f"{other.name}_url": NOWHERE}

        assert len(await bot.command("index")) == 1
        assert (await fetch(f"{program.url}/readyz"))[0] == 200


@on("telegram")
async def test_the_json_log_is_one_object_a_line_with_no_secret(program, chat):
    password = 'a "quoted" पासवर्ड'
    program.options |= chat.settings() | {"log_format": "json", "log_level": "debug"}
    program.options |= {"slack_signing_secret": password}
    chat.faults["getUpdates"] = [telegram.Declined(502, f"At /bot{telegram.TOKEN}/x: {password}")]
    process = await program.spawn("run", stderr=asyncio.subprocess.PIPE)
    await chat.command(ASHA, "price NABIL")
    await until(lambda: chat.shown)

    process.terminate()
    log = (await process.communicate())[1].decode()

    lines = [json.loads(line) for line in log.splitlines()]
    assert all(line.keys() >= {"event", "level", "timestamp"} for line in lines)
    assert {"started", "stopping"} <= {line["event"] for line in lines}
    assert "/bot[redacted]/x: [redacted]" in log
    assert not any(secret in log for secret in (telegram.TOKEN, "पासवर्ड"))


@pytest.mark.sqlite
@on("telegram")
@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("database_url", "mysql://mitra:hunter22@127.0.0.1:9/mitra", "MITRA_DATABASE_URL"),
        ("database_url", "postgresql://mitra:hunter22@127.0.0.1:9/mitra", "Connection refused"),
        ("http_port", "in use", "MITRA_HTTP_PORT"),
    ],
)
async def test_a_setting_that_fails_only_in_use_is_one_line(program, chat, setting, value, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        program.options |= chat.settings()
        program.options[setting] = taken.getsockname()[1] if value == "in use" else value

        code, _, errors = await program.shell("run")

    [line] = errors.splitlines()
    assert (code, cause in line, "hunter22" in line) == (2, True, False)
