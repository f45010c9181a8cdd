"""NABIL closed at 612.30 on Friday 21 August, and the market next opens on Monday the 24th."""

import json

import pytest
from sqlalchemy import Engine, event

from portfolio.alerts import stored
from tests.fakes.anthropic import calls, says
from tests.fakes.server import until
from tests.harness import ASHA

MONDAY = {"previous": 612.3}


@pytest.mark.parametrize(
    ("line", "quiet", "loud", "title"),
    [
        ("NABIL above 620", 619.9, 620, "at or above 620"),
        ("nabil bank 620", 619.9, 621, "at or above 620"),
        ("नबिल ६०० भन्दा मुनि", 600.1, 600, "600 वा मुनि"),
        ("NABIL<600", 600.1, 590, "at or below 600"),
        ("NABIL 3%", 630.5, 593, "a day's move of 3%"),
        ("NABIL circuit", 704, 704.1, "at its daily price limit"),
    ],
)
async def test_an_alert_fires_once_when_its_condition_is_met(watch, line, quiet, loud, title):
    await watch.say(f"/alert {line}")

    assert await watch.hears("2026-08-24 11:05", NABIL=MONDAY | {"price": quiet}) == []
    [alert] = await watch.hears("2026-08-24 11:10", NABIL=loud)
    await watch.stop()

    assert alert.startswith(f"🔔 NABIL: {title}\n{loud:.2f}")
    assert "11:10" in alert
    assert await watch.hears("2026-08-24 11:15", NABIL=quiet) == []
    assert await watch.hears("2026-08-24 11:20", NABIL=loud) == []


@pytest.mark.parametrize(("kind", "price"), [("high", 650), ("low", 560)])
async def test_a_52_week_extreme_is_the_exchanges_own(watch, nepse, kind, price):
    await watch.say(f"/alert NABIL 52 week {kind}")
    year = MONDAY | {"year": (560, 650)}

    assert await watch.hears("2026-08-24 11:05", NABIL=year | {"price": 610}) == []
    [alert] = await watch.hears("2026-08-24 11:10", NABIL=price)

    assert f"a 52-week {kind}" in alert


async def test_an_index_level(watch, nepse):
    await watch.say("/alert nepse above 2800")
    nepse.index_value = 2801

    [alert] = await watch.hears("2026-08-24 11:05", NABIL=610)

    assert alert.startswith("🔔 NEPSE index: at or above 2,800\n2,801.00")


async def test_a_new_disclosure_is_passed_on_once_and_an_old_one_never(watch, nepse):
    await watch.say("/alert NABIL news")
    nepse.news = [
        {"id": n, "newsHeadline": headline, "newsBody": "<p>See evil.com</p>", "addedDate": day}
        for n, headline, day in (
            (1, "Old [NABIL]", "2026-08-20T09:00"),
            (2, "AGM [NABIL]", "2026-08-21T15:30"),
            (3, "AGM [NTC]", "2026-08-21T15:30"),
        )
    ]
    await watch.assistant.services.exchange.fetch_announcements("disclosures")

    [alert] = await watch.hears("2026-08-21 16:30")
    await watch.stop()

    assert "AGM [NABIL]\nSee evil[.]com" in alert
    assert await watch.hears("2026-08-21 17:00") == []


async def test_a_stale_price_fires_nothing(watch, clock, nepse):
    await watch.say("/alert NABIL above 620")
    nepse.state, nepse.as_of = "OPEN", "2026-08-24T11:05:00"
    nepse.trade("NABIL", price=630, previous=612.3)

    assert await watch.hears("2026-08-24 11:30") == []
    assert len(await watch.hears("2026-08-24 11:31", NABIL=630)) == 1


async def test_a_book_close_lowers_the_alert_instead_of_firing_it(watch):
    for line in ("below 600", "move 5%", "limit", "low"):
        await watch.say(f"/alert NABIL {line}")
    restated = {"previous": 510.25, "price": 512, "year": (510.25, 700)}  # a 20% bonus

    [moved] = await watch.hears("2026-08-24 11:05", NABIL=restated)
    assert await watch.hears("2026-08-24 11:10", NABIL=510.3) == []
    assert "moved your alert from 600.00 to 500.00" in moved
    assert "🔔" not in moved


async def test_a_book_close_lowers_a_level_that_is_far_off_at_once_and_only_once(watch):
    await watch.say("/alert NABIL above 660")
    await watch.at("2026-08-21 16:05")

    [moved] = await watch.hears("2026-08-24 11:05", NABIL={"previous": 510.25, "price": 512})
    await watch.stop()

    assert "moved your alert from 660.00 to 550.00" in moved
    assert await watch.hears("2026-08-24 11:10", NABIL=549.9) == []
    [alert] = await watch.hears("2026-08-24 11:15", NABIL=550)
    assert alert.startswith("🔔 NABIL: at or above 550\n")


async def test_a_book_close_is_not_the_retreat_that_an_alert_waits_for(watch):
    assert "only after it has fallen" in await watch.say("/alert NABIL above 600")

    [moved] = await watch.hears("2026-08-24 11:05", NABIL={"previous": 510.25, "price": 512})

    assert "from 600.00 to 500.00" in moved
    assert await watch.hears("2026-08-24 11:10", NABIL=515) == []
    assert "⏳ at or above 500" in await watch.say("/watchlist")


async def test_one_users_fault_delays_only_their_own_notices(watch, program, nepse):
    for user in ("broken", "me"):
        for line in ("/alert NABIL above 620", "/alert NABIL news", "/paper buy 10 NABIL 625"):
            await watch.say(line, user)
    await watch.say("/quiet 1-2", "broken")
    nepse.news = [
        {
            "id": 1,
            "newsHeadline": "AGM [NABIL]",
            "newsBody": "Soon",
            "addedDate": "2026-08-24T09:00",
        }
    ]
    await watch.assistant.services.exchange.fetch_announcements("disclosures")
    await program.change("UPDATE preferences SET chosen = ?", '{"muted": "perhaps"}')

    first = await watch.at("2026-08-24 11:05", NABIL=MONDAY | {"price": 621})
    await program.change("DELETE FROM preferences")
    later = await watch.at("2026-08-24 11:06", NABIL=622)

    assert [notice.user for notice in first] == ["local:me"] * 3
    assert [notice.user for notice in later] == ["local:broken"] * 3


async def test_an_alert_armed_again_waits_for_the_price_to_move_back(watch):
    await watch.say("/alert NABIL above 620")
    [alert] = await watch.at("2026-08-24 11:05", NABIL=MONDAY | {"price": 621})

    assert "only after it has fallen to 613.8" in await watch.tap(alert, "Arm again")
    for minute, price in enumerate((619, 621, 614, 622, 613), start=10):
        assert await watch.hears(f"2026-08-24 11:{minute}", NABIL=price) == []
    [again] = await watch.at("2026-08-24 11:20", NABIL=620)

    assert "Removed" in await watch.tap(again, "Remove")
    assert "It is empty" in await watch.say("/watchlist")


async def test_someone_elses_button_changes_only_the_tappers_own_list(watch):
    await watch.say("/alert NABIL above 620")
    [alert] = await watch.at("2026-08-24 11:05", NABIL=MONDAY | {"price": 621})

    assert "does not have that" in await watch.tap(alert, "Remove", user="other")
    assert "at or above 620, fired" in await watch.say("/watchlist")


async def test_a_crash_after_an_alert_tripped_does_not_lose_it(watch, monkeypatch):
    await watch.say("/alert NABIL above 620")
    with monkeypatch.context() as patch:
        patch.setattr(stored, "settle", None)
        assert await watch.hears("2026-08-24 11:05", NABIL=MONDAY | {"price": 621}) == []
    await watch.stop()

    assert len(await watch.hears("2026-08-24 11:06")) == 1


@pytest.mark.sqlite
async def test_a_price_update_searches_indexes_and_reads_no_quiet_alert(watch, program, nepse):
    nepse.companies = {"NABIL": nepse.companies["NABIL"]}
    await watch.say("/alert NABIL above 700")
    statements = set()

    def note(connection, cursor, statement, parameters, context, many):
        if "alerts" in statement and "disclosure" not in str(parameters):
            statements.add(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        await watch.at("2026-08-24 11:05", NABIL=MONDAY | {"price": 621})
    finally:
        event.remove(Engine, "before_cursor_execute", note)

    plans = [program.sql(f"EXPLAIN QUERY PLAN {s}", *[1] * s.count("?")) for s in statements]
    steps = [step[3] for plan in plans for step in plan if " alerts" in step[3]]
    assert sorted(step.partition(" (")[2] for step in steps) == [
        "symbol=? AND gauge=? AND level<?)",
        "symbol=? AND gauge=? AND peak<?)",
        "symbol=? AND gauge=?)",  # whether there is one, so it stops at the first
        "tripped=? AND rowid>?)",
        "tripped=?)",
    ]


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("/alert NABIL above", "needs a number"),
        ("/alert NABIL limit 5", "takes no number"),
        ("/alert nepse high", "For an index"),
        ("/alert GONE above 5", "no longer listed"),
        ("/alert NABIL above 600 700", "one company and one condition"),
        ("/alert NABIL", "What should I tell you about NABIL?"),
        ("/unwatch NTC", "does not have that"),
        ("/watch HBL", "limit of 1 alerts"),
        ("/watch NABIL HBL HDL NTC NBF2 NEPSE", "at most 5 symbols"),
    ],
)
async def test_what_cannot_be_watched_says_why(watch, program, line, answer):
    program.limits["alerts"] = 1
    await watch.say("/watch NABIL")

    assert answer in await watch.say(line)
    assert program.count("alerts") == 1


async def test_several_symbols_are_watched_at_once_or_not_at_all(watch, program):
    program.limits["alerts"] = 4

    assert "NABIL, HDL, NEPSE index" in await watch.say("/watch nabil, HDL NEPSE NABIL")
    assert "limit of 4 alerts" in await watch.say("/watch HBL NTC")
    await watch.say("/unwatch HDL NEPSE")

    assert program.sql("SELECT symbol FROM alerts") == [("NABIL",)]


async def test_an_alert_asked_for_in_words_arrives_by_itself_and_can_be_asked_about(
    bot, program, chat, model, nepse, clock
):
    alert = calls("change_watchlist", action="add", symbol="Nabil", value=620)
    model.will(alert, says("Please approve."), says("It traded at Rs 621.40."))
    _, card = await bot.say("watch Nabil for me, as we discussed")
    await bot.tap(card, "Approve")
    clock.set("2026-08-24 11:05")
    nepse.state, nepse.as_of = "OPEN", "2026-08-24T11:05:00"
    nepse.trade("NABIL", price=621.4, previous=612.3)

    await bot.assistant.services.exchange.refresh()
    [notice] = await until(lambda: [shown for shown in chat.shown if "🔔" in shown.text])
    assert len(model.requests) == 2
    [answer] = await bot.say("why did you write?")

    assert (notice.chat, list(notice.buttons)) == (chat.direct(ASHA), ["Arm again", "Remove"])
    assert "at or above 620" in json.dumps(model.requests[-1]["messages"][-1])
    assert answer.text.startswith("It traded at Rs 621.40.")
