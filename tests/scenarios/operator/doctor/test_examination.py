"""`doctor` as a whole: on a sound installation, with no network, and when a check breaks."""

import asyncio

import pytest

from bots.checkup.findings import contained, ok
from tests.harness import NOWHERE
from tests.scenarios.operator.doctor.reports import report

pytestmark = pytest.mark.slow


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
