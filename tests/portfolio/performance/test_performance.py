"""Returns on a ledger, against a second implementation that shares only the fee and tax rates."""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

from market import costs
from market.board import Board
from market.companies.announcements import Dividend
from market.costs import Fill
from portfolio.books import Reference
from portfolio.entries import Entry
from portfolio.performance.investments import investments_of
from portfolio.performance.returns import Market, measure
from tests.portfolio.books import RULES, entry

FIRST, LAST = date(2023, 1, 1), date(2026, 1, 1)
FLAT = Market({"X": [(FIRST, Decimal(100)), (LAST, Decimal(121))]}, ())


def measured(entries, market=FLAT, start=None, end=LAST):
    reference = Reference(Board(RULES), {})
    return measure(investments_of(reference.book("main", entries), reference), market, start, end)


def by_bisection(flows):
    low, high = -0.99, 50.0
    for _ in range(80):
        rate = (low + high) / 2
        worth = sum(float(cash) * (1 + rate) ** ((LAST - day).days / 365) for day, cash in flows)
        low, high = (rate, high) if worth > 0 else (low, rate)
    return rate * 100


def story(seed):
    """Random entries, with the cash and the units after each, kept by hand."""
    chance, symbol, lots, cost = random.Random(seed), "OLD", [], Decimal(0)
    entries, log, closes = [], [], []
    kinds = ["buy", *chance.sample(["buy", "sell", "bonus", "rights", "dividend"] * 2 + ["m"], 11)]
    for step, kind in enumerate(kinds):
        day = FIRST + timedelta(days=step * 80 + chance.randrange(60))
        price, held, cash = Decimal(chance.randrange(300, 500)), len(lots), Decimal(0)
        units = chance.randrange(200, 400) if kind == "buy" else held // 5
        if kind == "m":
            entries.append(Entry("OLD", "merger_out", day, Decimal(held), reference="m"))
            entries.append(Entry("NEW", "merger_in", day, Decimal(held * 2), reference="m"))
            symbol, lots = "NEW", sorted(lots * 2)
        elif kind == "dividend":
            cash = Decimal(held * 7)
            entries.append(Entry(symbol, kind, day, price=cash))
        elif kind == "sell":
            net = costs.bill(Fill(kind, Decimal(units), price, day, "equity"), RULES).settled
            rate = sum(costs.tax_percent(RULES, day, (day - d).days) for d in lots[:units]) / units
            cash = net - max(net - cost * units / held, 0) * rate / 100
            cost, lots = cost * (held - units) / held, lots[units:]
            entries.append(Entry(symbol, kind, day, Decimal(units), price))
        else:
            paid = Decimal(units * 100)
            if kind == "buy":
                paid = costs.bill(Fill(kind, Decimal(units), price, day, "equity"), RULES).settled
            cost, lots, cash = cost + paid, lots + [day] * units, 0 if kind == "bonus" else -paid
            each = {"buy": price, "rights": Decimal(100)}.get(kind)
            entries.append(Entry(symbol, kind, day, Decimal(units), each))
        closes.append((day, price))
        log.append((day, cash, len(lots) * price))
    return entries, log, Market({"OLD": closes, "NEW": closes}, ())


@pytest.mark.parametrize("start", [None, date(2023, 9, 1), date(2024, 6, 1)])
@pytest.mark.parametrize("end", [LAST, date(2025, 3, 1)])
def test_xirr_agrees_with_a_second_implementation(start, end):
    for seed in range(25):
        entries, log, market = story(seed)
        flows = [(day, cash) for day, cash, _ in log if (start or date.min) < day <= end]
        flows.append((end, [worth for day, _, worth in log if day <= end][-1]))
        if start:
            flows.append((start, -[worth for day, _, worth in log if day <= start][-1]))

        result = measured(entries, market, start, end)

        assert float(result.xirr_percent) == pytest.approx(by_bisection(flows), abs=0.011), seed
        gain = float(sum(cash for _, cash in flows))
        assert float(sum(result.gains.values())) == pytest.approx(gain, abs=0.5)


def test_the_same_cash_buys_the_index_on_the_same_days():
    index = [(FIRST, Decimal(2000)), (date(2024, 1, 1), Decimal(2500)), (LAST, Decimal(3000))]
    entries = [entry("ipo", "2023-01-01", 10, 100), entry("dividend", "2024-01-02", 0, 250)]

    assert measured(entries, Market(FLAT.closes, index)).index_closing == 1200
    assert measured(entries, Market(FLAT.closes, index[1:])).index_closing is None


@pytest.mark.parametrize(
    ("entries", "reason"),
    [
        ([entry("holding", "2025-01-01", 10, source="shares")], "no_date"),
        ([entry("sell", "2025-01-01", 10, 100)], "no_date"),
        ([entry("ipo", "2025-01-01", 10)], "no_cost"),
        ([entry("ipo", "2025-01-01", 10, 100, symbol="UNLISTED")], "no_price"),
    ],
)
def test_what_is_unknown_is_named_and_left_out(entries, reason):
    result = measured(entries)

    assert [why for _, why in result.left_out] == [reason]
    assert (result.gains, result.xirr_percent) == ({}, None)


def test_a_wacc_report_gives_an_allotment_its_price():
    report = entry("wacc", "2025-06-01", 10, 250, source="wacc")

    assert measured([entry("ipo", "2024-01-01", 10), report]).paid == 2500


def test_a_bonus_that_has_not_come_is_pointed_out():
    declared = Dividend("X", "2080/81", Decimal(10), None, None, date(2024, 6, 1), None)
    market, bought = Market(FLAT.closes, (), [declared]), entry("ipo", "2024-01-01", 100, 100)
    both = [bought, entry("bonus", "2024-09-01", 10)]

    assert measured([bought], market).uneven_bonuses == {"X"}
    assert measured(both, market).uneven_bonuses == set()
    assert measured(both, market, start=date(2024, 7, 1)).uneven_bonuses == {"X"}


def test_a_single_day_has_no_yearly_rate():
    result = measured([entry("ipo", "2026-01-01", 10, 100)])

    assert (result.gains, result.xirr_percent) == ({"X": 210}, None)
