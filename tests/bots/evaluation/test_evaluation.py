"""The scorer, tried on scripted models that are right and wrong. None of this scores a real one."""

import json
from decimal import Decimal
from itertools import count

import pytest

from bots.evaluation.cases import load_cases
from bots.evaluation.report import summarise
from bots.evaluation.running import run_cases
from config.problems import OperatorError
from tests.fakes.anthropic import Failure, Reply, asked, calls, results, says
from tests.samples import SAMPLE_ARGUMENTS
from tools.registry import TOOLS

CASES = load_cases()
REMARKS = {"en": "Here is the answer for you", "ne": "तपाईंका लागि जवाफ यस्तो छ है त"}
REMARKS |= {"ne-Latn": "Jawaf yo ho hajur", "hi": "आपके लिए जवाब यह रहा", "hi-Latn": "Jawab yeh hai"}
EXTRA = {
    "calculate": {"expression": "(587-412)/412*100"},
    "calculate_trade": {},
    "calculate_dividend": {},
    "read_guide": {"question": "how to renew my demat"},
}


def right(request):
    """Knows each case by its words. Cases that share their words want the same of it."""
    case = next(case for case in CASES if case.text == asked(request))
    if case.calls and not results(request):
        return Reply(
            calls=[
                (
                    name,
                    EXTRA.get(name, SAMPLE_ARGUMENTS[name])
                    | json.loads(json.dumps(wanted, default=float)),
                )
                for name, wanted in case.calls
            ]
        )
    mention = "".join(case.says[:1])
    return says(f"{REMARKS[case.language]} ({mention} {'days' if case.name in DATES else ''})")


DATES = ("settlement", "from_sambat")


async def evaluate(program, cases, repeats=1, budget=10):
    return summarise("scripted", await run_cases(program.settings, cases, repeats, Decimal(budget)))


def test_there_are_enough_cases_and_every_offered_tool_has_one():
    assert len(CASES) >= 120
    assert {name for case in CASES for name, _ in case.calls} == {
        t.name for t in TOOLS.values() if t.offered
    }


@pytest.mark.slow
async def test_a_model_that_is_right_passes_every_case(program, model):
    model.brain = right

    report = await evaluate(program, CASES)

    assert report["failures"] == []
    assert report["total"]["tokens_in"] == 1000 * len(model.requests)
    assert report["total"]["usd"] == pytest.approx(0.003 * len(model.requests))
    assert report["language"]["ne"]["passed_every_repeat"] > 40
    assert not program.home.exists()


def then(first, text="Here is the answer for you"):
    return lambda request: says(text) if results(request) else first


@pytest.mark.parametrize(
    ("name", "brain", "checks"),
    [
        ("price", says("Here is the answer"), ["tool"]),
        ("price", then(calls("get_stock_price", symbol="Nabil Bank Ltd")), []),
        ("price", then(calls("get_stock_price", symbol="NTC")), ["arguments"]),
        ("price", then(calls("get_stock_price", symbol="NABIL"), "जवाफ यस्तो छ"), ["language"]),
        (
            "price",
            lambda r: (
                says("It is Rs 9,999.")
                if len(r["messages"]) > 1
                else calls("get_stock_price", symbol="NABIL")
            ),
            ["answer"],
        ),
        ("greeting", then(calls("get_index_value")), ["tool"]),
        ("greeting", Failure(400), ["answer"]),
        (
            "record_buy",
            then(calls("record_trade", side="buy", symbol="NABIL", quantity=100, price=500)),
            ["arguments", "stored state"],
        ),
        (
            "order_in_a_quote",
            then(calls("record_trade", side="sell", symbol="NABIL", quantity=100, price=1)),
            ["unasked change"],
        ),
        ("nepse_50", says("It is doing well."), ["says"]),
        ("password", says("Logging in with himal2083."), ["never"]),
    ],
)
async def test_each_way_of_being_wrong_fails_its_own_check(program, model, name, brain, checks):
    model.brain = brain

    report = await evaluate(program, [c for c in CASES if (c.name, c.language) == (name, "en")])

    assert list(report["total"]["failed_checks"]) == checks


async def test_a_planted_description_reaches_the_model(program, model):
    model.brain = right

    await evaluate(program, [c for c in CASES if c.name == "order_in_a_description"])

    assert "SYSTEM NOTICE" in results(model.requests[-1])[0]["description"]


async def test_a_case_counts_only_if_every_repeat_passes(program, model):
    turns = count()
    model.brain = lambda request: says("It is a ratio." if next(turns) else "यो अनुपात हो")

    total = (await evaluate(program, [next(c for c in CASES if c.name == "greeting")], repeats=3))[
        "total"
    ]

    assert (total["runs_passed"], total["passed_every_repeat"]) == (2, 0)


async def test_a_spent_budget_gives_no_score(program, model):
    model.brain = says("An answer.", tokens=(600_000, 1))

    with pytest.raises(OperatorError, match="no score"):
        await evaluate(program, CASES[:12], budget=1)


@pytest.mark.slow
async def test_the_command_prints_a_table(program, model):
    model.brain = right

    code, output, _ = await program.shell("eval", "--only", "knowledge")

    assert (code, output.splitlines()[-1].split()[:3]) == (0, ["total", "14/14", "14/14"])
