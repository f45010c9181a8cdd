"""A month of real prices, with restarts, against a simple calculation that shares no code.

Each day is replayed as its open, high, low and close. Four of the five had a book close in it.
"""

import csv
import random
import re
from decimal import ROUND_FLOOR, Decimal

import pytest

from tests.fakes.nepse import Company
from tests.shared import shared

SYMBOLS = ("CHCL", "PCBL", "CBBL", "SKBBL", "NABIL")
EVE, LAST = "2025-12-14", "2026-01-14"
TICKS = {"11:05": "open", "12:00": "high", "13:00": "low", "14:55": "close"}
HOLIDAYS = ("2025-12-25", "2025-12-30", "2026-01-11")
CENT = Decimal("0.01")


def history():
    """By day and symbol, with the previous close as the exchange restated it."""
    days = {}
    for symbol in SYMBOLS:
        before = None
        with shared(f"market/prices/{symbol}.csv").open() as file:
            for row in csv.DictReader(file):
                if EVE <= (day := row["published_date"]) <= LAST:
                    bar = {name: Decimal(row[name]) for name in TICKS.values()}
                    implied = round(bar["close"] / (1 + Decimal(row["per_change"]) / 100), 2)
                    factor = implied / before if before and implied < before * 99 / 100 else None
                    previous = implied if factor or not before else before
                    days.setdefault(day, {})[symbol] = bar | {
                        "previous": previous,
                        "factor": factor,
                    }
                    before = bar["close"]
    return dict(sorted(days.items()))


def levels(close):
    above = [("above", round(close * (100 + n) / 100)) for n in (1, 2, 4, 30)]
    below = [("below", round(close * (100 - n) / 100)) for n in (1, 3, 5, 9)]
    return [*above, *below, ("move", 2), ("move", 3), ("move", 6)]


def bid(bar):
    return (bar["close"] * 995 / 1000).quantize(Decimal("0.1"), ROUND_FLOOR)


def predicted(days):
    events, (eve, *month) = [], days
    for symbol in SYMBOLS:
        for kind, value in levels(days[eve][symbol]["close"]):
            events += first_crossing(symbol, kind, value, {day: days[day][symbol] for day in month})
    for before, day in zip(days, month, strict=False):
        limit, bar = bid(days[before]["NABIL"]), days[day]["NABIL"]
        fills = [(f"{day} {at}", bar[name]) for at, name in TICKS.items() if bar[name] <= limit]
        events.append(
            (fills[0][0], "filled", fills[0][1]) if fills else (f"{day} 15:20", "expired")
        )
        events.append((f"{day} 15:20", "digest"))
    return events


def first_crossing(symbol, kind, value, bars):
    for day, bar in bars.items():
        if kind != "move" and bar["factor"]:
            value = (value * bar["factor"]).quantize(CENT)
        for at, name in TICKS.items():
            price = bar[name]
            move = abs(round(100 * (price / bar["previous"] - 1), 2))
            if {"above": price >= value, "below": price <= value, "move": move >= value}[kind]:
                return [(f"{day} {at}", symbol, kind, price)]
    return []


def understood(moment, text):
    if alert := re.match(r"🔔 (\w+): .*(above|below|move).*\n([\d,.]+)", text):
        return [(moment, alert[1], alert[2], Decimal(alert[3].replace(",", "")))]
    if fill := re.search(r"Filled at ([\d.]+)", text):
        return [(moment, "filled", Decimal(fill[1]))]
    if "follows the book close" in text:
        return []
    kinds = {"Your practice order has expired": "expired", "Today on NEPSE": "digest"}
    return [(moment, kinds[text.partition("\n")[0]])]


def traded(bars, name):
    return {
        symbol: {"price": float(bar[name]), "previous": float(bar["previous"])}
        for symbol, bar in bars.items()
    }


@pytest.mark.slow
async def test_a_month_yields_exactly_the_predicted_alerts_fills_and_digests(
    watch, program, nepse, model
):
    days, heard, restarts = history(), [], random.Random(7)
    nepse.companies = {s: Company(n, s, f"{s} Limited", 1) for n, s in enumerate(SYMBOLS, 1)}
    nepse.holidays = dict.fromkeys(HOLIDAYS, "A holiday")
    eve, *month = days
    await watch.at(f"{eve} 15:20", **traded(days[eve], "close"))
    await watch.say("/digest on")
    for symbol, bar in days[eve].items():
        for kind, value in levels(bar["close"]):
            assert "Alert set" in await watch.say(f"/alert {symbol} {kind} {value}")

    for before, day in zip(days, month, strict=False):
        assert f"Open for {day}" in await watch.say(
            f"/paper buy 10 NABIL {bid(days[before]['NABIL'])}"
        )
        for at, name in (TICKS | {"15:20": "close"}).items():
            if restarts.random() < 0.2:
                await watch.stop()
            for text in await watch.hears(f"{day} {at}", **traded(days[day], name)):
                heard += understood(f"{day} {at}", text)

    expected = predicted(days)
    assert sorted(heard) == sorted(expected)
    assert sum(bool(bar["factor"]) for bars in days.values() for bar in bars.values()) == 4
    assert {event[2] for event in expected if len(event) == 4} == {"above", "below", "move"}
    assert {event[1] for event in expected if len(event) < 4} == {"filled", "expired", "digest"}
    assert model.requests == []
