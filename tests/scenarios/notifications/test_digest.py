"""The digest, and the settings that say when the bot may speak."""

from datetime import UTC, datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes.server import until
from tests.harness import ASHA
from users.preferences import Preferences

MONDAY = {"previous": 612.3, "price": 621}


async def test_it_comes_once_after_the_close_on_trading_days_to_those_who_asked(watch):
    for line in ("/digest on", "/watch NTC", "/bought 10 NABIL 500 2026-01-05"):
        await watch.say(line)
    await watch.say("/watch NTC", user="other")

    assert await watch.hears("2026-08-22 15:30") == []
    assert await watch.hears("2026-08-24 14:59", NABIL=MONDAY) == []
    [digest] = await watch.hears("2026-08-24 15:20", NABIL=MONDAY)
    await watch.stop()

    assert "NEPSE index 2,750.55" in digest
    assert "Your watchlist\nNTC 880.00 (+1.15%)" in digest
    assert "Your portfolio: Rs 6,210.00, today +87.00" in digest
    assert "Next trading day: 2026-08-25" in digest
    assert await watch.hears("2026-08-24 15:30") == []
    assert await watch.hears("2026-08-28 15:30") == []


async def test_it_waits_for_the_days_final_figures(watch, nepse):
    await watch.say("/digest on")
    await watch.at("2026-08-24 14:59", NABIL=MONDAY)
    nepse.faults["today-price"] = "server_error"

    assert await watch.hears("2026-08-24 15:20", NABIL=622) == []
    nepse.faults.clear()
    [digest] = await watch.at("2026-08-24 16:00")

    assert "The digest is off" in await watch.tap(digest, "Stop")
    assert await watch.hears("2026-08-25 15:20", NABIL=622) == []


async def test_a_group_gets_only_the_public_part(bot, chat, clock, nepse):
    for line in ("bought 7771 NTC 880", "watch QUIET"):
        await bot.command(line)
    await bot.command("digest on", group=True)
    clock.set("2026-08-24 15:20")
    nepse.as_of = "2026-08-24T15:00:00"
    await bot.assistant.services.exchange.refresh()

    await bot.restart()
    [digest] = await until(lambda: [s for s in chat.shown if "Today on NEPSE" in s.text])

    assert digest.chat == chat.group
    assert "Top gainers" in digest.text
    assert not any(private in digest.text for private in ("portfolio", "QUIET", "Payment"))


async def test_quiet_hours_hold_a_notice_until_they_end_in_the_users_own_zone(watch):
    for line in ("/timezone doha", "/quiet 10pm-9:30am", "/alert NABIL above 620"):
        await watch.say(line)

    assert await watch.hears("2026-08-24 11:05", NABIL=MONDAY) == []  # 08:20 in Doha
    assert await watch.hears("2026-08-24 12:14") == []
    [alert] = await watch.hears("2026-08-24 12:15")

    assert "at 11:05" in alert


async def test_one_command_stops_everything_and_what_was_being_held(watch):
    for line in ("/quiet 11-12", "/alert NABIL above 620", "/digest on", "/paper buy 10 NTC 800"):
        await watch.say(line)
    await watch.at("2026-08-24 11:05", NABIL=MONDAY)

    await watch.say("/mute")
    await watch.say("/bought 10 NABIL 621")

    assert await watch.hears("2026-08-24 15:20", NABIL=MONDAY) == []
    assert await watch.hears("2026-08-26 09:01") == []
    await watch.say("/unmute")
    assert len(await watch.hears("2026-08-27 15:20", NABIL=MONDAY)) == 1


async def test_someone_who_was_blocked_hears_nothing_more(watch, program):
    user = f"telegram:{ASHA}"
    await watch.say("/alert NABIL above 620", user)
    await program.change("INSERT INTO users (id, role) VALUES (?, 'blocked')", user)

    await watch.at("2026-08-24 11:05", NABIL=MONDAY)

    assert program.count("outbox") == 0


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("/timezone new york", "America/New_York"),
        ("/timezone GMT+5", "no time zone “GMT+5”"),
        ("/timezone ../../etc/passwd", "no time zone"),
        ("/quiet २२-७", "22:00–07:00"),
        ("/quiet 7-7", "to what other hour"),
        ("/quiet 25-7", "did not understand “25-7”"),
        ("/eligible public, local", "the public, local residents"),
    ],
)
async def test_settings_are_read_as_people_type_them(watch, line, answer):
    assert answer in await watch.say(line)


@given(
    st.datetimes(datetime(2026, 3, 1), datetime(2026, 11, 30), timezones=st.just(UTC)),  # noqa: DTZ001
    st.lists(st.integers(0, 23).map(time), min_size=2, max_size=2, unique=True),
    st.sampled_from(["Asia/Kathmandu", "America/New_York", "Australia/Sydney"]),
)
def test_a_notice_is_never_early_and_waits_less_than_a_day(now, hours, zone):
    chosen = Preferences(zone=zone, quiet_hours=hours)

    sent = chosen.first_chance(now)

    assert now <= sent <= now + timedelta(hours=24)
    assert chosen.first_chance(sent) == sent
