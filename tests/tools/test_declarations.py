"""A tool, its result and its command say all that there is to know about them."""

import sys
from importlib import import_module

import pytest
from pydantic import Field, computed_field, create_model

from agent.commands import COMMANDS
from agent.commands.invocation import Command
from messaging.replies import Card
from tools.buttons import command_button, refresh_button
from tools.context import Public
from tools.definition import Risk, tool
from tools.lazy_registry import LazyTools
from tools.registry import TOOLS, tools_for, tools_in
from tools.results import Result

A_TOOL = """
from tools.definition import Risk, tool

@tool(Risk.LOW)
async def {name}(context): ...
"""


class Greeting(Result):
    name: str

    def card(self, words):
        return Card(lines=(f"Hello, {self.name}",))

    def next_buttons(self, words):
        return (refresh_button(words, "greet", self.name), command_button(words, "sources"))


async def greet(command):
    await command.call("get_greeting", name=command.required())


async def get_greeting(context: Public, name: str) -> Greeting:
    return Greeting(name=name)


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Makes a package of the given modules, and imports it."""

    def make(**modules):
        (tmp_path / "more_tools").mkdir()
        for name, text in {"__init__": "", **modules}.items():
            (tmp_path / "more_tools" / f"{name}.py").write_text(text)
        monkeypatch.syspath_prepend(tmp_path)
        return import_module("more_tools")

    yield make
    for name in [name for name in sys.modules if name.startswith("more_tools")]:
        del sys.modules[name]


def test_tools_are_found_in_a_fixed_order_without_being_listed(package):
    importing = "from more_tools.b import last\n" + A_TOOL.format(name="zero")

    found = tools_in(package(b=A_TOOL.format(name="last"), a=importing + A_TOOL.format(name="one")))

    assert list(found) == ["zero", "one", "last"]


def test_two_tools_cannot_share_a_name(package):
    with pytest.raises(TypeError, match=r"called same, in more_tools\.a and more_tools\.b"):
        tools_in(package(a=A_TOOL.format(name="same"), b=A_TOOL.format(name="same")))


def test_a_tool_that_cannot_work_with_the_settings_is_left_out(program):
    assert TOOLS.keys() - tools_for(program.settings).keys() == {"send_statement"}


def test_tools_that_are_imported_on_demand_are_the_same_and_in_the_same_order(program):
    expected = tools_for(program.settings)

    for name in (*TOOLS, "no such tool"):
        assert LazyTools(program.settings).get(name) is expected.get(name)
    tools = LazyTools(program.settings)
    assert "get_stock_price" in tools
    assert list(tools.items()) == list(expected.items())


async def test_a_new_tool_and_command_bring_their_own_buttons(program, bot, monkeypatch):
    program.tools = {"get_greeting": tool(Risk.LOW, offered=False)(get_greeting)}
    monkeypatch.setitem(COMMANDS, "greet", Command(greet, tappable=True))
    await bot.restart()
    [card] = await bot.command("greet Asha")

    await bot.tap(card, "Refresh")

    assert "Hello, Asha" in card.text
    await bot.notice("That is the latest I have.")


@pytest.mark.parametrize("noted", [False, True])
async def test_the_model_hears_of_an_unoffered_tool_only_if_it_is_noted(
    program, monkeypatch, noted
):
    program.tools = {"get_greeting": tool(Risk.LOW, offered=False, noted=noted)(get_greeting)}
    monkeypatch.setitem(COMMANDS, "greet", Command(greet))

    await program.say("/greet Asha")

    assert program.count("notes") == noted


@pytest.mark.filterwarnings("ignore:Field name")
@pytest.mark.parametrize("name", ["status", "may_have_acted", "stamps", "labels", "next_buttons"])
def test_a_reserved_field_is_refused_when_the_result_is_defined(name):
    with pytest.raises(TypeError, match=f"Order cannot have a field called `{name}`"):
        create_model("Order", __base__=Greeting, **{name: str})


def test_a_computed_field_is_refused_too():
    with pytest.raises(TypeError, match="`status`"):

        class Order(Greeting):
            @computed_field
            def status(self) -> str:
                return "open"


def test_a_status_that_stays_out_of_the_payload_is_allowed():
    class Order(Greeting):
        status: str = Field(exclude=True)

    assert Order(name="A", status="open").model_dump() == {"name": "A"}


def test_an_argument_may_be_called_title():
    @tool(Risk.LOW)
    async def find_notice(context: Public, title: str): ...

    assert find_notice.input_schema["properties"] == {"title": {"type": "string"}}
