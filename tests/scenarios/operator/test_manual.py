"""docs/running.md, followed as it is written."""

import re
import shlex
import signal
from pathlib import Path
from subprocess import PIPE

import pytest

from config.clock import system_clock
from tests.fakes.server import until
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN, SECRET
from tests.fakes.telegram import TOKEN
from tests.harness import ASHA

PAGE = (Path(__file__).parents[3] / "docs" / "running.md").read_text(encoding="utf-8")
SETUP, DOCTOR, RUN, *BESIDE_THE_BOT = (
    shlex.split(line)[1:] for line in re.findall(r"^nepse-mitra .*", PAGE, re.MULTILINE)
)
ANSWERS = {
    "telegram": (TOKEN, "", "", ""),
    "slack": ("", BOT_TOKEN, APP_TOKEN, ""),
    "slack over http": ("", BOT_TOKEN, "", SECRET, ""),
}


async def set_up(program, telegram, answers):
    process = await program.spawn(*SETUP, stdin=PIPE, stdout=PIPE)
    process.stdin.write("".join(f"{answer}\n" for answer in answers).encode())
    process.stdin.close()
    async for line in process.stdout:
        if link := re.search(rb"\?start=(\w+)", line):
            await telegram.say(ASHA, f"/start {link[1].decode()}")
    return await process.wait()


@pytest.mark.slow
@pytest.mark.parametrize("way", ANSWERS)
async def test_a_new_operator_gets_from_a_token_to_an_answer(
    program, no_tokens, telegram, slack, sources_as_of, way
):
    sources_as_of(system_clock())
    chat = telegram if way == "telegram" else slack
    if way == "slack over http":
        slack.mode, slack.bot_port = "http", program.options["http_port"]

    assert await set_up(program, telegram, ANSWERS[way]) == 0
    code, report, _ = await program.shell(*DOCTOR)
    assert (code, report.splitlines()[-1]) == (0, "Failures: 0. Warnings: 0."), report

    bot = await program.spawn(*RUN)
    try:
        await until(lambda: chat.connected)
        await chat.say(ASHA, "NABIL price")
        await until(lambda: any("612.30" in shown.text for shown in chat.shown))
        for command in BESIDE_THE_BOT if way == "telegram" else ():
            code, output, errors = await program.shell(*command)
            assert (code, errors, bool(output)) == (0, "", True), command
    finally:
        bot.send_signal(signal.SIGINT)

    assert await bot.wait() == 0
