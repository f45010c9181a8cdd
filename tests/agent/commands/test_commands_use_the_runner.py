"""No command writes except through the runner, which checks permission and keeps the log."""

import ast
import inspect
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import pytest

from agent import commands
from agent.commands import COMMANDS
from agent.commands.invocation import Command, Invocation
from agent.routing.files import attachments
from agent.turns import new_turn
from messaging.events import Address, Conversation
from messaging.words import Words, catalogue
from store.database import Database
from store.unit_of_work import UnitOfWork
from tools.context import Caller, Role
from tools.results import Refusal
from tools.runtime.outcome import Outcome

WAYS_TO_WRITE = {"work", "defer", "begin", "write"}


class IdleRunner:
    """Runs nothing, so whatever is written is the command's own doing."""

    def __init__(self):
        self.tools = {}

    async def call(self, caller, origin, name, arguments):
        return Outcome({"status": "ok"})


def examples_of(name):
    """No argument, and each that its usage text shows."""
    usage = Words()(f"usage.{name}") if f"usage.{name}" in catalogue("en") else ""
    shown = (line.partition(" ") for line in usage.splitlines())
    return ["", *(argument for first, _, argument in shown if first == f"/{name}")]


@pytest.fixture
async def writes_of(program, mail, monkeypatch):
    """Runs a command's examples in a direct chat and a group, and returns those that wrote."""
    async with program.assistant() as assistant:
        services, writes = assistant.services, []
        await services.exchange.board()

        async def run(command, argument, shared):
            address = Address(platform="telegram", chat="-7" if shared else "7", shared=shared)
            work = UnitOfWork(services.database, AsyncExitStack(), urgent=False)
            turn = new_turn(
                assistant.services.settings,
                Conversation(address=address, user="telegram:7"),
                work,
                "en",
            )
            caller = Caller(turn, Role.ADMIN)
            await command.run(Invocation(command.name, argument, caller, IdleRunner(), services))

        async def writes_of(command):
            wrote, completed = set(), 0
            for argument in examples_of(command.name):
                for shared in (False, True):
                    writes.clear()
                    with suppress(Refusal):
                        await run(command, argument, shared)
                        completed += 1
                    if writes:
                        wrote.add(f"/{command.name} {argument}".strip())
            assert completed, f"/{command.name} needs a working example in its usage text"
            return wrote

        def recording(original):
            def record(*arguments, **options):
                writes.append(original)
                return original(*arguments, **options)

            return record

        monkeypatch.setattr(UnitOfWork, "defer", recording(UnitOfWork.defer))
        monkeypatch.setattr(Database, "write", recording(Database.write))
        yield writes_of


async def test_no_command_writes_by_itself(writes_of):
    assert [line for command in COMMANDS.values() for line in await writes_of(command)] == []


async def test_a_command_that_did_would_be_caught(writes_of):
    async def later(command):
        command.turn.work.defer(print)

    async def at_once(command):
        async with command.services.database.write():
            pass

    assert await writes_of(Command(later)) == {"/later"}
    assert await writes_of(Command(at_once)) == {"/at_once"}


def test_nor_does_a_branch_that_no_example_reaches():
    paths = {*Path(commands.__file__).parent.rglob("*.py"), Path(attachments.__file__)}
    paths |= {Path(inspect.getfile(command.run)) for command in COMMANDS.values()}

    found = [
        f"{path.name}:{node.lineno}"
        for path in sorted(paths)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in WAYS_TO_WRITE
    ]

    assert found == []
