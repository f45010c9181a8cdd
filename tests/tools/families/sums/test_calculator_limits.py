"""The calculator is exact, and refuses what would take long."""

import pytest


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1+0.2", 0.3),
        ("-(7//2)*010", -30),
        ("1.1**2/3", 0.4033),
        ("9**9**9", None),
        ("1/0", None),
        ("(1)(2)", None),
        ("...", None),
        ("(" * 140 + "1" + ")" * 140, 1),
        ("(-8)**0.5", None),
    ],
)
async def test_the_calculator_is_exact_and_refuses_what_is_not_a_small_sum(
    program, expression, result
):
    reply = await program.call("calculate", expression=expression)

    assert (reply.get("result"), reply.get("error")) == (
        result,
        "bad_sum" if result is None else None,
    )
