"""Nothing that waits, or works for long, runs on the event loop.

No clock is involved. A profile hook names every such call that our code makes on the loop's thread.
"""

import sqlite3
import sys
from contextlib import contextmanager
from pathlib import Path

from agent.commands import COMMANDS
from agent.notifications.jobs import notification_jobs
from agent.notifications.notifier import Notifier
from config.files import read_text
from tests.fakes.anthropic import calls, says
from tests.harness import ASHA
from tests.portfolio.exports import VALUES, as_xlsx

ROOT = str(Path(__file__).parents[2])
OURS = tuple(
    f"{ROOT}/{layer}/"
    for layer in (
        "agent",
        "bots",
        "config",
        "market",
        "messaging",
        "portfolio",
        "store",
        "tools",
        "users",
    )
)
WAITING = {"open", "open_code", "sleep", "getaddrinfo", "fsync", "listdir", "scandir"}
WAITING |= {"load_verify_locations", "set_default_verify_paths"}
HEAVY_PACKAGES = ("/matplotlib/", "/openpyxl/", "/nepsepy/", "/wasmtime/")
HEAVY_FUNCTIONS = {"work_out", "gather", "adjust", "read_export"}


def _blocks(frame, event, function):
    if event == "c_call":
        owner = getattr(function, "__self__", None)
        return function.__name__ in WAITING or isinstance(
            owner, sqlite3.Connection | sqlite3.Cursor
        )
    code = frame.f_code
    if event == "call" and code.co_filename.startswith(OURS):
        return code.co_name in HEAVY_FUNCTIONS
    return event == "call" and any(package in code.co_filename for package in HEAVY_PACKAGES)


@contextmanager
def blocking_calls():
    """Each as the line of ours that led to it. The fakes share the loop, and do not count."""
    found = set()

    def hook(frame, event, function):
        if _blocks(frame, event, function):
            what = function.__name__ if event == "c_call" else frame.f_code.co_name
            while frame and not frame.f_code.co_filename.startswith((*OURS, f"{ROOT}/tests/")):
                frame = frame.f_back
            if frame and frame.f_code.co_filename.startswith(OURS):
                found.add(f"{frame.f_code.co_filename}:{frame.f_lineno} {what}")

    sys.setprofile(hook)
    try:
        yield found
    finally:
        sys.setprofile(None)


def test_the_hook_notices_a_file_being_read():
    with blocking_calls() as found:
        read_text("prompt.md")

    assert any("config/files.py" in call for call in found)


async def test_no_command_turn_or_job_blocks(bot, chat, model, nepse, open_data, mail, clock):
    nepse.past["NABIL"] = {"2026-08-19": (590, 580), "2026-08-20": (600, 590)}
    model.will(calls("get_stock_price", symbol="Nabil"), says("It closed at Rs 612.30."))
    bot.program.limits["messages_per_minute"] = 1000
    lines = ["bought 10 NABIL 500 2026-01-05", "sold 5 NABIL 600", "alert NABIL above 620"]
    lines += ["history NABIL 1w", "chart NABIL 1w", "company NABIL", "cost 10 NABIL 500"]
    lines += ["paper buy 10 NABIL 630", "email me@example.com", "timezone Doha", "quiet 1-2"]
    lines += ["digest on", *COMMANDS.keys() - {"mute"}, "language ne", "portfolio"]
    workbook = as_xlsx(VALUES)
    await bot.start()
    await bot.command("new")  # Python loads a codec when it is first used

    with blocking_calls() as found:
        await bot.say("Explain Nabil's day")
        await bot.say("nabil ko bhau")
        await bot.after(chat.upload(ASHA, "shares.xlsx", workbook))
        for line in lines:
            await bot.command(line)
        clock.set("2026-08-24 15:20")
        nepse.as_of = "2026-08-24T15:00:00"
        nepse.trade("NABIL", price=621)
        await bot.assistant.services.exchange.refresh()
        for _, job in notification_jobs(Notifier(bot.assistant.services, lambda _: None)):
            await job()

    assert not found, "\n".join(sorted(found))
