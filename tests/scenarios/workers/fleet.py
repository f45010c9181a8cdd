"""Real processes on one database, the traffic that they get, and what must hold afterwards."""

import asyncio
import json
import os
import re
import signal
import sys
from collections import Counter, defaultdict
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from config.clock import system_clock
from store.cluster import NOW
from tests.fakes.server import until
from tests.postgres import Client
from tests.scenarios.test_crashes import Traffic, brain

LEASE_SECONDS = 3
PATIENCE_SECONDS = 180
_UNLIMITED = ("messages_per_minute", "taps_per_minute", "pending_cards", "approved_actions")
_UNLIMITED += ("card_seconds", "conversation_tool_calls_per_hour", "user_tool_calls_per_hour")
_FIRST_REFRESH = "SELECT name FROM sources WHERE name = 'session' AND succeeded_at IS NOT NULL"
_MEMBERS = f"""
    SELECT split_part(process, ' ', 3)::int, leads, member IN (
        SELECT claimed_by FROM inbox UNION SELECT claimed_by FROM outbox
    ) IS TRUE FROM leases WHERE ends_at > {NOW} ORDER BY 1
"""


class Member(NamedTuple):
    pid: int
    leads: bool
    has_work: bool

    def send(self, number):
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)


def prepare(program, model):
    model.brain = brain
    program.clock.now = system_clock()
    program.limits |= dict.fromkeys(_UNLIMITED, 10**6)
    program.limits |= dict.fromkeys(("daily_spend_usd", "user_daily_spend_usd"), 10**5)
    program.limits |= {"lease_seconds": LEASE_SECONDS, "history_characters": 4000}
    program.options |= {"log_level": "error"}


@asynccontextmanager
async def running(program, *command_lines, under=()):
    """The first serves HTTP on the program's port. `under` is a command to run them all with."""
    port, processes = program.options["http_port"], []
    for line in command_lines:
        processes.append((line.split(), program.environment))
        program.use_new_port()
    program.options["http_port"] = port
    program.home.mkdir(exist_ok=True)
    supervisor = await asyncio.create_subprocess_exec(
        *(*under, sys.executable, "-m", "tests.scenarios.workers.supervisor"),
        json.dumps(processes),
        env=program.environment | {"SSL_CERT_FILE": os.environ["SSL_CERT_FILE"]},
        cwd=program.home,
        process_group=0,
    )
    try:
        yield
    finally:
        os.killpg(supervisor.pid, signal.SIGKILL)
        await supervisor.wait()


def rows_of(url, query):
    """On a new connection, since a crash ends all the old ones."""
    with Client(url) as client:
        return client.rows(query, ())


def members(database):
    return [Member(*row) for row in database.sql(_MEMBERS)]


async def at_work(database, at_least):
    """Waits for a leader, for so many members in all, and for the first prices.

    A trade is rightly refused if the leader is killed before it has ever fetched any.
    """

    def enough():
        found = members(database)
        return len(found) >= at_least and any(each.leads for each in found) and found

    await until(lambda: database.sql(_FIRST_REFRESH), PATIENCE_SECONDS)
    return await until(enough, PATIENCE_SECONDS)


class SteadyTraffic(Traffic):
    """It slows to what the processes can answer, and nobody's ledger grows long."""

    def people(self):
        first = 100 + len(self.sent) // 100
        return range(first, first + 6)

    @asynccontextmanager
    async def flowing(self, model, backlog):
        async def flow():
            while not is_over.is_set():
                if backlog() < 20:
                    await self.send_one()
                    await self.tap_new_cards()
                model.requests.clear()  # a long run's would fill the memory
                await asyncio.sleep(self.chance.uniform(0, 0.25))

        is_over, task = asyncio.Event(), asyncio.create_task(flow())
        try:
            yield
        finally:
            is_over.set()
            await task


async def settle(program, traffic):
    def is_quiet():
        # In this order, since a reply to the web chat can leave the outbox between the two looks.
        queued = program.sql("SELECT id FROM inbox UNION SELECT id FROM outbox")
        return not queued and all(chat.idle for chat in traffic.chats)

    await until(is_quiet, PATIENCE_SECONDS)
    await traffic.tap_new_cards()
    await until(is_quiet, PATIENCE_SECONDS)


def check_nothing_is_lost_doubled_or_out_of_order(program, traffic):
    """Returns how many replies each platform showed twice, which is all that a crash may cause."""
    answered, repeats = [], Counter()
    for chat in traffic.chats:
        by_chat = defaultdict(list)
        for shown in chat.shown:
            by_chat[shown.chat] += _numbers_answered(shown.text, traffic)
        for numbers in by_chat.values():
            in_order = sorted(set(numbers))
            assert list(dict.fromkeys(numbers)) == in_order, chat.name
            answered += in_order
            repeats[chat.name] += len(numbers) - len(in_order)
    assert sorted(answered) == list(traffic.sent), _what_went_unanswered(traffic, answered)

    cards = [number for number, kind in traffic.sent.items() if kind == "card"]
    stored = program.sql("SELECT (arguments ->> 'quantity')::numeric FROM approvals")
    refused = program.sql(
        "SELECT arguments, output FROM tool_calls WHERE outcome NOT IN ('ok', 'awaiting_approval')"
    )
    assert sorted(number for (number,) in stored) == cards, refused
    typed = [number for number, kind in traffic.sent.items() if kind == "typed"]
    approved = [number for number in cards if traffic.decided[number] == "Approve"]
    applied = program.sql("SELECT user_id, quantity / 10000 FROM ledger ORDER BY id")
    assert Counter(number for _, number in applied) == Counter(typed + approved) != Counter()
    for user in {user for user, _ in applied}:
        theirs = [n for owner, n in applied if owner == user and traffic.sent[n] == "typed"]
        assert theirs == sorted(theirs)
    return repeats


def _what_went_unanswered(traffic, answered):
    """With all else that was said, since a message that was refused is not one that was lost."""
    missing = {number: kind for number, kind in traffic.sent.items() if number not in answered}
    others = Counter(
        shown.text
        for chat in traffic.chats
        for shown in chat.shown
        if not _numbers_answered(shown.text, traffic) and "units ×" not in shown.text
    )
    return f"unanswered: {missing}; other replies: {others}"


def _numbers_answered(text, traffic):
    text = text.replace(",", "")
    typed = map(int, re.findall(r"bought (\d+) NABIL", text))
    by_the_model = map(int, re.findall(r"#(\d+)#", text))
    return [*(number for number in typed if traffic.sent[number] == "typed"), *by_the_model]
