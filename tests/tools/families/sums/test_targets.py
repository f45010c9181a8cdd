"""Averaging down, and the price that gives a profit. NABIL closed at 612.30."""

import pytest

HELD = {"held_quantity": 100, "average_cost": 600}


async def test_the_new_average_includes_the_purchases_fees(program):
    result = await program.call("calculate_average", **HELD, quantity=50, price=500)

    # 25,000 with 90 of commission, 3.75 to SEBON and the DP charge of 25.
    assert (result["net_amount"], result["new_quantity"]) == (25_118.75, 150)
    assert (result["new_average_cost"], result["new_average_before_fees"]) == (567.46, 566.67)


@pytest.mark.parametrize("target", [599, 550, 503])
async def test_a_target_average_takes_the_fewest_units_that_reach_it(program, target):
    found = await program.call("calculate_average", **HELD, target_average=target, price=500)
    fewer = await program.call(
        "calculate_average", **HELD, quantity=found["quantity"] - 1, price=500
    )

    assert found["new_total_cost"] <= target * found["new_quantity"]
    assert fewer["new_total_cost"] > target * fewer["new_quantity"]


@pytest.mark.parametrize("days", [9, 400])
@pytest.mark.parametrize("wanted", [{"profit": 10_000}, {"profit_percent": 20}])
async def test_the_target_price_is_the_lowest_that_gives_the_profit(program, wanted, days):
    held = {"quantity": 100, "average_cost": 500, "held_days": days}
    found = await program.call("calculate_target_price", **held, **wanted)

    at, below = [
        await program.call("calculate_trade", side="sell", price=round(price, 1), **held)
        for price in (found["target_price"], found["target_price"] - 0.1)
    ]

    assert found["profit_after_tax"] == at["profit_after_tax"] >= 10_000 > below["profit_after_tax"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("/average 100 wacc 600 buy 50 at 500", "New average cost: Rs 567.46"),
        ("/average १०० कित्ता लागत ६०० थप ५० भाउ ५००", "नयाँ औसत लागत: रु 567.46"),
        ("/average 100 NABIL wacc 700 budget 50000", "Buying 81 more at Rs 612.30"),
        ("/average 100 wacc 600 target 550 at 500", "Buying 105 more"),
        ("/average 100 wacc 600 buy 5 at 500", "under the minimum lot"),
        ("/average 100 wacc 600 target 501 at 500", "cannot bring the average down"),
        ("/average 100 wacc 600 target 600 at 500", "must be below your WACC"),
        ("/average 100 wacc 600 buy 50", "At what price"),
        ("/average 100 wacc 600 buy 50 target 550 at 500", "Type it like this"),
        ("/target 100 wacc 500 profit 10000", "Price needed: Rs 613.50"),
        ("/target 100 wacc 500 profit 20%", "I used the short-term rate"),
        ("/target 100 wacc 500 profit 20% years 2", "tax at 7.5%"),
        ("/target 100 लागत 500 नाफा 20%", "चाहिने भाउ: रु 613.50"),
        ("/target 100 NABIL wacc 500 profit 20%", "Rs 1.20 above NABIL's latest price"),
        ("/target 100 NABIL bought 500 profit 100", "already enough"),
        ("/target 100 bought 500 profit 100", "WACC 502.13"),
        ("/target 1 wacc 500 profit 1 crore", "above Rs 10 lakh"),
        ("/target 100 wacc 500 profit 0%", "above 0"),
        ("/target 100 profit 5000", "your average cost"),
    ],
)
async def test_the_commands_answer_or_say_what_is_wrong(program, line, words):
    assert words in await program.say(line)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("calculate_average", {**HELD, "price": 500}),
        ("calculate_average", {**HELD, "quantity": 10}),
        ("calculate_target_price", {"quantity": 1, "profit": 5}),
        ("calculate_target_price", {"quantity": 1, "average_cost": 5}),
    ],
)
async def test_a_missing_figure_is_refused(program, tool, arguments):
    assert (await program.call(tool, **arguments))["error"] == "bad_arguments"
