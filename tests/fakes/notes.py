"""Attaches the server in mcp_server.py to a program, as `notes`, and steers it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from store.database import Database
from tools.mcp import pins
from tools.mcp.pins import Definition

TOKEN = "hush-hush-0123456789"
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
_SERVER = str(Path(__file__).with_name("mcp_server.py"))


class Notes:
    """`add` is high risk, `find` low and `mine` medium. The settings do not list `wipe`."""

    def __init__(self, program, folder, **way_in):
        self.program, self.folder = program, folder
        self.tools = {
            name: Definition(f"Does {name}.", SCHEMA) for name in ("add", "find", "mine", "wipe")
        }
        self.describe("add", "Does add.")
        self.attach(**way_in)

    def attach(self, **way_in):
        """In settings.toml, so that a spawned process has it too."""
        listed = {"tools": ["add", "find", "mine"], "risk": {"find": "low", "mine": "medium"}}
        lines = [f"{name} = {_toml(value)}" for name, value in (listed | way_in).items()]
        self.program.home.mkdir(exist_ok=True)
        (self.program.home / "settings.toml").write_text("\n".join(["[mcp_servers.notes]", *lines]))

    def describe(self, name, description, schema=SCHEMA):
        self.tools[name] = Definition(description, schema)
        self._publish()

    def withdraw(self, name):
        del self.tools[name]
        self._publish()

    def _publish(self):
        listed = [{"name": name} | vars(each) for name, each in self.tools.items()]
        (self.folder / "tools.json").write_text(json.dumps(listed))

    async def accept(self, *names):
        async with Database.open(self.program.settings.database) as database:
            for name in names or self.tools:
                await pins.accept(
                    database, f"notes__{name}", self.tools[name], self.program.clock()
                )

    def hold(self):
        """Each call is recorded, and then waits for `release`."""
        (self.folder / "hold").touch()

    def release(self):
        (self.folder / "hold").unlink(missing_ok=True)

    def _recorded(self, name):
        path = self.folder / name
        whole_lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in whole_lines]

    @property
    def calls(self):
        return self._recorded("calls")

    @property
    def starts(self):
        return self._recorded("starts")


def _toml(value):
    if isinstance(value, dict):
        return f"{{{', '.join(f'{name} = {_toml(each)}' for name, each in value.items())}}}"
    return json.dumps(value)


@pytest.fixture(scope="module")
def http_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    command = [sys.executable, _SERVER, folder, "http"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        yield folder, f"http://127.0.0.1:{int(process.stdout.readline())}/mcp"
        process.kill()


@pytest.fixture
def notes(program, http_server):
    """Over HTTP, where the tests of a module can share one process."""
    folder, url = http_server
    yield Notes(program, folder, url=url, headers={"Authorization": f"Bearer {TOKEN}"})
    for path in folder.iterdir():
        path.unlink()


@pytest.fixture
def local_notes(program, tmp_path):
    """Over standard input and output, so the program starts it."""
    command = [sys.executable, _SERVER, str(tmp_path)]
    server = Notes(program, tmp_path, command=command, env={"NOTES_TOKEN": TOKEN})
    yield server
    server.release()
