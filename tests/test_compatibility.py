"""What a program could import from an earlier release still works from its old path."""

from decimal import Decimal
from pathlib import Path

import pytest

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
