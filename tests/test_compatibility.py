"""What a program could import from an earlier release still works from its old path."""

import pickle
import sqlite3
import subprocess
import sys
import tomllib
from dataclasses import replace
from decimal import Decimal
from functools import partial
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

from bots.cli import app
from compatibility.importing import load, path_today
from compatibility.tables import MOVED_MODULES, MOVED_NAMES
from tests.released import breaks, surface

TOP = Path(__file__).parent.parent


def test_every_released_name_imports_and_takes_its_old_calls():
    broken = [
        f"{path}: {fault}"
        for kind, path, *parameters in breaks.RELEASED
        if kind in ("module", "name", "call", "async")
        for fault in breaks.in_python_name(kind, path, parameters)
    ]

    assert not broken, "Add these to compatibility/tables.py:\n" + "\n".join(broken)


@pytest.mark.parametrize(
    ("kind", "listing"),
    [
        ("cli", surface.command_lines),
        ("command", surface.chat_commands),
        ("tool", surface.tools),
        ("setting", surface.settings),
    ],
)
def test_every_released_command_tool_and_setting_is_still_there(kind, listing):
    today = {name: parameters for _, name, *parameters in listing()}
    released = {name: rest for of, name, *rest in breaks.RELEASED if of == kind}

    assert released
    assert not released.keys() - today.keys()
    assert not [
        f"{name}: {fault}"
        for name, parameters in released.items()
        for fault in breaks.in_parameters(parameters, today[name])
    ]


def test_the_check_of_figures_alone_still_judges():
    from agent.figures.check import judge
    from agent.figures.evidence import Evidence, Fact

    evidence = Evidence([Fact(Decimal("612.30"), "money")])

    assert judge("It is Rs 612.30, or Rs 700.", evidence).unsupported == ["Rs 700"]


def test_an_answer_still_takes_the_standing_figures():
    from agent.answer import Answer

    assert Answer(None, None, None, [], ["Hello."]).text == "Hello."


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("a b=", "a b= c= * d=", None),
        ("a b", "b a", "b is in the place of a"),
        ("a b", "a * b", "b has lost its place"),
        ("* a", "* b=", "a is gone"),
        ("a", "a b", "b is now required"),
        ("a=", "a", "a is now required"),
        ("a *rest", "a b= *rest", "b takes one of the further arguments"),
        ("a **rest", "a", "it takes no further arguments"),
    ],
)
def test_a_change_of_parameters_that_would_break_a_call_is_noticed(old, new, fault):
    assert next(breaks.in_parameters(old.split(), new.split()), None) == fault


def test_the_tables_lead_only_to_names_that_exist():
    for old, new in MOVED_NAMES.items():
        module, name = old.split(":")
        owner, _, member = name.partition(".")
        if member and ":" not in new:
            assert new in surface.members_of(getattr(import_module(module), owner)), old
        else:
            load(new if member else path_today(old))


def run_python(code):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=TOP, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("layer", [*surface.LAYERS, "users"])
def test_each_layer_turns_the_old_paths_on(layer):
    code = f"import sys, {layer}; print(sys.meta_path[0].find_spec('store.work', None).name)"

    assert run_python(code) == "store.work\n"


def test_the_program_loads_no_old_path_and_no_retired_code():
    loaded = set(run_python("import sys, bots.cli, bots.service; print(*sys.modules)").split())

    assert not loaded & MOVED_MODULES.keys()
    assert {name for name in loaded if name.startswith("compatibility.")} == {
        "compatibility.aliases",
        "compatibility.importing",
        "compatibility.tables",
    }


def test_no_file_is_left_at_an_old_path():
    paths = [TOP.joinpath(*old.split(".")) for old in MOVED_MODULES]
    files = [file for path in paths for file in (path.with_suffix(".py"), path / "__init__.py")]

    assert not [file for file in files if file.exists()]


def test_an_old_name_is_the_same_object_however_it_is_imported():
    import agent.watch.herald
    from agent.watch import herald

    from agent.notifications.notifier import Notifier
    from messaging.replies import DraftPost, Sketch

    everything = {}
    exec("from agent.watch.herald import *", everything)

    assert herald.Herald is agent.watch.herald.Herald is everything["Herald"]
    assert issubclass(herald.Herald, Notifier)
    assert Sketch is DraftPost


@pytest.mark.parametrize("module", ["messaging.replies", "store.work", "agent.watch"])
def test_a_name_that_never_existed_is_still_an_import_error(module):
    with pytest.raises(ImportError, match="nothing"):
        exec(f"from {module} import nothing")


def test_patching_an_old_path_changes_what_the_program_uses():
    from agent.llm import notes

    with mock.patch("agent.notes._TOLD", 1):
        assert notes._TOLD == 1

    assert notes._TOLD > 1


def test_old_keywords_and_attributes_reach_the_new_fields():
    from portfolio.story import Story

    from portfolio.books import Book

    story = Story("NABIL", doubts=["first"])
    story.doubts = [*story.doubts, "second"]
    book = Book(account="main", stories={"NABIL": story}, positions={})

    assert book.story("NABIL").warnings == ["first", "second"]
    assert replace(book, stories={}).timelines == {}
    assert pickle.loads(pickle.dumps(book)) == book  # as when a child process returns it


async def test_a_method_that_left_its_class_still_runs():
    from agent.commands.invocation import Invocation

    invocation = Invocation("price", "nabil ntc", None, None, mock.AsyncMock())
    invocation.services.exchange.board.return_value.securities = {"NABIL", "NTC"}

    with mock.patch.object(Invocation, "names", return_value=["nabil", "ntc"]):
        assert await invocation.symbols() == ["NABIL", "NTC"]


async def test_the_first_sqlite_driver_still_begins_its_writes_and_reads_long_results():
    from store.sqlite_driver import Connection

    rows = [(n,) for n in range(1200)]
    connect = partial(sqlite3.connect, ":memory:", isolation_level=None)
    async with Connection(connect, writes=True) as connection:
        cursor = connection.cursor()
        await cursor.execute("CREATE TABLE numbers (n)")
        await cursor.executemany("INSERT INTO numbers VALUES (?)", rows)
        await connection.commit()
        await cursor.execute("DELETE FROM numbers")
        await connection.rollback()
        await cursor.execute("SELECT n FROM numbers ORDER BY n")

        assert await cursor.fetchmany(600) == rows[:600]
        assert await cursor.fetchall() == rows[600:]


def test_the_command_line_gives_its_version():
    project = tomllib.loads((TOP / "pyproject.toml").read_text())["project"]

    result = CliRunner().invoke(app, ["--version"])

    assert (result.exit_code, result.output) == (0, f"nepse-mitra {project['version']}\n")


def test_the_commands_are_a_plain_dict_that_the_program_reads():
    code = """
import copy
from agent.commands import COMMANDS, unknown
from messaging.words import Words

kept = copy.copy(COMMANDS)
COMMANDS["mine"] = COMMANDS.pop("price")
print(type(COMMANDS).__name__, "price" in kept, unknown("minx", Words("en")).values["meant"])
"""

    assert run_python(code) == "dict True /mine\n"


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        ("from tools.registry import TOOLS; TOOLS['get_stock_price'] = mine", "pass", "False"),
        ("from tools.registry import TOOLS; del TOOLS['get_stock_price']", "pass", "None"),
        ("pass", "tools['get_stock_price'] = mine", "False"),
        ("pass", "del tools['get_stock_price']", "None"),
    ],
)
def test_a_program_can_replace_or_remove_a_built_in_tool(before, after, found, tmp_path):
    code = f"""
import asyncio, dataclasses, os
os.environ.update(MITRA_HOME={str(tmp_path)!r}, MITRA_MARKET="demo")
from bots.wiring import open_assistant
from config.settings import load_settings
from tools.families.market.quotes import get_stock_price

mine = dataclasses.replace(get_stock_price, offered=False)
{before}

async def main():
    async with open_assistant(load_settings()) as assistant:
        tools = assistant.runner.tools
        {after}
        print(getattr(tools.get("get_stock_price"), "offered", None))

asyncio.run(main())
"""

    assert run_python(code) == f"{found}\n"
