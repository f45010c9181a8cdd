"""Help on one command."""

import pytest

from agent.commands import COMMANDS
from tests.harness import text_of


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("screen", "/screen limit:up"),
        ("/chart", "/chart NABIL vs EBL 1y"),
        ("hold", "what you already own"),
        ("account", "/accounts rename main to aama"),
        ("alerts", "/alert NABIL below 500"),
        ("nonsense", "Ask in your own words"),
    ],
)
async def test_help_on_a_command_gives_its_line_and_examples(program, asked, expected):
    assert expected in await program.say(f"/help {asked}")


async def test_every_command_has_help_in_nepali(program, mail):
    async with program.terminal() as session:
        await session.say("/language nepali")
        general = text_of(await session.say("/help"))
        for name in COMMANDS.keys() - {"start", "help"}:
            assert text_of(await session.say(f"/help {name}")) != general, name
