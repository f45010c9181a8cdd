"""The manual says what the program does."""

import re
import shlex

import pytest
import typer

from bots.cli import app
from tests import manual
from tests.harness import text_of
from tests.manual import ROOT

PAGES = {
    path: path.read_text(encoding="utf-8") for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
}


def test_the_tools_page_is_up_to_date():
    assert PAGES[ROOT / "docs" / "tools.md"] == manual.tools_page(), "run make docs"


async def test_the_readmes_transcript_is_what_the_program_says(tmp_path):
    [shown] = manual.TRANSCRIPT.findall(PAGES[ROOT / "README.md"])

    assert shown == await manual.transcript(tmp_path), "run make docs"


async def test_the_example_tool_works(program):
    example = {}
    exec(
        re.search(r"```python\n(.*?)```", PAGES[ROOT / "docs/extending.md"], re.DOTALL)[1], example
    )
    program.tools["get_turnover"] = example["get_turnover"]

    async with program.terminal() as session:
        outcome, _ = await session.call("get_turnover", {"symbol": "nabil bank"})

    assert outcome.card.lines == ("Turnover: Rs 7.56 crore",)


def test_every_link_leads_somewhere():
    for path, text in PAGES.items():
        for file, heading in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            titles = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]

            assert target.exists(), f"{path.name}: {file}"
            assert heading in ("", *anchors), f"{path.name}: {file}#{heading}"


def test_the_readme_links_to_every_page():
    linked = {ROOT / file for file in re.findall(r"\]\(([^)#]+)", PAGES[ROOT / "README.md"])}

    assert PAGES.keys() - linked == {ROOT / "README.md"}


@pytest.mark.slow
async def test_every_chat_command_in_it_is_understood(program, mail):
    program.options["market"] = "demo"
    quoted = re.findall(
        r"`(/[a-z_]+(?: [^`]*)?)`|^(/[a-z].*)", "".join(PAGES.values()), re.MULTILINE
    )
    not_in_chat = r"/(ask|mitra|newbot|quit|data|home|healthz|readyz|metrics|opt)\b"
    patterns = r"[\[…]|\b(ID|ADDRESS|NAME)\b"
    lines = {a or b for a, b in quoted if not re.search(f"^{not_in_chat}|{patterns}", a or b)}
    async with program.terminal() as session:
        answers = {line: text_of(await session.say(line)) for line in sorted(lines)}

    unknown = [line for line, answer in answers.items() if "I have no command" in answer]
    misread = [line for line, a in answers.items() if " " in line and "Type it like this" in a]
    assert len(answers) > 50
    assert (unknown, misread) == ([], [])


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_shell_command_in_it_exists_with_its_options(path):
    for line in re.findall(r"(?:^|`)nepse-mitra ([^`\n#]+)", PAGES[path], re.MULTILINE):
        command, words = typer.main.get_command(app), shlex.split(re.sub(r"[\[\]]", "", line))
        while hasattr(command, "commands") and words and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        options = {"--help", *(name for parameter in command.params for name in parameter.opts)}

        assert {word for word in words if word.startswith("--")} <= options, line
