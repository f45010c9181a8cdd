"""A SIP is brought up once a month, and one tap records its instalment."""

from datetime import date

import pytest

from portfolio.sips import due_after


@pytest.fixture(autouse=True)
def _nav(open_data):
    open_data.publish_navs({"SSIS": (10.4, "2026-08-21")})


async def test_a_reminder_comes_once_and_its_tap_records_once(watch, program):
    await watch.say("/sip SSIS 1000 24")
    assert await watch.at("2026-08-24 08:00") == []

    [notice] = await watch.at("2026-08-24 09:00")

    assert "About 96.15 units" in notice.post.body.text
    assert "bought 96.15 SSIS at Rs 10.40 on 2026-08-24" in await watch.tap(notice, "Paid")
    assert "recorded already" in await watch.tap(notice, "Paid")
    assert await program.holdings() == {"SSIS": (96.15, 10.4)}
    assert await watch.at("2026-09-23 10:00") == []
    assert "2026-09-24" in (await watch.hears("2026-09-24 10:00"))[0]


async def test_an_instalment_that_was_undone_is_offered_again(watch):
    await watch.say("/sip SSIS 1000 24")
    [notice] = await watch.at("2026-08-24 09:00")
    await watch.tap(notice, "Paid")
    assert "Not recorded" not in await watch.say("/sip")

    await watch.say("/undo")

    assert "Not recorded: 2026-08-24" in await watch.say("/sip")


async def test_one_that_was_paid_early_is_not_brought_up(watch):
    await watch.say("/sip SSIS 1000 24")
    await watch.say("/sip paid")

    assert await watch.at("2026-08-24 09:00") == []


async def test_after_an_outage_only_the_latest_comes_and_an_old_nav_is_not_used(watch, program):
    await watch.say("/sip SSIS 1000 24")

    [notice] = await watch.at("2026-11-26 10:00")

    assert "/sip paid SSIS 10.25 2026-11-24 account main" in await watch.tap(notice, "Paid")
    assert program.count("ledger") == 0
    await watch.say("/sip paid SSIS 12.5 2026-11-24 account main")
    assert await program.holdings() == {"SSIS": (80, 12.5)}


@pytest.mark.parametrize(
    ("change", "user"), [("/sip SSIS 5000 24", "me"), ("/sip stop SSIS", "me"), ("/sip", "other")]
)
async def test_a_tap_records_only_what_its_owner_was_shown(watch, program, change, user):
    await watch.say("/sip SSIS 1000 24")
    [notice] = await watch.at("2026-08-24 09:00")
    await watch.say(change)

    assert "changed or ended" in await watch.tap(notice, "Paid", user)
    assert (program.count("ledger"), await watch.at("2026-08-24 10:00")) == (0, [])


async def test_it_follows_a_renamed_account(watch):
    await watch.say("/bought 10 SSIS 10.4 account aama")
    await watch.say("/sip SSIS रु १००० १५ गते")

    await watch.say("/accounts rename aama to mummy")

    card = await watch.say("/sip")
    assert "SSIS [mummy]" in card
    assert "2026-08-31 (15 भदौ 2083)" in card


async def test_the_model_sets_and_stops_one_through_an_approval(program):
    terms = {"symbol": "nibl sahabhagita", "amount": 2000, "day_of_month": 1, "calendar": "sambat"}

    done = await program.call("record_event", yes=True, kind="sip", **terms)

    assert (done["reminder"]["symbol"], done["reminder"]["next_due"]) == ("NIBLSF", "2026-09-17")
    await program.call("record_event", yes=True, kind="sip_stopped", symbol="NIBLSF")
    assert program.count("sips") == 0


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("NABIL 1000 15", "open-ended fund"),
        ("SSIS 1000 32", "from 1 to 31"),
        ("SSIS 1000 0", "from 1 to 31"),
        ("SSIS 1000 2000", "from 1 to 31"),
        ("SSIS 20 15", "from Rs 100"),
        ("SSIS 1000", "/sip NIBLSF 1000 15"),
        ("stop", "no such SIP"),
    ],
)
async def test_what_cannot_be_a_sip_is_refused(program, line, reason):
    assert reason in await program.say(f"/sip {line}")
    assert program.count("sips") == 0


@pytest.mark.parametrize(
    ("after", "day", "calendar", "due"),
    [
        ("2027-01-31", 31, "gregorian", "2027-02-28"),
        ("2027-02-28", 31, "gregorian", "2027-03-31"),
        ("2026-12-15", 15, "gregorian", "2027-01-15"),
        ("2026-08-21", 32, "sambat", "2026-09-16"),
        ("2026-04-13", 1, "sambat", "2026-04-14"),
    ],
)
def test_a_short_month_has_its_instalment_on_its_last_day(after, day, calendar, due):
    assert due_after(date.fromisoformat(after), day, calendar) == date.fromisoformat(due)


async def test_an_alert_on_holdings_does_not_claim_to_cover_a_fund(watch):
    await watch.say("/bought 100 SSIS 10")

    assert "covered now: 0" in await watch.say("/alert holdings fall 5%")
