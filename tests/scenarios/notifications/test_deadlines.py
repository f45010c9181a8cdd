"""It is Friday 21 August 2026, and Friday the 28th is a holiday."""

import json
from fractions import Fraction

import pytest

from portfolio.deadlines import rights_ratio
from tests.fakes.open_data import dividend, offering
from tests.shared import shared


@pytest.fixture(autouse=True)
def _quiet_start(clock):
    clock.set("2026-08-21 19:30")


async def announce(watch):
    await watch.start()
    await watch.assistant.services.exchange.fetch_announcements("dividends", "offerings")


async def days_with(watch, words, first, last):
    """Of August, on which a reminder has these words."""
    rounds = [(day, hour) for day in range(first, last + 1) for hour in ("09", "19")]
    return [
        day
        for day, hour in rounds
        for text in await watch.hears(f"2026-08-{day} {hour}:01")
        if words in text
    ]


async def test_the_steps_after_a_sale_repeat_until_they_are_marked_done(watch):
    await watch.say("/bought 100 NABIL 500 2026-01-05")
    await watch.at("2026-08-21 19:30")
    await watch.say("/sold 10 NABIL 612")

    [at_once] = await watch.hears("2026-08-21 19:31")
    assert await watch.hears("2026-08-21 23:00") == []
    await watch.stop()
    assert await watch.hears("2026-08-22 09:01") == [at_once]
    [third] = await watch.at("2026-08-24 14:01")
    await watch.tap(third, "EDIS done")

    assert "(EDIS) NABIL in MeroShare by 2026-08-24" in at_once
    assert "20% close-out" in at_once
    assert await watch.hears("2026-08-24 19:01") == []
    [payment] = await watch.hears("2026-08-25 09:01")
    assert "settles on 2026-08-25" in payment


async def test_a_second_sale_is_not_hidden_by_the_first_ones_done(watch):
    for line in ("/bought 100 NABIL 500 2026-01-05", "/sold 10 NABIL 612", "/done"):
        await watch.say(line)
    assert await watch.hears("2026-08-21 19:31") == []

    await watch.say("/sold 20 NABIL 613")

    assert "EDIS" in (await watch.hears("2026-08-21 19:32"))[0]


async def test_a_buyer_is_told_when_to_pay(watch):
    await watch.say("/bought 10 NABIL 612")

    assert await days_with(watch, "Payment to your broker for NABIL", 22, 27) == [25]


async def test_only_holders_hear_of_a_book_close_a_week_ahead_and_on_the_last_day(watch, open_data):
    declared = [
        dividend("NABIL", "2026-08-31", bonus="10", cash="5"),
        dividend("NTC", "2026-08-31"),
    ]
    open_data.publish("dividend/history.json", declared)
    await announce(watch)
    await watch.say("/bought 105 NABIL 500 2026-01-05")

    [first] = await watch.hears("2026-08-22 09:01")

    assert "NABIL: hold it through 2026-08-27" in first
    assert "Your 105 units would get 10 bonus units and Rs 525.00 in cash" in first
    assert "NTC" not in first
    assert await days_with(watch, "NABIL", 23, 31) == [27]


async def test_a_rights_issue_names_the_units_and_the_cash(watch, open_data):
    terms = "right shares in the ratio of 10:3 to its shareholders"
    rights = offering("Api Power Company Limited", "8th - 14th Bhadra, 2083", terms)
    open_data.publish("ipo/upcoming.json", [rights])
    await announce(watch)
    await watch.say("/bought 205 API 300 2026-01-05")

    assert "about 61 more, for Rs 6,100.00" in await watch.say("/deadlines")
    assert await days_with(watch, "API rights issue", 22, 31) == [24, 27, 30]


async def test_an_ipo_is_brought_up_only_to_those_who_may_apply(watch, open_data):
    dates = "8th - 11th Bhadra, 2083"
    issues = [
        offering("Open Hydro", dates, "IPO shares to the general public"),
        offering("Abroad Hydro", dates, "IPO shares to Nepalese citizens working abroad"),
        offering("Local Hydro", dates, "IPO shares to project affected locals"),
        offering("Hill Fund", dates, "units of Mutual Fund to the general public"),
    ]
    open_data.publish("ipo/upcoming.json", issues)
    await announce(watch)
    await watch.say("/eligible abroad")

    [opening] = await watch.hears("2026-08-24 09:01")

    assert [f"{who} Hydro" in opening for who in ("Abroad", "Open", "Local")] == [True, True, False]
    assert "Hill Fund mutual fund offer closes" in opening
    assert await days_with(watch, "Abroad Hydro IPO closes on 2026-08-27", 25, 29) == [27]


async def test_a_lot_about_to_turn_long_term(watch):
    await watch.say("/bought 10 NABIL 500 2025-08-28")

    assert await days_with(watch, "turn long-term on 2026-08-29", 21, 30) == [22]


async def test_demat_renewal_comes_before_the_end_of_ashadh(watch):
    await watch.say("/bought 10 NABIL 500 2025-01-05")

    assert await watch.hears("2027-06-20 09:01") == []
    [reminder] = await watch.at("2027-07-10 09:01")
    await watch.tap(reminder, "renewed")

    assert "Ashadh 2084" in reminder.post.body.text
    assert await watch.hears("2027-07-15 09:01") == []


async def test_reminders_can_be_turned_off_and_the_list_still_has_them(watch):
    for line in ("/deadlines off", "/bought 100 NABIL 500 2026-01-05", "/sold 10 NABIL 612"):
        await watch.say(line)

    assert await watch.hears("2026-08-22 09:01") == []
    assert "EDIS" in await watch.say("/deadlines")


async def test_a_step_that_is_overdue_says_so_and_can_be_marked_by_its_symbol(watch):
    for line in ("/bought 100 NABIL 500 2026-01-05", "/sold 10 NABIL 612"):
        await watch.say(line)

    [late] = await watch.hears("2026-08-25 09:01")

    assert "EDIS for NABIL were due by 2026-08-24" in late
    assert "/done alone marks them all" in await watch.say("/done HBL")
    assert "EDIS done: NABIL" in await watch.say("/done nabil")
    assert await watch.hears("2026-08-25 14:01") == []


async def test_the_list_says_what_it_could_not_look_up(watch, open_data):
    declared = [dividend("NABIL", "2026-08-31", bonus="0", cash="5")]
    open_data.publish("dividend/history.json", declared)
    await watch.say("/bought 105 NABIL 500 2026-01-05")
    await watch.assistant.services.exchange.fetch_announcements("dividends")

    listed = await watch.say("/deadlines")

    assert "would get Rs 525.00 in cash, before tax" in listed
    assert "IPOs and rights issues may be missing" in listed


@pytest.mark.parametrize(
    ("notice", "ratio"),
    [
        ("right shares in the ratio of 3:1.", Fraction(1, 3)),
        ("its 1: 0.75 ratio issue", Fraction(3, 4)),
        ("10:15 units of right shares", Fraction(3, 2)),
        ("35% right shares", Fraction(35, 100)),
        ("From 10:00 AM right shares go on sale in a 2:1 ratio", Fraction(1, 2)),
        ("The corporation takes forms until 5:30", Fraction(1, 5)),
    ],
)
def test_a_rights_ratio_is_the_notices_or_else_follows_from_the_size(notice, ratio):
    assert rights_ratio(notice, 200, 1000) == ratio


def test_no_real_ipo_notice_is_taken_to_state_a_ratio():
    notices = json.loads(shared("market/ipos.json").read_text(encoding="utf-8"))

    assert {rights_ratio(notice["full_text"], None, None) for notice in notices} == {None}
