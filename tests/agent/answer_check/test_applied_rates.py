"""A rate that stands beside a fee or a tax must be the one that it was charged at."""

import pytest

from tests.agent.answer_check.conversation import objections, result

QUESTION = "80 units, 19% cash and 10% bonus. 100 more at 800, cost 700, or Rs 49,350 of a fund?"
SALE = result(
    "calculate_trade",
    amount=80_000,
    commission=264,
    commission_percent=0.33,
    sebon_fee=12,
    sebon_percent=0.015,
    dp_charge=25,
    total_fees=301,
    taxable_gain=9699,
    tax_percent=10,
    tax=969.9,
    profit_after_tax=8729.1,
    profit_after_tax_percent=12.47,
    short_term_tax=969.9,
    long_term_tax=727.43,
    tax_saved_if_long_term=242.47,
)
FUND = result(
    "calculate_trade", commission=74.03, commission_percent=0.15, sebon_fee=4.94, sebon_percent=0.01
)
DIVIDEND = result(
    "calculate_dividend",
    cash_before_tax=1520,
    tax_percent=5,
    tax=116,
    cash_percent=19,
    bonus_percent=10,
    total_percent=29,
)


def held(text, *results):
    return objections(text, *results, question=QUESTION)


@pytest.mark.parametrize(
    ("sum_", "text", "right", "wrong"),
    [
        (SALE, "Commission at {}% is Rs 264.", "0.33", ["0.36", "0.3", "0.37"]),
        (SALE, "• ब्रोकर कमिसन ({}%): रु 264", "0.33", ["0.31", "0.3"]),
        (SALE, "Commission Rs 264 lagchha, yo slab ko dar {}% ho.", "0.33", ["0.36"]),
        (SALE, "The SEBON fee is Rs 12 ({}%).", "0.015", ["0.01", "0.02", "0.33"]),
        (SALE, "You would pay Rs 969.90 in tax at {}%.", "10", ["7.5", "5"]),
        (SALE, "The commission rate is {}%.", "0.33", ["0.3"]),
        (FUND, "Commission ({}%): Rs 74.03", "0.15", ["0.36", "0.12"]),
        (FUND, "SEBON shulka {}% le Rs 4.94 hunchha.", "0.01", ["0.015"]),
        (DIVIDEND, "Tax at {}% takes Rs 116.", "5", ["29", "10", "19", "7.5"]),
        (DIVIDEND, "Rs 1,520 bata {}% ko dar le Rs 116 dividend kar katinchha.", "5", ["7.5"]),
        (DIVIDEND, "{}% का दरले रु 116 कर काटिन्छ।", "5", ["7.5", "6"]),
    ],
)
def test_only_the_rate_that_was_applied_passes(sum_, text, right, wrong):
    assert held(text.format(right), sum_) == []
    assert [rate for rate in wrong if not held(text.format(rate), sum_)] == []


@pytest.mark.parametrize(
    "text",
    [
        "Commission is Rs 264, about 0.3%.",
        "Commission is Rs 264 at 0.33%, and smaller trades pay 0.36%.",
        "Commission is Rs 264, and it would be 0.36% on a smaller trade.",
        "Commission is Rs 264 with the SEBON fee of 0.015% on top.",
        "The broker takes Rs 264 of the Rs 301 in fees, which is 87.7%.",
        "Tax is Rs 969.90, and after a year the rate is 7.5%.",
        "At 7.5% the tax is Rs 727.43.",
        "Tax of Rs 969.90 leaves a profit after tax of 12.47%.",
        "Tax takes Rs 116 of the 19% cash dividend.",
        "Commission is Rs 264 (0.33%) on the shares and Rs 74.03 (0.15%) on the fund.",
    ],
)
def test_other_percentages_may_stand_beside_a_charge(text):
    assert held(text, SALE, FUND, DIVIDEND) == []


def test_the_objection_gives_the_rate():
    assert held("Commission (0.36%): Rs 74.03", FUND) == [
        "“Commission (0.36%): Rs 74.03”: 0.36% is not the rate of this amount. "
        "In the results, the commission is 0.15%"
    ]
