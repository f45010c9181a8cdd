"""Kills the real process at random moments under traffic. MITRA_TEST_KILLS says how often."""

import asyncio
import os
import re
from collections import Counter
from functools import partial
from itertools import count
from random import Random

import pytest

from tests.demo_prices import demo_price
from tests.fakes.anthropic import asked, calls, results, says
from tests.fakes.server import until
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram

KILLS = int(os.environ.get("MITRA_TEST_KILLS", "2"))


def brain(request, price=610):
    kind, number = asked(request).split()
    if results(request):
        return says(f"answered #{number}#")
    if kind == "ask":
        return calls("get_stock_price", symbol="NABIL")
    return calls("record_trade", side="buy", symbol="NABIL", quantity=int(number), price=price)


class Traffic:
    """Each message has a number of its own, which is also the quantity of any trade in it."""

    def __init__(self, chats, chance, price=610):
        self.chats, self.chance, self.numbers = chats, chance, count(1)
        self.price = price
        self.sent, self.owners, self.decided = {}, {}, {}

    def people(self):
        return range(100, 106)

    async def send_one(self):
        chat, person = self.chance.choice(self.chats), self.chance.choice(self.people())
        number, kind = next(self.numbers), self.chance.choice(["ask", "card", "card", "typed"])
        self.sent[number], self.owners[number] = kind, person
        if kind == "typed":
            await chat.command(person, f"bought {number} NABIL {self.price}")
        else:
            await chat.say(person, f"{kind} {number}")

    async def tap_new_cards(self):
        for chat in self.chats:
            for card in [shown for shown in chat.shown if "Approve" in shown.buttons]:
                number, buttons = units_in(card.text), card.buttons
                if buttons and number not in self.decided:
                    label = self.decided[number] = self.chance.choice(["Approve"] * 3 + ["Deny"])
                    for _ in range(self.chance.choice([1, 2])):
                        await chat.tap(self.owners[number], card, buttons[label])

    async def flow(self, seconds):
        """Only the pauses count, so a slow machine sends as much as a fast one."""
        while seconds > 0:
            await self.send_one()
            await self.tap_new_cards()
            await asyncio.sleep(pause := self.chance.uniform(0, 0.25))
            seconds -= pause


def units_in(text):
    return int(re.search(r"([\d,]+) units ×", text)[1].replace(",", ""))


@pytest.mark.slow
@pytest.mark.timeout(120 + 30 * KILLS)
async def test_nothing_accepted_is_lost_and_nothing_happens_twice(program, model):
    chance, price = Random(2083), demo_price("NABIL")
    model.brain = partial(brain, price=price)
    program.limits |= {"messages_per_minute": 10**6, "taps_per_minute": 10**6}
    program.limits |= {"pending_cards": 10**6, "approved_actions": 10**6, "card_seconds": 10**6}
    program.limits |= {"daily_spend_usd": 10**5, "user_daily_spend_usd": 10**5}
    program.options |= {"market": "demo", "log_level": "error"}
    async with FakeTelegram() as telegram, FakeSlack() as slack:
        program.options |= telegram.settings() | slack.settings()
        traffic = Traffic([telegram, slack], chance, price)

        for _ in range(KILLS):
            process = await program.spawn("run")
            try:
                if chance.random() < 0.15:
                    await asyncio.sleep(chance.uniform(0, 3))  # somewhere in start-up and recovery
                else:
                    # The SDK takes seconds to import. Most kills should find turns under way.
                    before = len(model.requests)
                    await telegram.say(99, "ask 0")
                    await until(lambda before=before: len(model.requests) > before, 60)
                    await traffic.flow(chance.uniform(0, 2.5))
            finally:
                process.kill()
                await process.wait()

        def is_quiet():
            queued = program.sql(
                "SELECT id FROM inbox WHERE lane IS NOT NULL UNION SELECT id FROM outbox"
            )
            return slack.connected and telegram.idle and slack.idle and not queued

        await until(lambda: not slack.connected)
        process = await program.spawn("run")
        try:
            await until(is_quiet, 60)
            await traffic.tap_new_cards()
            await until(is_quiet, 60)
        finally:
            process.kill()
            await process.wait()

    shown = " ".join(message.text for message in telegram.shown + slack.shown).replace(",", "")
    for number, kind in traffic.sent.items():
        assert (f"bought {number} NABIL" if kind == "typed" else f"#{number}#") in shown
    cards = [number for number, kind in traffic.sent.items() if kind == "card"]
    stored_cards = program.sql("SELECT json_extract(arguments, '$.quantity') FROM approvals")
    assert Counter(number for (number,) in stored_cards) == Counter(cards)
    changes = [n for n, kind in traffic.sent.items() if kind == "typed"]
    changes += [number for number in cards if traffic.decided[number] == "Approve"]
    applied = program.sql("SELECT quantity / 10000 FROM ledger")
    assert Counter(number for (number,) in applied) == Counter(changes)
    assert len(changes) >= KILLS
    print(  # noqa: T201
        f"{KILLS} kills, {len(traffic.sent)} messages, {len(cards)} cards, {len(changes)} changes"
    )
