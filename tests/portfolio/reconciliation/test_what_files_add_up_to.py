"""Repeated fills, mergers, unpriced purchases and open-ended funds."""

from dataclasses import replace
from decimal import Decimal
from itertools import permutations

import pytest

from portfolio.entries import FUND_UNITS, REINVESTED, LedgerWarning
from portfolio.reconciliation.statements import adds_nothing
from tests.portfolio.books import entry
from tests.portfolio.reconciliation.test_typed_and_imported import after, moved, wacc


def fills(*ids, price=730):
    references = [f"2026080301000{ending}" if ending else "" for ending in ids]
    return [entry("buy", "2026-08-03", 10, price, source="trades", reference=r) for r in references]


@pytest.mark.parametrize(
    ("files", "held"),
    [
        pytest.param([fills("001"), fills("002")], 20, id="different ids"),
        pytest.param([fills("001"), fills("001", "002")], 20, id="overlapping files"),
        pytest.param([fills("001", "001")], 10, id="a row that is repeated"),
        pytest.param([fills("001"), fills("001", price=731)], 10, id="a corrected price"),
        pytest.param([fills("", ""), fills("001", "002")], 20, id="stored with no ids"),
        pytest.param([fills(""), fills("001"), fills("002")], 20, id="one stored with no id"),
        pytest.param([fills("", "001")], 20, id="one id is blank"),
        pytest.param([fills("771", "772"), fills("770", "770")], 20, id="saved by a spreadsheet"),
        pytest.param([fills("771"), fills("780")], 20, id="another fill, rounded"),
        pytest.param([fills("770", "771"), fills("772")], 30, id="an id that ends in 0"),
    ],
)
def test_trade_ids_decide_whether_two_fills_are_one(files, held):
    assert {after(*order).held("X") for order in permutations(files)} == {held}


def test_a_file_is_news_only_if_it_brings_a_fill_or_an_id():
    assert adds_nothing(fills("001"), fills("001", "002"))
    assert adds_nothing(fills(""), fills("001"))
    assert adds_nothing(fills("770"), fills("771"))
    assert not adds_nothing(fills("002"), fills("001"))
    assert not adds_nothing(fills("001"), fills(""))


def merger(new_units):
    return [
        replace(moved("ipo", "2021-04-02", 30, 30), symbol="OLD"),
        replace(moved("bonus", "2022-05-20", 3, 33), symbol="OLD"),
        replace(moved("merger_out", "2023-01-20", 33, 0), symbol="OLD", reference="7"),
        replace(moved("merger_in", "2023-01-20", new_units, new_units), reference="7"),
    ]


@pytest.mark.parametrize("new_units", [20, 33, 50])
def test_a_report_that_restates_merged_units_at_par_leaves_the_cash_invested(new_units):
    position = after(merger(new_units), wacc(new_units, 100)).positions["X"]

    assert (position.wacc, position.invested) == (100, 3000)


def test_a_sale_of_merged_units_is_taxed_on_the_report_and_gains_on_the_cash():
    sale = entry("sell", "2026-08-03", 10, 400)

    position = after(merger(20), wacc(20, 100), sale).positions["X"]

    [sold] = position.sales
    assert sold.taxable_gain == sold.proceeds - 1000
    assert (sold.real_gain, position.invested) == (sold.proceeds - sold.tax - 1500, 1500)


BOUGHT_SINCE = [moved("buy", "2025-03-05", 200, 200), moved("buy", "2026-03-05", 50, 250)]


@pytest.mark.parametrize(
    ("later", "units", "invested"),
    [
        ([], 200, 80_000),
        ([moved("bonus", "2026-05-05", 25, 275)], 220, 80_000),
        ([moved("sell", "2026-05-05", 150, 100)], 50, 20_000),
        ([moved("rights", "2026-05-05", 25, 275)], 225, 82_500),
        ([moved("buy", "2026-05-05", 5, 255)], 200, 80_000),
    ],
)
def test_an_unpriced_purchase_leaves_the_cost_of_the_rest_known(later, units, invested):
    book = after([*BOUGHT_SINCE, *later], wacc(200, 400))

    known = book.positions["X"].known_part
    assert (known.quantity, known.invested) == (units, invested)
    assert book.warnings == [LedgerWarning("cost_partly_known", "X", book.held("X") - units, units)]


def test_typing_the_missing_purchase_completes_the_cost():
    book = after(BOUGHT_SINCE, wacc(200, 400), entry("buy", "2026-03-03", 50, 500))

    assert (book.held("X"), book.warnings) == (250, [])
    assert 105_000 < book.positions["X"].invested < 105_200


def test_no_tax_is_guessed_for_a_holding_that_is_partly_priced():
    book = after(BOUGHT_SINCE, wacc(200, 400), entry("sell", "2026-08-03", 10, 500))

    assert book.positions["X"].sales[0].tax is None


def fund_history(symbol, bought=FUND_UNITS, reinvested=REINVESTED):
    return [
        replace(moved("ipo", "2025-05-06", 300, 300), symbol=symbol, reference=bought),
        replace(moved("ipo", "2025-11-04", 20, 320), symbol=symbol, reference=reinvested),
    ]


@pytest.mark.parametrize("rows", [fund_history("NEWFUND"), fund_history("SSIS", "", "")])
def test_an_open_ended_funds_cost_is_not_assumed(rows):
    position = after(rows).positions[rows[0].symbol]

    assert (position.quantity, position.wacc, position.known_part) == (320, None, None)


def test_reinvested_units_cost_no_cash_even_if_the_history_was_first_stored_without_the_mark():
    paid = entry("ipo", "2025-05-05", 300, "10.5", symbol="SSIS")

    position = after(fund_history("SSIS", "", ""), fund_history("SSIS"), paid).positions["SSIS"]

    assert (position.quantity, position.invested) == (320, 3150)
    assert position.wacc == Decimal("10.4688")


def test_a_listed_funds_allotment_is_still_taken_to_be_at_par():
    assert after(fund_history("X")[:1]).positions["X"].cost_assumed
