"""A command imports only what it uses, and the running bot imports the rest before any turn."""

import json
import subprocess
import sys

from bots.assistant import IMPORTED_AT_FIRST_USE

ASK = """
import json, sys
from bots.cli import app
app(["ask", "NABIL price"], standalone_mode=False)
print(json.dumps(list(sys.modules)))
"""
PRELOAD = """
import asyncio, json, sys
from bots.terminal.session import Session
from bots.wiring import open_assistant
from config.settings import load_settings

async def main():
    async with open_assistant(load_settings()) as assistant:
        assistant.preload()
        session, before = Session(assistant, "me"), set(sys.modules)
        for text in ("NABIL price", "/bought NABIL 10 500", "/portfolio", "what is a book close"):
            await session.say(text)
        print(json.dumps(sorted(set(sys.modules) - before)))

asyncio.run(main())
"""


def lines_printed_by(code, program):
    program.options |= {"market": "demo", "anthropic_api_key": None}
    program.home.mkdir(exist_ok=True)
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=program.environment, cwd=program.home, encoding="utf-8"
    )
    return printed.splitlines()


def test_a_quick_answer_imports_neither_the_commands_nor_the_other_tools(program):
    first, *_, modules = lines_printed_by(ASK, program)

    assert first == "NABIL · Nabil Bank Limited"
    unused = {*IMPORTED_AT_FIRST_USE, "aiohttp", "filelock", "markdown_it", "rich.traceback"}
    assert unused & set(json.loads(modules)) == set()


def test_after_preloading_a_turn_imports_nothing(program):
    assert json.loads(lines_printed_by(PRELOAD, program)[-1]) == []
