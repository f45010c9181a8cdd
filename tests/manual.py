"""Writes the parts of the manual that come from the program. Run it with `make docs`."""

import asyncio
import re
import tempfile
from datetime import datetime
from pathlib import Path

from bots.terminal.session import Session
from bots.wiring import open_assistant
from config.clock import NEPAL
from config.settings import Settings
from tests.harness import NO_ADDRESSES, text_of
from tools.registry import TOOLS

ROOT = Path(__file__).parents[1]
TRANSCRIPT = re.compile(r"(?<=```text\n).*?(?=```)", re.DOTALL)

_NOW = datetime(2026, 8, 21, 16, tzinfo=NEPAL)
_SAID = ("what will 100 NABIL cost at 500?", "नबिलको भाउ कति छ?", "ani EBL?")
_INTRODUCTION = """# Tools

`make docs` writes this page from the code. It has what the model is told of each tool. You can call
one with `nepse-mitra tool NAME JSON`, and `nepse-mitra tools --json` gives the whole schemas. `?`
marks an optional argument. [The runner](architecture.md#the-runner) explains the risks.
`send_statement` is offered only with a mail server.
"""


def tools_page():
    sections = [_section(tool) for tool in TOOLS.values() if tool.offered]
    others = [
        f"| `{t.name}` | {t.risk} | {t.description} |" for t in TOOLS.values() if not t.offered
    ]
    table = "\n".join(["| Tool | Risk | Does |", "| --- | --- | --- |", *others])
    return "\n".join([_INTRODUCTION, *sections, f"## For commands and buttons only\n\n{table}\n"])


def _section(tool):
    schema = tool.input_schema
    arguments = [
        f"- `{name}{'' if name in schema.get('required', ()) else '?'}`: {_kind(argument)}"
        + (f". {argument['description']}" if "description" in argument else "")
        for name, argument in schema["properties"].items()
    ]
    parts = (f"## {tool.name}", f"Risk: {tool.risk}. {tool.description}", "\n".join(arguments))
    return "\n\n".join(filter(None, parts)) + "\n"


def _kind(schema):
    if "anyOf" in schema:
        return " or ".join(map(_kind, schema["anyOf"]))
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    return schema.get("format") or schema["type"]


async def in_the_demo_market(home, *lines):
    settings = Settings.model_construct(home=home, market="demo", **NO_ADDRESSES)
    async with open_assistant(settings, lambda: _NOW) as assistant:
        return [await Session(assistant, "me").say(line) for line in lines]


async def transcript(home):
    turns = await in_the_demo_market(home, *_SAID)
    return "\n".join(f"> {line}\n{text_of(t)}\n" for line, t in zip(_SAID, turns, strict=True))


def main():
    with tempfile.TemporaryDirectory() as home:
        [chart] = asyncio.run(in_the_demo_market(Path(home), "/chart NABIL 6m"))
        said = asyncio.run(transcript(Path(home)))
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (ROOT / "README.md").write_text(TRANSCRIPT.sub(lambda _: said, readme), encoding="utf-8")
    (ROOT / "docs" / "tools.md").write_text(tools_page(), encoding="utf-8")
    (ROOT / "docs" / "chart.png").write_bytes(chart.replies[0].post.file.content)


if __name__ == "__main__":
    main()
