"""The runner's own steps."""

import asyncio
import json

import pytest

from agent.turns import new_turn
from messaging.events import Address, Conversation
from messaging.replies import Card
from store.unit_of_work import UnitOfWork
from tests.fakes.anthropic import Reply, calls, results, says
from tests.samples import SAMPLE_ARGUMENTS
from tools.context import Caller, Role
from tools.definition import Risk, tool
from tools.registry import TOOLS
from tools.results import Plan, Result, dumps, fit

BUY = SAMPLE_ARGUMENTS["record_trade"]


class Done(Result):
    def card(self, words):
        return Card(lines=("done",))


@pytest.mark.parametrize(
    "wrong",
    [
        {"side": "hold"},
        {"quantity": 0},
        {"quantity": True},
        {"quantity": 10**12},
        {"price": -1},
        {"price": "NaN"},
        {"price": 1.23456},
        {"price": None},
        {"date": "2083-05-05"},
        {"date": 1787270400},
        {"symbol": " "},
        {"account": "one\nApproved"},
        {"user": "telegram:1"},
    ],
    ids=str,
)
async def test_bad_arguments_are_refused_by_name(program, wrong):
    async with program.terminal() as session:
        refusal = (await session.call("record_trade", BUY | wrong))[0].payload

    assert refusal["error"] == "bad_arguments"
    assert refusal["problem"].startswith(*wrong)
    assert program.count("approvals") == 0


async def test_an_unknown_tool_is_refused_and_logged(program):
    refusal = await program.call("transfer_funds", amount=5)

    assert "get_stock_price" in refusal["tools"]
    assert program.sql("SELECT tool, arguments, outcome FROM tool_calls") == [
        ("transfer_funds", '{"amount":5}', "error")
    ]


@pytest.mark.parametrize("name", [name for name in TOOLS if name != "request_access"])
async def test_every_other_tool_refuses_an_outsider_even_if_routing_let_them_through(program, name):
    conversation = Conversation(address=Address.direct("telegram:1"), user="telegram:1")
    async with program.assistant() as assistant, UnitOfWork.on(assistant.services.database) as work:
        caller = Caller(
            new_turn(assistant.services.settings, conversation, work, "en"), Role.OUTSIDER
        )

        outcome = await assistant.runner.call(caller, "command", name, SAMPLE_ARGUMENTS[name])

    assert outcome.payload["error"] == "not_permitted"


async def test_reads_run_together_and_fail_apart_and_writes_come_after(program, model):
    meeting, order = asyncio.Barrier(2), []

    @tool(Risk.LOW)
    async def reads(context, breaks: bool):
        """Reads."""
        await meeting.wait()
        order.append("read")
        assert not breaks
        return Done()

    @tool(Risk.HIGH)
    async def writes(context):
        """Writes."""
        order.append("write")
        return Plan({}, Card(title="Write?"), None)

    program.tools = {"reads": reads, "writes": writes}
    wanted = [("writes", {}), ("reads", {"breaks": True}), ("reads", {"breaks": False})]
    model.will(Reply(calls=wanted), says("Ok."))

    await program.say("go")

    assert order == ["read", "read", "write"]
    assert [r["status"] for r in results(model.requests[-1])] == [
        "awaiting_approval",
        "error",
        "ok",
    ]


async def test_a_change_that_fails_half_way_leaves_nothing(program):
    @tool(Risk.HIGH)
    async def writes(context):
        async def apply(tx):
            await tx.exec_driver_sql("INSERT INTO holidays VALUES ('2030-01-01', 'half')")
            raise ZeroDivisionError

        return Plan({}, Card(title="Write?"), apply)

    program.tools = {"writes": writes}

    assert (await program.call("writes", yes=True))["error"] == "tool_failed"
    assert program.count("holidays") == 0
    assert program.sql("SELECT status FROM approvals") == [("failed",)]


async def test_a_low_risk_tool_is_not_told_who_is_asking(program):
    @tool(Risk.LOW)
    async def nosy(context):
        return Done(user=context.user)

    program.tools = {"nosy": nosy}

    assert (await program.call("nosy"))["error"] == "tool_failed"


async def test_a_long_result_loses_rows_for_the_model_but_not_its_total(program, model):
    await program.say("/bought 10 NABIL 610")
    for number in range(200):
        program.sql(
            "INSERT INTO ledger (user_id, account, symbol, kind, day, quantity, price, recorded_at,"
            " reference, source, change)"
            " VALUES ('local:me', 'main', ?, 'buy', '2026-08-21', 10000, 10000, 0, '', 'typed', 2)",
            f"X{number}",
        )
    model.will(calls("get_portfolio"), says("Many."))

    await program.say("judge my shares")

    [result] = results(model.requests[-1])
    assert len(dumps(result)) <= 16_000
    assert len(result["holdings"]) >= 30
    assert len(result["holdings"]) + result["holdings_omitted"] == 201
    assert result["market_value"] == 6123
    assert len((await program.call("get_portfolio"))["holdings"]) == 201


def test_a_long_text_is_shortened_and_the_result_is_still_json():
    fitted = fit({"status": "ok", "text": '"' * 9000}, 1000)

    assert len(dumps(fitted)) <= 1000
    assert json.loads(dumps(fitted))["text"].endswith("…")


def test_the_offered_tools_are_few_and_each_says_when_and_when_not():
    offered = [tool for tool in TOOLS.values() if tool.offered]

    assert len(offered) <= 30
    for each in offered:
        assert all(words in each.description for words in ("Use it", "Do not use it", "It needs"))
        assert len(each.input_schema.get("required", ())) <= 4
        assert "$defs" not in each.input_schema
