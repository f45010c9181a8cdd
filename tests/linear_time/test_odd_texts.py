"""Texts that once broke a reader, and others of their kind."""

from datetime import date

import pytest

from agent.parsing.command_values import take_dates
from agent.parsing.periods import take_periods
from agent.parsing.quick_questions import read_question
from market.symbols.names import Unknown
from tests.agent.answer_check.conversation import NABIL, NAMES, TODAY, check_of


def test_a_turkish_i_is_read_as_an_i():
    assert take_dates("hİjo", TODAY) == ([date(2026, 8, 20)], "")
    assert take_periods("aprİl 2026", TODAY) == take_periods("april 2026", TODAY)


@pytest.mark.parametrize(
    "figure",
    ["5 mİllion", "5 mıllion", "9" * 5000, "7." + "7" * 5000, "1,11" * 300],
    ids=range(5),
)
def test_an_odd_figure_is_objected_to(figure):
    assert check_of(NABIL).judge(f"NABIL closed at Rs {figure}.").objections


def test_a_text_far_longer_than_any_name_is_not_searched():
    assert NAMES.find("NABIL " + "bank " * 100) == Unknown(())


def test_tell_us_is_a_way_to_ask():
    assert read_question("tell us NABIL price", NAMES).calls == [
        ("get_stock_price", {"symbol": "NABIL"})
    ]
