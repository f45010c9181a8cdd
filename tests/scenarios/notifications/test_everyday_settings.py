"""Emptying the watchlist, a timed mute, the digest's preview, and what a payment comes to."""

import pytest

from tests.fakes.telegram import GROUP
from tests.harness import on

A_SALE = ("/bought 20 NTC 800 2026-01-05", "/sold 10 NTC 900")


async def test_unwatch_all_asks_first_and_empties_only_ones_own_list(watch, program):
    for line in ("/watch NABIL NTC", "/alert NABIL above 700"):
        await watch.say(line)
    await watch.say("/watch NABIL", user="other")
    assert "Empty your watchlist?" in await program.say("/unwatch all")
    assert program.count("alerts") == 4

    assert "NABIL, NTC" in await watch.say("/unwatch ALL")

    assert program.sql("SELECT user_id FROM alerts") == [("local:other",)]
    assert "already empty" in await watch.say("/unwatch sabai")


async def test_a_timed_mute_ends_by_itself(watch):
    for line in A_SALE:
        await watch.say(line)
    assert "Muted until 18:00 on 2026-08-21" in await watch.say("/mute 2h")
    assert await watch.hears("2026-08-21 17:59") == []

    assert "EDIS" in (await watch.hears("2026-08-21 19:01"))[0]
    assert "Muted" not in await watch.say("/settings")


async def test_a_bare_mute_after_a_timed_one_does_not_end(watch):
    for line in (*A_SALE, "/mute 2h", "/mute"):
        await watch.say(line)

    assert await watch.hears("2026-08-21 19:01") == []


@pytest.mark.parametrize(
    ("span", "said"),
    [
        ("3d", "16:00 on 2026-08-24"),
        ("for 1h 30m", "17:30 on 2026-08-21"),
        ("1.5 ghanta", "17:30 on 2026-08-21"),
        ("२ दिन", "को 16:00"),
        ("2", "How long?"),
        ("NABIL", "How long?"),
        ("0h", "from a minute to 365 days"),
        ("999999 weeks", "from a minute to 365 days"),
    ],
)
async def test_how_long_a_mute_lasts(watch, span, said):
    assert said in await watch.say(f"/mute {span}")


async def test_a_preview_shows_ones_own_digest_and_subscribes_nobody(watch, program):
    await watch.say("/bought 10 NABIL 600")

    assert "Your portfolio: Rs 6,123.00" in await watch.say("/digest")
    assert program.count("digests") == 0


@on("telegram")
async def test_a_groups_preview_has_nothing_private_and_a_button_that_subscribes(bot, program):
    await bot.command("bought 10 NABIL 600")

    [preview] = await bot.command("digest preview", group=True)

    assert "Coming up" in preview.text
    assert "portfolio" not in preview.text
    await bot.tap(preview, "Get it every trading day")
    assert program.sql("SELECT chat FROM digests") == [(str(GROUP),)]


async def test_a_payment_has_its_amount_with_one_dp_charge_for_the_day(watch):
    for line in ("/bought 10 NABIL 600", "/bought 10 NABIL 610", *A_SALE):
        await watch.say(line)

    listed = await watch.say("/deadlines")

    assert "about Rs 12,170.38" in listed  # 12,100 + 0.36% + 0.015% + 25
    assert "About Rs 8,941.25" in listed  # 9,000 - 0.36% - 0.015% - 25


@on("telegram")
@pytest.mark.parametrize(
    "line",
    ["watch HDL", "watch NEPSE", "alert NABIL 700.5", "alert NABIL high", "unwatch NTC"],
)
async def test_undo_leaves_the_watchlist_as_it_was(bot, program, line):
    for earlier in ("watch NTC", "alert NABIL above 800"):
        await bot.command(earlier)
    rows = "SELECT symbol, kind, value FROM alerts ORDER BY symbol"
    before = program.sql(rows)

    await bot.tap(*await bot.command(line), "Undo")

    assert program.sql(rows) == before


@on("telegram")
async def test_there_is_no_undo_that_would_take_an_alert_with_it(bot):
    await bot.command("alert NABIL above 800")

    assert not (await bot.command("watch NABIL"))[0].buttons


@on("telegram")
async def test_a_button_ends_a_mute(bot):
    [settings] = await bot.tap(*await bot.command("mute 3d"), "Unmute")

    assert "I tell you of alerts" in settings.text
