"""The settings of an attached MCP server."""

import json
import re

import pytest

from config.mcp_servers import offered_name
from config.problems import OperatorError
from config.settings import load_settings
from tools.registry import TOOLS


@pytest.fixture
def attach(monkeypatch, tmp_path):
    def load(**server):
        monkeypatch.setenv("MITRA_HOME", str(tmp_path))
        monkeypatch.setenv("MITRA_MCP_SERVERS", json.dumps({"notes": server}))
        return load_settings()

    return load


def test_the_environment_can_attach_a_server_whose_long_values_are_secrets(attach):
    env = {"NOTES_TOKEN": "hush-hush", "DEBUG": "1"}

    settings = attach(command=["notes"], env=env, tools=["addNote"], risk={"addNote": "low"})

    server = settings.mcp_servers["notes"]
    assert (list(server.env), server.risk) == (["NOTES_TOKEN", "DEBUG"], {"addNote": "low"})
    assert settings.secrets == ("hush-hush",)


@pytest.mark.parametrize(
    ("server", "reason"),
    [
        ({}, "either a command or a url"),
        ({"command": ["x"], "url": "http://127.0.0.1:9"}, "either a command or a url"),
        ({"command": ["x"], "headers": {"a": "b"}}, "headers go with a url"),
        ({"url": "http://notes.invalid/mcp"}, "https"),
        ({"command": ["x"], "tools": ["a.b", "a_b"]}, "under one name"),
        ({"command": ["x"], "tools": ["a" * 43]}, "tools.0"),
        ({"command": ["x"], "tools": ["add"], "risk": {"ad": "low"}}, "not in tools: ad"),
    ],
)
def test_a_bad_server_is_explained(attach, server, reason):
    with pytest.raises(OperatorError, match=reason):
        attach(**server)


def test_an_offered_name_suits_the_model_and_is_never_a_built_in_one():
    assert re.fullmatch(r"[a-zA-Z0-9_-]{64}", offered_name("s" * 20, "a.b/" * 10 + "cd"))
    assert not [name for name in TOOLS if "__" in name]
