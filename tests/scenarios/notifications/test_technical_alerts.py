"""NABIL closed at 612.30 on Friday 21 August, and the market next opens on Monday the 24th."""

from datetime import date
from decimal import Decimal

import pytest

from market.prices import daily_bars
from market.values import Bar

MONDAY = {"previous": 612.3}
BONUS = {"previous": 510.25, "price": 512}
"""The day after a book close for a 20% bonus."""


@pytest.fixture
async def history(watch):
    """NABIL went up and down by Rs 4, on 40,000 units a day, so its RSI is about 52."""
    await watch.at("2026-08-21 16:05")
    services = watch.assistant.services
    days = services.exchange.last_known.calendar.trading_days(date(2026, 5, 1), date(2026, 8, 21))
    closes = [Decimal("612.3") - 4 * (back % 2) for back in range(len(days) + 1)]
    bars = [Bar(day, *closes[n : n + 2], volume=40_000) for n, day in enumerate(days[::-1])]
    async with services.database.write() as tx:
        await daily_bars.save(tx, [("NABIL", bar) for bar in bars])


@pytest.mark.parametrize(
    ("line", "quiet", "loud", "title"),
    [
        ("NABIL down 3%", 640, 593, "a day's fall of 3%"),
        ("NABIL -3%", 640, 593, "a day's fall of 3%"),
        ("NABIL rise 3", 580, 631, "a day's rise of 3%"),
        ("NABIL ±3%", 615, 631, "a day's move of 3%"),
        ("NABIL fall below 600", 601, 600, "at or below 600"),
        ("NABIL rsi below 30", 600, 560, "RSI at or below 30"),
        ("NABIL overbought", 630, 660, "RSI at or above 70"),
    ],
)
async def test_it_fires_only_on_its_own_side(watch, history, line, quiet, loud, title):
    await watch.say(f"/alert {line}")

    assert await watch.hears("2026-08-24 11:05", NABIL=MONDAY | {"price": quiet}) == []
    [alert] = await watch.hears("2026-08-24 11:10", NABIL=loud)

    assert alert.startswith(f"🔔 NABIL: {title}\n")


async def test_unusual_volume_is_measured_against_the_twenty_days_before(watch, history):
    for multiple in ("3x", "3.1 times"):
        await watch.say(f"/alert NABIL volume {multiple}")

    [alert] = await watch.hears("2026-08-24 11:05", NABIL=MONDAY | {"price": 613})

    assert alert.startswith("🔔 NABIL: 3 times its usual volume")
    assert "1,23,456 units, 3.09 times the 20-day average" in alert


async def test_a_trailing_stop_follows_the_peak_across_a_restart(watch):
    assert "Peak 612.30, stop 581.69" in await watch.say("/alert NABIL trailing stop 5%")

    assert await watch.hears("2026-08-24 11:05", NABIL=MONDAY | {"price": 660}) == []
    await watch.stop()
    assert await watch.hears("2026-08-24 11:10", NABIL=645) == []
    assert "5% below its peak (627.00)" in await watch.say("/watchlist")
    [alert] = await watch.hears("2026-08-24 11:15", NABIL=627)

    assert "Peak 660.00, stop 627.00" in alert


async def test_a_book_close_sets_off_none_of_them(watch, history):
    await watch.say("/bought 10 NABIL 500")
    for line in ("NABIL trailing 5%", "NABIL fall 5%", "NABIL oversold", "holdings fall 5%"):
        await watch.say(f"/alert {line}")

    heard = await watch.hears("2026-08-24 11:05", NABIL=BONUS)

    [moved] = [notice for notice in heard if "alert" in notice or "🔔" in notice]
    assert "moved your alert from 581.69 to 486.40" in moved
    assert "🔔" not in moved


async def rung(watch, moment, **prices):
    return [text.splitlines()[0] for text in await watch.hears(moment, **prices) if "🔔" in text]


async def test_an_alert_on_holdings_follows_the_ledger_and_stays_on(watch, program):
    await watch.say("/bought 10 NABIL 500 2026-08-03")
    assert "covered now: 1" in await watch.say("/alert any of my holdings down 5%")
    await watch.at("2026-08-21 16:05")
    await watch.say("/bought 10 NTC 800 2026-08-03")
    await watch.say("/bought 10 HBL 200 2026-08-03", "other")
    falls = {"NABIL": MONDAY | {"price": 575}, "NTC": {"previous": 2000, "price": 1880}}
    falls["HBL"] = {"previous": 2000, "price": 1880}

    assert await rung(watch, "2026-08-24 11:05", **falls) == [
        "🔔 NABIL: a day's fall of 5%",
        "🔔 NTC: a day's fall of 5%",
    ]
    assert await rung(watch, "2026-08-24 11:10", NABIL=570) == []
    await watch.say("/sold 10 NTC 1880")
    again = {"NABIL": {"previous": 570, "price": 535}, "NTC": {"previous": 1880, "price": 1700}}
    assert await rung(watch, "2026-08-25 11:05", **again) == ["🔔 NABIL: a day's fall of 5%"]
    await watch.say("/unwatch holdings")
    assert program.count("alerts") == 0


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("holdings above 500", "other than a price"),
        ("holdings", "other than a price"),
        ("NABIL trailing 100%", "between 0 and 100"),
        ("NABIL trailing", "needs a number"),
        ("NABIL rsi above 120", "between 0 and 100"),
        ("NABIL volume 50000", "multiple of its average"),
        ("NABIL fall 40%", "at most 15%"),
        ("nepse rsi 70", "For an index"),
    ],
)
async def test_an_alert_that_makes_no_sense_is_refused(watch, program, line, answer):
    assert answer in await watch.say(f"/alert {line}")
    assert program.count("alerts") == 0
