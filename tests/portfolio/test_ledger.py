"""The ledger's sums and its invariants."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from market import costs
from market.calendar import Calendar
from market.costs import Fill
from tests.portfolio.books import RULES, book_of, entry

CALENDAR = Calendar(RULES, {})


def test_a_sale_leaves_wacc_alone_and_a_full_exit_resets_it():
    bought = [entry("ipo", "2025-01-05", 100, 100), entry("rights", "2025-02-05", 100, 200)]
    sold = [entry("sell", "2025-03-05", 150, 300), entry("sell", "2025-03-06", 50, 300)]

    assert book_of(*bought, sold[0]).positions["X"].wacc == 150
    assert book_of(*bought, *sold, entry("ipo", "2025-03-06", 10, 77)).positions["X"].wacc == 77


def test_a_bonus_raises_the_tax_cost_but_not_the_cash_invested():
    position = book_of(
        entry("ipo", "2025-01-05", 100, 500), entry("bonus", "2025-06-01", 25)
    ).positions["X"]

    assert (position.wacc, position.tax_cost, position.invested) == (420, 52_500, 50_000)


def test_the_oldest_units_are_sold_first_and_each_is_taxed_by_its_age():
    old, young = entry("ipo", "2024-01-01", 60, 100), entry("rights", "2025-05-01", 60, 100)

    [sale] = book_of(old, young, entry("sell", "2025-06-01", 100, 300)).positions["X"].sales

    assert sale.taxable_gain == 30_000 - 108 - Decimal("4.5") - 25 - 10_000
    assert sale.tax == sale.taxable_gain * (60 * 5 + 40 * Decimal("7.5")) / 100 / 100


def test_a_merger_carries_the_cost_and_the_age():
    book = book_of(
        entry("ipo", "2020-01-01", 100, 100, "Z"),
        entry("merger_out", "2025-01-05", 100, None, "Z", reference="7"),
        entry("merger_in", "2025-01-05", 43, reference="7"),
    )

    assert (book.held("Z"), book.positions["X"].tax_cost) == (0, 10_000)
    assert list(book.positions["X"].lots) == [(43, date(2020, 1, 1))]


def history(kind, day, quantity, balance):
    return entry(kind, day, quantity, balance=balance, source="history", change=1)


def holding(quantity, change=2, source="values"):
    return entry("holding", "2026-08-21", quantity, source=source, change=change)


def report(day, quantity, rate):
    return entry("wacc", day, quantity, rate, source="wacc", change=3)


def codes(book):
    return [warning.code for warning in book.warnings]


def test_a_wacc_report_is_rolled_forward_through_later_rights_and_bonuses():
    moves = [history("rights", "2025-06-01", 50, 150), history("bonus", "2026-01-04", 50, 200)]

    book = book_of(*moves, report("2024-01-01", 100, 400))

    assert (book.held("X"), book.positions["X"].wacc, codes(book)) == (200, 250, ["cost_assumed"])


def test_a_wacc_report_that_predates_the_rights_despite_its_date_is_placed_by_its_quantity():
    moves = [history("buy", "2024-01-03", 100, 100), history("rights", "2025-06-01", 100, 200)]

    assert book_of(*moves, report("2025-07-01", 100, 400)).positions["X"].wacc == 250


def test_a_wacc_report_alone_is_not_a_holding():
    assert book_of(report("2025-07-01", 100, 400)).held("X") == 0


def test_trades_that_do_not_cover_the_holding_give_it_no_cost():
    book = book_of(entry("buy", "2025-01-05", 25, 500, source="trades"), holding(27))

    assert (book.held("X"), book.positions["X"].wacc) == (27, None)
    assert codes(book) == ["portfolio_differs", "cost_unknown"]


def test_a_gap_in_the_history_is_bridged_by_its_balances_and_reported():
    book = book_of(history("ipo", "2024-01-03", 10, 10), history("sell", "2025-01-05", 5, 45))

    assert (book.held("X"), codes(book)) == (45, ["history_differs", "cost_unknown"])


def test_a_trade_after_the_portfolio_was_uploaded_is_added_to_it():
    typed = entry("buy", "2026-08-21", 10, 500, undated=True)

    assert book_of(holding(120), replace(typed, change=3)).held("X") == 130
    assert book_of(holding(120), replace(typed, change=1)).held("X") == 120
    assert (
        book_of(holding(120), entry("buy", "2026-08-20", 10, 500, source="trades")).held("X") == 130
    )


def test_a_later_list_replaces_an_earlier_one():
    other = replace(holding(5, change=3), symbol="Y")

    book = book_of(holding(120), other)

    assert (book.held("X"), book.held("Y")) == (0, 5)


@pytest.mark.parametrize(("typed_on", "held"), [("2026-08-13", 30), ("2026-08-14", 60)])
def test_a_typed_trade_counts_once_within_three_trading_days_of_its_import(typed_on, held):
    fills = [entry("buy", "2026-08-10", units, 500, source="trades") for units in (10, 20)]

    assert book_of(*fills, entry("buy", typed_on, 30, 501)).held("X") == held


def test_two_equal_fills_in_a_file_are_two_but_the_same_file_twice_is_not_four():
    fills = [entry("buy", "2026-08-10", 10, 500, source="trades", change=n) for n in (1, 1, 2, 2)]

    assert book_of(*fills).held("X") == 20


@st.composite
def lives(draw):
    """An investor's true timeline: entries on distinct trading days that never oversell."""
    entries, held, day = [], 0, date(2021, 1, 3)
    for _ in range(draw(st.integers(1, 12))):
        day = CALENDAR.next_trading_day(day + timedelta(draw(st.integers(0, 150))))
        kind = draw(st.sampled_from(["buy", "buy", "sell", "bonus"] if held else ["buy"]))
        units = draw(st.integers(1, held) if kind == "sell" else st.sampled_from([10, 10, 35, 200]))
        price = None if kind == "bonus" else draw(st.integers(1000, 9000)) / 10
        entries.append(entry(kind, str(day), units, price))
        held += int(entries[-1].movement)
    return entries


@given(lives(), st.randoms())
def test_units_and_cash_are_conserved_in_whatever_order_entries_were_typed(entries, chance):
    position = book_of(*chance.sample(entries, len(entries))).positions["X"]
    trades = [e for e in entries if e.is_trade]
    bills = [
        (e.kind, costs.bill(Fill(e.kind, e.quantity, e.price, e.day), RULES).settled)
        for e in trades
    ]
    paid, received = (
        sum(amount for kind, amount in bills if kind == side) for side in ("buy", "sell")
    )

    assert (
        position.quantity
        == sum(e.movement for e in entries)
        == sum(lot.quantity for lot in position.lots)
    )
    assert all(0 <= sale.tax <= max(sale.taxable_gain, 0) for sale in position.sales)
    kept = sum(sale.real_gain + sale.tax for sale in position.sales)
    assert abs(received - paid + position.invested - kept) < Decimal("0.5")
    assert position.wacc == book_of(*entries).positions["X"].wacc


@given(lives(), st.sets(st.sampled_from(["typed", "trades", "values"])), st.randoms())
def test_any_files_beside_the_history_give_the_true_quantity_and_no_false_cost(
    entries, others, chance
):
    truth, rows, balance = book_of(*entries).positions["X"], [], 0
    moves = [replace(e, day=CALENDAR.settlement_day(e.day)) if e.is_trade else e for e in entries]
    for move in sorted(moves, key=lambda move: move.day):
        balance += move.movement
        rows.append(replace(move, source="history", price=None, balance=balance))
    for source in others - {"values"}:
        rows += [replace(true, source=source) for true in entries if true.is_trade]
    rows += [replace(holding(int(balance)), day=date(2027, 1, 1))] * ("values" in others)

    book = book_of(*chance.sample(rows, len(rows)))

    assert book.held("X") == truth.quantity
    assert book.positions["X"].wacc == (truth.wacc if others - {"values"} else None)
    assert set(codes(book)) <= {"cost_unknown"}


@given(st.integers(100, 10**7), st.integers(5, 20_000))
def test_a_budget_buys_as_many_units_as_it_can_and_they_break_even(budget, tenths):
    price, day = Decimal(tenths) / 10, date(2026, 8, 21)

    def settled(side, units, at):
        return costs.bill(Fill(side, Decimal(units), at, day), RULES).settled

    units = costs.affordable(Decimal(budget), price, day, "equity", RULES)

    assert settled("buy", units + 1, price) > budget
    if units:
        cost = settled("buy", units, price)
        even = costs.break_even(Fill("buy", Decimal(units), price, day), cost, RULES)
        assert (
            settled("sell", units, even - Decimal("0.1"))
            < cost
            <= min(budget, settled("sell", units, even))
        )
