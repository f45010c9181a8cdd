"""`nepse-mitra mcp`, as the SDK's client sees the real process."""

import json
import sys
from base64 import b64decode

from mcp import Client, StdioServerParameters

from tests.fakes.notes import Notes
from tests.samples import SAMPLE_ARGUMENTS
from tools.definition import Risk
from tools.registry import TOOLS

PUBLIC = [name for name, tool in TOOLS.items() if tool.risk is Risk.LOW and tool.offered]


def client_of(program, strays, **options):
    async def hear(message):
        strays.append(message)  # the SDK hands over any line that is not protocol

    program.home.mkdir(exist_ok=True)
    launch = StdioServerParameters(
        command=sys.executable,
        args=["-m", "bots", "mcp"],
        env=program.environment,
        cwd=program.home,
    )
    return Client(launch, message_handler=hear, **options)


async def test_it_serves_the_public_tools_and_no_others(program, tmp_path):
    program.options |= {"market": "demo", "log_level": "debug"}
    await Notes(program, tmp_path, command=["no-such-server"]).accept()
    others = {name: SAMPLE_ARGUMENTS[name] for name in TOOLS if name not in PUBLIC}
    others["notes__find"], strays = {"text": "low risk, but not ours"}, []

    async with client_of(program, strays) as client:
        instructions, listed = client.instructions, (await client.list_tools()).tools
        price = await client.call_tool("get_stock_price", {"symbol": "NABIL"})
        chart = await client.call_tool("get_price_history", {"symbol": "NABIL", "chart": True})
        refused = [await client.call_tool(*call) for call in others.items()]

    assert {t.name: t.input_schema for t in listed} == {n: TOOLS[n].input_schema for n in PUBLIC}
    assert not price.is_error
    assert json.loads(price.content[0].text) == price.structured_content
    assert price.structured_content.keys() >= {"status", "price", "date", "source", "stale"}
    assert "made up" in price.structured_content["demo"]
    assert instructions.startswith("DEMO")
    assert b64decode(chart.content[1].data).startswith(b"\x89PNG")
    assert {(r.is_error, r.structured_content["error"]) for r in refused} == {
        (True, "unknown_tool")
    }
    assert program.count("approvals") == 0
    assert strays == []


async def test_an_older_client_is_validated_limited_and_logged(program):
    program.limits |= {"user_tool_calls_per_hour": 1}

    async with client_of(program, [], mode="legacy") as client:
        answers = [
            await client.call_tool("calculate", arguments)
            for arguments in (None, {"expression": "6*7"}, {"expression": "6*8"})
        ]

    bad, good, limited = (answer.structured_content for answer in answers)
    assert [answer.is_error for answer in answers] == [True, False, True]
    assert (bad["error"], limited["error"]) == ("bad_arguments", "limit_user_tool_calls")
    assert good["result"] == 42
    assert "demo" not in good
    assert program.sql("SELECT user_id, outcome FROM tool_calls ORDER BY id") == [
        ("mcp:stdio", outcome) for outcome in ("error", "ok", "error")
    ]
