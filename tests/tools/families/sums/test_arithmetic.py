"""Several named expressions in one call."""

import pytest


async def test_a_later_expression_uses_an_earlier_ones_unrounded_value(program):
    named = {"third": "100/3", "yield": "third*3", "low_052": "007-yield"}

    answer = await program.call("calculate", expressions=named)

    assert answer["results"] == {"third": 33.3333, "yield": 100, "low_052": -93}


async def test_one_expression_still_gives_one_result(program):
    answer = await program.call("calculate", expression="545*0.95")

    assert answer == {"status": "ok", "result": 517.75}


@pytest.mark.parametrize("bad", ["later+1", "1/0", "9**9**9", "1e9", "abs(1)", "good.real", "()"])
async def test_the_expression_that_fails_is_named(program, bad):
    refusal = await program.call("calculate", expressions={"good": "1", "bad": bad, "later": "2"})

    assert refusal["error"] == "bad_named_sum"
    assert "“bad”" in refusal["message"]


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"expressions": {}},
        {"expression": "1", "expressions": {"one": "1"}},
        {"expressions": {"Rs 900": "1"}},
        {"expressions": {f"n{n}": "1" for n in range(13)}},
    ],
)
async def test_it_takes_one_expression_or_up_to_twelve_plainly_named(program, arguments):
    assert (await program.call("calculate", **arguments))["error"] == "bad_arguments"
