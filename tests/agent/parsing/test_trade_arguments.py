"""The figures and names in a typed line."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.parsing.trade_arguments import read_terms

TRADE = ("quantity", "price")


@pytest.mark.parametrize(
    "text",
    [
        "10 NBF2 1540",
        "NBF2 10 1540",
        "10 1540 NBF2",
        "10, NBF2, 1,540.",
        "10 x NBF2@1540",
        "NBF2 10kitta 1540rs",
        "10 share NBF2 rate 1540",
        "10 NBF2 for 1540 per share",
        "10 kitta NBF2 1540 ma kineko",
        "NBF2 १० कित्ता १५४० मा",
        "NBF2 10 Rs 1540",
        "NBF2 1540 rs 10 kitta",
        "1540 ma NBF2 10",
        "Rs.1540/- NBF2 10",
        "NBF2 @ 1540 10",
        "NBF2 1540 10 units",
    ],
)
def test_the_quantity_comes_first_unless_a_word_says_otherwise(text):
    assert read_terms(text, TRADE, {}) == ({"quantity": 10, "price": 1540}, ["NBF2"])


@pytest.mark.parametrize(
    "text",
    ["10 kitta X1 20 kitta", "Rs 10 X1 Rs 20", "10 X1 total 5400", "-50 X1 540", "10 X1 5%", "10"],
)
def test_a_line_that_could_mean_two_things_is_not_read(text):
    assert read_terms(text, TRADE, {}) is None


def test_a_merger_has_two_names():
    terms = read_terms("100 NBB to 43 nabil bank", ("quantity", "new_quantity"), {})

    assert terms == ({"quantity": 100, "new_quantity": 43}, ["NBB", "nabil bank"])


def test_one_for_three_gives_a_hundred_on_three_hundred():
    terms = read_terms("300 right 3:1", ("quantity",), {"right": "percent"})

    assert int(300 * terms.figures["percent"] / 100) == 100


@given(st.lists(st.sampled_from([*"07१.,:%@-/A      ", "rs", "kitta", "lakh", "wacc"])))
def test_no_line_can_crash_the_reader(parts):
    terms = read_terms("".join(parts), TRADE, {"wacc": "cost"})

    assert terms is None or all(Decimal(0) <= figure for figure in terms.figures.values())
