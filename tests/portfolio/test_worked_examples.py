"""Real bills, WACC figures and exchange notices."""

from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from market import costs
from market.book_close import Declared
from market.costs import Fill
from tests.portfolio.books import RULES, book_of, entry
from tests.shared import shared_json


def sell(day, given):
    units, whole_day = Decimal(given["qty"]), given.get("qty_of_scrip_sold_that_day")
    kind = given.get("instrument", "equity")
    fill = Fill("sell", units, Decimal(given["price"]), date.fromisoformat(day), kind, whole_day)
    percent = Decimal(given["cgt_rate"]) * 100
    assert percent in {costs.tax_percent(RULES, fill.day, held) for held in (1, 999)}
    proceeds = costs.bill(fill, RULES).settled
    gain = proceeds - Decimal(given["cost_basis"])
    tax = costs.tax_on(gain, percent)
    return {
        "adjusted_sell_amount": proceeds,
        "capital_gain": gain,
        "cgt": tax,
        "net_receivable": proceeds - tax,
    }


def cost_of(entries, instrument="equity"):
    position = book_of(*entries, instrument=instrument).positions["X"]
    return {"wacc": position.wacc, "total_cost_of_capital": position.tax_cost}


def buy(day, given):
    entries = [entry("buy", day, given["qty"], given["price"])]
    entries += [entry("bonus", day, given["bonus_units"])] * bool(given["bonus_units"])
    return cost_of(entries, given.get("instrument", "equity"))


def wacc_from_lots(day, given):
    entries = []
    for lot in given["lots"]:
        source = lot.get("source", "")
        if source.startswith("merger"):
            entries += [
                entry("ipo", "2020-01-01", 6, 100, "OLD"),
                entry("merger_out", day, 6, None, "OLD", reference="1"),
                entry("merger_in", day, lot["qty"], reference="1"),
            ]
        else:
            entries.append(
                entry("bonus" if source == "bonus" else "ipo", day, lot["qty"], lot["rate"])
            )
    return cost_of(entries)


def multi_fill_buy(day, given):
    entries = [
        entry("buy", f"2024-06-0{f['day'] + 1}", f["qty"], f["price"]) for f in given["fills"]
    ]
    figures = cost_of(entries) | {"total": 0}
    for number, bought in enumerate(entries, start=1):
        whole_day = sum(other.quantity for other in entries if other.day == bought.day)
        fill = Fill("buy", bought.quantity, bought.price, bought.day, "equity", whole_day)
        figures[f"fill_{number}_total"] = costs.bill(fill, RULES).settled
        figures["total"] += figures[f"fill_{number}_total"]
    return figures


def declared(given):
    percents = (Decimal(given.get(f"{name}_pct", 0)) for name in ("cash", "bonus", "right"))
    return Declared(Decimal(given.get("face", 100)), *percents)


def price_adjustment(day, given):
    return {"adjusted_price": declared(given).restate(Decimal(given["close"]))}


def price_limit(day, given):
    limits = RULES.price_limits(Decimal(given["prev_close"]), "equity", date.fromisoformat(day))
    return {"upper_limit": limits[1]}


def dividend(day, given):
    units, terms = Decimal(given["qty"]), declared(given)
    tax = terms.tax(units, RULES.dividend_tax[-1].percent)
    return {
        "tax": tax,
        "net_cash": terms.cash(units) - tax,
        "bonus_units": terms.bonus_units(units),
    }


def test_every_worked_example_reproduces():
    examples, wrong = shared_json("worked-examples.json"), []
    for example in examples:
        ours = globals()[example["kind"]](example["date"], example["input"])
        for name, text in example["expected"].items():
            theirs, tolerance = Decimal(text), example["tolerance"]
            if tolerance.startswith("exact"):
                places = Decimal(1).scaleb(min(-2, theirs.as_tuple().exponent))
                right = ours[name].quantize(places, ROUND_HALF_UP) == theirs
            else:
                right = abs(ours[name] - theirs) <= Decimal(tolerance)
            wrong += [] if right else [(example["id"], name, ours[name], text)]

    assert (len(examples), wrong) == (44, [])
