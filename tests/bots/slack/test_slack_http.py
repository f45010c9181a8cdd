"""Slack's events over HTTP."""

import json

from tests.harness import ASHA, on

pytestmark = on("slack over http")


async def test_a_request_with_a_wrong_signature_is_refused(bot, program, chat):
    await bot.start()
    body = {"type": "event_callback", "team_id": "T01", "event": chat.event(ASHA, "/index")}

    status, _ = await chat.post("events_api", body, secret="guessed")

    assert (status, program.count("seen_events")) == (401, 0)


async def test_slack_can_verify_the_address(bot, chat):
    await bot.start()

    status, body = await chat.post("events_api", {"type": "url_verification", "challenge": "abc"})

    assert (status, json.loads(body)) == (200, {"challenge": "abc"})
