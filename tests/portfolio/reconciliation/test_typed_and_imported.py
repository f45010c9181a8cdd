"""What the user types, beside files that may or may not have it."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from market.companies.announcements import Dividend
from portfolio.entries import UNREAD_SYMBOL
from portfolio.valuing.bonuses import bonuses_due
from tests.portfolio.books import book_of, entry
from tests.portfolio.test_ledger import CALENDAR, codes, lives

MONDAY, TUESDAY, WEDNESDAY, LATER = "2026-08-17", "2026-08-18", "2026-08-19", "2026-09-15"


def after(*changes):
    """Each is an entry, or a file's entries."""
    files = [change if isinstance(change, list) else [change] for change in changes]
    return book_of(*(replace(e, change=n) for n, file in enumerate(files, 1) for e in file))


def typed(kind, quantity, price=None, day=MONDAY):
    return entry(kind, day, quantity, price, undated=True)


def values(quantity, day=MONDAY, symbol="X"):
    return entry("holding", day, quantity, symbol=symbol, source="values")


def wacc(quantity, rate, day="2025-03-05"):
    return entry("wacc", day, quantity, rate, source="wacc")


def moved(kind, day, quantity, balance):
    return entry(kind, day, quantity, balance=balance, source="history")


def fill(kind, day, quantity, price):
    return entry(kind, day, quantity, price, source="trades")


HISTORY = [moved("buy", "2025-03-05", 175, 175), moved("sell", "2025-07-23", 55, 120)]
TRADES = [fill("buy", "2025-03-03", 175, 487), fill("sell", "2025-07-22", 55, 548)]


@pytest.mark.parametrize("kind", ["buy", "ipo"])
@pytest.mark.parametrize("uploaded", [MONDAY, TUESDAY, LATER])
def test_a_holding_typed_with_no_date_is_not_doubled_by_any_files(kind, uploaded):
    files = [HISTORY, TRADES, wacc(175, "488.8228"), values(120, uploaded)]

    for count in range(1, 5):
        for some in permutations(files, count):
            position = after(typed(kind, 120, 490), *some).positions["X"]

            assert position.quantity == 120
            assert position.wacc is not None
            assert files[2] not in some or position.wacc == Decimal("488.8228")


def test_the_typed_price_stands_in_until_a_file_knows_the_cost_and_both_are_said():
    book = after(typed("buy", 120, 490), HISTORY)

    assert (book.positions["X"].wacc, codes(book)) == (490, ["already_in_files", "cost_assumed"])


@pytest.mark.parametrize(
    ("changes", "held", "warning"),
    [
        ([typed("buy", 100, 490), HISTORY], 120, "already_in_files"),
        ([typed("buy", 120, 490), typed("sell", 20, 500), HISTORY], 100, "already_in_files"),
        ([typed("buy", 100, 490), TRADES], 220, "beside_trade_book"),
        ([typed("buy", 10, 490), HISTORY, values(130, LATER)], 130, "cost_unknown"),
        ([typed("buy", 10, 490), values(5, symbol="Y")], 10, "not_settled"),
        ([HISTORY, typed("buy", 120, 490), values(120)], 240, "not_settled"),
    ],
)
def test_where_it_is_unclear_whether_a_file_has_a_typed_trade_it_is_said(changes, held, warning):
    book = after(*changes)

    assert (book.held("X"), codes(book)[0]) == (held, warning)


@pytest.mark.parametrize("first", [True, False])
def test_a_typed_ipo_gives_its_price_to_the_one_in_the_history(first):
    changes = [typed("ipo", 30, 435), moved("ipo", "2023-08-10", 30, 30)]

    position = after(*changes[:: 1 if first else -1]).positions["X"]

    assert (position.wacc, list(position.lots)) == (435, [(30, date(2023, 8, 10))])


@pytest.mark.parametrize(
    ("new", "held", "rate"),
    [
        (typed("buy", 120, 600), 240, "551.1392"),
        (typed("buy", 55, 600), 175, "532.2786"),
        (typed("bonus", 120), 240, "300"),
        (typed("bonus", 30), 150, "420"),
        (typed("ipo", 30, 200), 150, "440"),
        (typed("sell", 120, 600), 0, None),
    ],
)
@pytest.mark.parametrize("modified", ["2025-03-05", MONDAY])
def test_what_is_typed_after_an_upload_on_its_day_is_new(new, held, rate, modified):
    book = after(values(120), wacc(175, 500, modified), new)

    assert (book.held("X"), book.positions["X"].wacc) == (held, rate and Decimal(rate))
    assert codes(book) == []


def test_an_ipo_that_the_days_file_lacks_is_kept():
    assert after(values(5, symbol="Y"), typed("ipo", 10, 100)).held("X") == 10


@pytest.mark.parametrize("reported", [132, 175])
def test_a_bonus_that_the_files_already_count_does_not_cut_the_wacc_again(reported):
    position = after(typed("bonus", 12), values(132), wacc(reported, 500)).positions["X"]

    assert (position.quantity, position.wacc) == (132, 500)


def test_a_bonus_typed_to_explain_a_file_is_not_added_to_it():
    book = after(fill("buy", "2025-03-03", 25, 500), values(27), typed("bonus", 2))

    assert (book.held("X"), codes(book)) == (27, ["already_in_files"])


@pytest.mark.parametrize(("kind", "held"), [("buy", 130), ("sell", 110)])
@pytest.mark.parametrize("day", [TUESDAY, WEDNESDAY])
def test_a_trade_survives_a_new_list_whether_or_not_it_has_settled(kind, held, day):
    start = [values(120), wacc(120, 500), typed(kind, 10, 600)]

    waiting, settled = after(*start, values(120, day)), after(*start, values(held, day))

    assert (waiting.held("X"), codes(waiting)) == (held, ["not_settled"])
    assert (settled.held("X"), codes(settled)) == (held, [])
    assert waiting.positions["X"].wacc == settled.positions["X"].wacc


@given(lives(), st.data())
def test_lists_uploaded_along_the_way_never_upset_trades_typed_as_they_happen(life, data):
    start = data.draw(st.integers(1, 500))
    changes = [(date(2020, 1, 1), 0, values(start, "2020-01-01"))]
    changes += [(e.day, 1, replace(e, undated=True)) for e in life]
    for event in data.draw(st.lists(st.sampled_from(life), max_size=4)):
        day = event.day
        for _ in range(data.draw(st.integers(0, 4))):
            day = CALENDAR.next_trading_day(day)
        arrived = (
            e for e in life if (CALENDAR.settlement_day(e.day) if e.is_trade else e.day) <= day
        )
        changes.append((day, 2, values(start + sum(e.movement for e in arrived), str(day))))

    book = after(*(change for _, _, change in sorted(changes, key=lambda c: c[:2])))

    assert book.held("X") == start + sum(e.movement for e in life)
    assert set(codes(book)) <= {"cost_unknown", "not_settled"}


@pytest.mark.parametrize(
    "newer",
    [wacc(220, 550, "2026-09-10"), wacc(170, 550, "2026-09-10"), replace(wacc(5, 9), symbol="Y")],
)
def test_a_newer_wacc_report_leaves_the_tax_on_past_sales_alone(newer):
    start = [values(120), wacc(120, 500), typed("sell", 50, 600)]
    [sale] = after(*start).positions["X"].sales

    position = after(*start, values(170, LATER), newer).positions["X"]

    assert (position.sales, sale.tax) == ([sale], Decimal("486.25"))
    assert position.wacc == (550 if newer.symbol == "X" else 500)


def test_a_newer_wacc_report_replaces_one_that_no_sale_needs():
    assert after(values(120), wacc(120, 500), wacc(120, 510)).positions["X"].wacc == 510
    other = replace(wacc(5, 9), symbol="Y")
    assert after(values(120), wacc(120, 500), other).positions["X"].wacc is None


def test_the_bonus_is_spread_over_all_the_units_of_the_wacc_report():
    book = after(values(55), entry("bonus", "2025-01-05", 10), wacc(110, 500))

    assert book.positions["X"].invested == 55 * 500 - 10 * 100 / 2


def test_a_wacc_report_that_counts_a_bonus_before_its_credit_is_placed_after_it():
    moves = [moved("buy", "2024-01-03", 100, 100), moved("bonus", "2025-04-01", 25, 125)]

    position = after(moves, wacc(125, 420)).positions["X"]

    assert (position.wacc, position.invested) == (420, 50_000)


@pytest.mark.parametrize("others", [values(120), moved("buy", "2026-06-10", 10, 120)])
def test_records_that_begin_with_a_sale_are_no_cause_for_alarm(others):
    book = after(others, entry("sell", "2026-03-01", 50, 600))

    assert (book.held("X"), codes(book)) == (120, ["cost_unknown"])


@pytest.mark.parametrize("orders", [[30], [30, 55], [35, 50], [60]])
def test_a_typed_order_counts_once_beside_the_days_other_fills(orders):
    fills = [fill("buy", MONDAY, units, 500) for units in (10, 20, 25, 15, 15)]

    assert after(*(entry("buy", MONDAY, n, 500) for n in orders), fills).held("X") == 85


@pytest.mark.parametrize("symbol", ["X", UNREAD_SYMBOL])
def test_a_row_that_could_not_be_read_leaves_the_holding_as_it_was(symbol):
    def spoilt(row):
        return [replace(row, symbol="Y"), replace(row, symbol=symbol, kind="unreadable")]

    book = after(values(120), wacc(120, 500), spoilt(values(5, LATER)), spoilt(wacc(5, 9)))

    assert (book.held("X"), book.positions["X"].wacc, codes(book)) == (120, 500, ["row_unread"])
    assert book.positions.keys() == {"X", "Y"}


@pytest.mark.parametrize(
    ("changes", "pending", "unsure"),
    [
        ([values(110)], 0, True),
        ([values(100, "2026-06-05")], 10, False),
        ([values(100, "2026-05-05"), values(100)], 10, False),
        ([values(100), wacc(100, 500)], 10, False),
        ([values(110), wacc(100, 500)], 0, False),
        ([fill("buy", "2025-03-03", 100, 500), values(100)], 10, False),
        ([fill("buy", "2025-03-03", 100, 500), values(110)], 0, False),
        ([moved("buy", "2025-03-05", 100, 100), values(110)], 0, False),
        ([entry("holding", MONDAY, 110, 500)], 0, True),
        ([entry("holding", "2026-06-05", 100, 500)], 10, False),
        ([fill("buy", "2025-03-03", 100, 500), entry("holding", MONDAY, 100, 500)], 10, False),
        ([fill("buy", "2025-03-03", 100, 500), entry("holding", MONDAY, 110, 455)], 0, False),
    ],
)
def test_a_bonus_is_pending_only_if_the_list_does_not_have_it(changes, pending, unsure):
    declared = Dividend("X", "2082/83", Decimal(10), None, None, date(2026, 6, 1), None)
    today = date.fromisoformat(MONDAY)

    due = bonuses_due(after(*changes).timelines["X"], [declared], today, today)

    assert (due.pending, due.perhaps_in_file) == (pending, unsure)


@pytest.mark.parametrize(("told", "missing"), [(MONDAY, False), ("2023-05-01", True)])
def test_a_typed_holding_includes_the_bonuses_listed_before_it(told, missing):
    declared = Dividend("X", "2079/80", Decimal(10), None, None, date(2023, 6, 1), None)
    today, timeline = date.fromisoformat(MONDAY), after(entry("holding", told, 100, 900)).timelines

    assert bonuses_due(timeline["X"], [declared], today, today).unrecorded is missing
