"""What a holding earned at each book close."""

from datetime import date
from decimal import Decimal

import pytest

from market.calendar import Calendar
from market.companies.announcements import Dividend
from portfolio.valuing.entitlements import earnings_of
from tests.portfolio.books import RULES, book_of, entry

TODAY = date(2026, 8, 21)
BOUGHT = entry("buy", "2024-03-04", 100, 500)


def declared(closed, cash=0, bonus=0, listed=None):
    days = (day and date.fromisoformat(day) for day in (closed, listed))
    return Dividend("X", "2081/2082", Decimal(bonus), Decimal(cash), None, *days)


CASH = declared("2025-12-31", cash=10)
TWO_YEARS = [
    declared("2024-11-25", 5, 10, "2025-02-03"),
    declared("2025-12-31", 10, 20, "2026-03-02"),
]


def earnings(entries, dividends, par=100):
    timeline = book_of(*entries).timeline("X")
    return earnings_of(timeline, dividends, Decimal(par), Calendar(RULES, {}), TODAY)


def due(*arguments):
    return [(one.cash, one.bonus_units) for one in earnings(*arguments).expected]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([entry("buy", "2025-12-30", 100, 500)], [(1000, 0)]),
        ([entry("buy", "2025-12-31", 100, 500)], []),
        ([BOUGHT, entry("sell", "2025-12-30", 40, 500)], [(600, 0)]),
        ([BOUGHT, entry("sell", "2025-12-31", 100, 500)], [(1000, 0)]),
        ([entry("buy", "2026-01-01", 100, balance=100, source="history")], [(1000, 0)]),
        ([entry("buy", "2026-01-04", 100, balance=100, source="history")], []),
    ],
)
def test_trades_count_up_to_the_last_trading_day_before_the_book_close(entries, expected):
    assert due(entries, [CASH]) == expected


def test_cash_is_on_par_and_a_coming_book_close_gives_nothing_yet():
    assert due([BOUGHT], [CASH, declared("2026-09-01", 50)], 10) == [(100, 0)]


def test_two_years_paid_at_one_book_close_add_up():
    assert due([BOUGHT], [CASH, declared("2025-12-31", 2, 5)]) == [(1200, 5)]


def test_an_unrecorded_bonus_earns_the_next_dividend():
    assert due([BOUGHT], TWO_YEARS) == [(500, 10), (1100, 22)]


def test_a_bonus_that_was_sold_unrecorded_earns_nothing_more():
    assert due([BOUGHT, entry("sell", "2025-06-02", 110, 500)], TWO_YEARS) == [(500, 10)]


@pytest.mark.parametrize("recorded", [0, 1])
def test_recording_one_year_leaves_the_other_as_it_was(recorded):
    both = earnings([BOUGHT], TWO_YEARS).expected

    after = earnings([BOUGHT, *both[recorded].entries("main")], TWO_YEARS).expected

    assert after == [both[1 - recorded]]


@pytest.mark.parametrize(
    ("day", "amount", "left"),
    [("2026-01-20", 950, 500), ("2025-12-20", 1000, 500), ("2026-08-21", 500, 1000)],
)
def test_what_the_user_typed_is_not_expected_again(day, amount, left):
    typed = entry("dividend", day, 0, amount, undated=day == str(TODAY))

    assert due([BOUGHT, typed], [declared("2024-11-25", 5), CASH]) == [(left, 0)]


def test_units_of_unknown_age_earn_only_after_the_list_that_shows_them():
    listed = entry("holding", "2025-06-02", 100, source="values")

    found = earnings([listed], [declared("2024-11-25", 5), CASH])

    assert ([one.cash for one in found.expected], found.unsure) == ([1000], [date(2024, 11, 25)])


def test_a_bonus_listed_before_the_list_of_holdings_is_not_added_to_it():
    listed = entry("holding", "2026-08-20", 100, source="values")

    assert due([BOUGHT, listed], [declared("2025-12-31", 10, 20, "2026-03-02")]) == [(1000, 0)]


def test_a_bonus_that_came_after_the_list_goes_on_top_of_it():
    entries = [BOUGHT, entry("holding", "2025-01-06", 100, source="values")]
    [one] = earnings(entries, [declared("2024-11-25", bonus=10)]).expected

    assert book_of(*entries, *one.entries("main")).held("X") == 110


def test_a_bonus_is_recorded_only_once_it_is_listed():
    [one] = earnings([BOUGHT], [declared("2026-08-03", 5, 10)]).expected

    assert (one.bonus_units, one.tax) == (10, 75)
    assert [recorded.kind for recorded in one.entries("main")] == ["dividend"]
