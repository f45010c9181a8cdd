"""The command line, in processes of its own."""

import json

import pytest

from tests.fakes.anthropic import calls, says

BUY = json.dumps({"side": "buy", "symbol": "NABIL", "quantity": 10, "price": 610})


@pytest.mark.slow
async def test_tool_prints_one_json_object_and_exits_1_unless_it_ran(program):
    code, output, card = await program.shell("tool", "record_trade", BUY)
    assert (code, json.loads(output)["status"]) == (1, "awaiting_approval")
    assert "Record this purchase?" in card

    code, output, _ = await program.shell(
        "tool", "record_trade", BUY, "--yes", "--user", "telegram:42"
    )
    assert (code, json.loads(output)["now_held"]) == (0, 10)
    assert program.sql("SELECT user_id FROM ledger") == [("telegram:42",)]

    code, output, _ = await program.shell("tool", "get_stock_price", "{not json")
    assert (code, json.loads(output)["error"]) == (1, "bad_arguments")


async def test_tools_lists_what_the_model_is_offered(program):
    _, output, _ = await program.shell("tools", "--json")

    tools = {tool["name"]: tool for tool in json.loads(output)}
    assert tools["record_trade"].keys() == {"name", "description", "risk", "input_schema"}
    assert tools["record_trade"]["risk"] == "high"
    assert "set_access" not in tools


async def test_ask_with_yes_approves_its_card(program, model):
    model.will(calls("record_trade", **json.loads(BUY)), says("\x1b]x;title\x07Approve [b]it[/b]."))

    code, output, _ = await program.shell("ask", "I bought ten", "--yes")

    assert (code, program.count("ledger")) == (0, 1)
    assert output.startswith("]x;titleApprove [b]it[/b].")
    assert "✅ Approved" in output


async def test_in_the_chat_only_the_buttons_number_approves(program):
    typed = "/bought 10 NABIL 610\n/delete_my_data\nyes\n2\n/portfolio\n/delete_my_data\n1\n"

    code, output, _ = await program.shell("chat", typed=typed)

    assert output.index("Denied") < output.index("NABIL: 10") < output.index("has been deleted")
    assert "Type a number, such as 1 for “Approve”" in output
    assert (code, program.count("ledger")) == (0, 0)


async def test_a_command_typed_at_a_card_is_the_next_message(program):
    typed = "/bought 10 NABIL 610\n/delete_my_data\n/portfolio\n/undo\n/quit\n/price NABIL\n"

    code, output, _ = await program.shell("chat", typed=typed)

    assert output.index("left unanswered") < output.index("Your portfolio")
    assert "Low " not in output
    assert (code, program.count("ledger")) == (0, 1)


async def test_with_nothing_known_run_goes_on_in_the_demo_market(program, nepse):
    nepse.faults["/"] = "server_error"

    code, output, errors = await program.shell("run", typed="/bought 10 NABIL 610\n/price NABIL\n")

    assert (code, errors) == (0, "")
    assert output.startswith("No market data is known")
    assert "NABIL · Nabil Bank Limited" in output
    assert output.count("every figure is made up") == 4
    assert program.count("ledger") == program.count("quotes") == 0


async def test_a_script_is_never_moved_to_the_demo_market(program, nepse):
    nepse.faults["/"] = "server_error"

    code, output, _ = await program.shell("tool", "get_stock_price", '{"symbol": "NABIL"}')

    assert (code, json.loads(output)["error"]) == (1, "no_market_data")


async def test_a_bad_setting_is_one_line(program):
    program.options["market"] = "liv"

    code, _, errors = await program.shell("ask", "/index")

    assert (code, errors) == (
        2,
        "Bad setting: market: Input should be 'live', 'stored' or 'demo'\n",
    )


@pytest.mark.slow
async def test_log_filters_and_sums_up(program, model, clock):
    model.will(calls("get_index_value"), says("Up."))
    await program.say("how is the market doing, and why?", user="telegram:42")
    clock.advance(hours=2)
    await program.say("/price ZZZZ")
    await program.say("/price NABIL")

    async def report(*filters):
        return json.loads((await program.shell("log", "--json", *filters))[1])

    [hers] = (await report("--user", "telegram:42", "--until", "2026-08-21T17:00"))["totals"]
    assert (hers["tool"], hers["calls"], hers["microdollars"]) == ("get_index_value", 1, 6000)
    [failed] = (await report("--tool", "get_stock_price", "--outcome", "error"))["calls"]
    assert failed["arguments"] == '{"symbol":"ZZZZ"}'
    assert (await report("--outcome", "unknown"))["calls"] == []
    _, text, _ = await program.shell("log", "--since", "2026-08-21T17:00")
    assert text.splitlines()[-1].split()[:3] == ["get_stock_price", "2", "1"]
