"""A parent follows one IPO for five accounts. It is Friday 21 August 2026."""

from dataclasses import replace

import pytest

from portfolio import ipo_applications
from tests.fakes.anthropic import calls, says
from tests.fakes.open_data import offering
from tests.fakes.server import until
from tests.harness import ASHA, on

FAMILY = ["aama", "buwa", "dai", "didi", "छोरी"]


@pytest.fixture(autouse=True)
def _an_open_ipo(open_data):
    terms = "IPO shares to the general public, with a minimum of 10 units"
    notice = offering("Snow Rivers Limited", "4th - 8th Bhadra, 2083", terms)
    open_data.publish("ipo/upcoming.json", [notice])


async def approve(bot, line, *labels):
    [card] = await bot.command(line)
    for label in labels:
        [card] = await bot.tap(card, label)
    await bot.tap(card, "Approve")
    return card


async def reminded(bot, clock, moment, words):
    clock.set(moment)
    await bot.restart()
    await until(lambda: any(words in shown.text for shown in bot.chat.shown))
    await until(bot.is_quiet)
    return next(shown for shown in bot.chat.shown if words in shown.text)


async def test_a_parent_gets_from_nothing_to_a_right_portfolio(bot, program, chat, clock, nepse):
    await approve(bot, f"applied snow account {', '.join(FAMILY)}", "Yes, add")
    [issues] = await bot.command("ipo snow")
    assert "Least units: 10" in issues.text
    [checklist] = await bot.tap(issues, "Checklist: Snow Rivers")
    assert "Blocked: Rs 5,000.00" in checklist.text
    for name in ("buwa", "छोरी"):
        assert await bot.tap(checklist, f"☑ {name}: applied") == []
    assert "Blocked: Rs 3,000.00" in checklist.text

    reminder = await reminded(bot, clock, "2026-08-24 09:01", "Not applied yet")
    assert "Not applied yet: buwa, छोरी" in reminder.text
    assert "aama" not in reminder.text
    await bot.command("applied snow all")

    clock.set("2026-08-31 16:00")
    [results] = await bot.command("checklist")
    assert "iporesult.cdsc.com.np" in results.text
    await bot.tap(results, "☐ छोरी: allotted")
    await bot.command("allotted snow account aama, didi")
    [results] = await bot.command("allotted not snow all")
    assert (results.text.count("allotted 10 at Rs 100.00"), "Blocked" in results.text) == (3, False)
    assert program.count("ledger") == 0

    listing = {"symbol": "SRL", "name": "Snow Rivers Ltd.", "id": 9999, "price": 300}
    nepse.companies["SRL"] = replace(nepse.companies["NABIL"], **listing, previous=300)
    nepse.as_of = "2026-09-14T15:00:00"
    clock.set("2026-09-14 16:00")
    await bot.restart()
    await bot.command("price SRL")
    notice = await reminded(bot, clock, "2026-09-14 19:01", "listed as SRL")
    assert "between Rs 100.00 and Rs 300.00" in notice.text
    await bot.tap(notice, "Yes, it is SRL")
    [again] = await bot.tap(notice, "Yes, it is SRL")

    assert "No allotment" in again.text
    assert {row[0] for row in program.sql("SELECT account FROM ledger")} == {"aama", "didi", "छोरी"}
    [portfolio] = await bot.command("portfolio")
    assert "9,000" in portfolio.text
    assert "3,000" in portfolio.text


@on("telegram")
async def test_the_checklist_stays_out_of_groups(bot, chat):
    await approve(bot, "applied snow account secretname", "Yes, add")

    for line in ("checklist", "applied snow all", "allotted snow"):
        await bot.command(line, group=True)

    assert not any(
        "secretname" in f"{s.text}{s.buttons}" for s in chat.shown if s.chat == chat.group
    )
    assert "secretname" in [s for s in chat.shown if s.chat == chat.direct(ASHA)][-1].text


@on("telegram")
async def test_the_model_notes_an_allotment_that_no_source_has(bot, program, model):
    told = {"company": "=Far Hill Cement", "quantity": 20, "price": 435}
    model.will(calls("track_ipo", action="allotted", **told), says("Approve it."))
    _, card = await bot.say("Far Hill Cement gave me twenty, at a premium")
    assert program.count("ipo_applications") == 0

    await bot.tap(card, "Approve")

    assert "main: allotted 20 at Rs 435.00" in card.text


@pytest.mark.parametrize("text", ["maile ipo bhare", "आईपीओमा कति रकम रोक्का छ", "my ipo result?"])
async def test_everyday_words_open_the_checklist(program, text):
    assert "☐ main" in await program.say(text)


async def test_an_allotment_that_the_ledger_has_is_not_added_again(program):
    await program.say("/received ipo 10 NABIL 100 2026-08-20")
    await program.say("/allotted snow")

    assert "not added again: main" in await program.say("/listed snow as NABIL")
    assert await program.holdings() == {"NABIL": (10, 100)}


async def test_a_merge_keeps_the_application_that_got_further(program):
    for account, action in (("mummy", "allotted"), ("aama", "applied")):
        await program.call(
            "track_ipo", yes=True, action=action, accounts=account, new_accounts="yes"
        )
    [(user,)] = program.sql("SELECT DISTINCT user_id FROM accounts")

    async with program.assistant() as assistant, assistant.services.database.write() as tx:
        await ipo_applications.follow_account(tx, user, "mummy", "aama")

    assert program.sql("SELECT account, stage FROM ipo_applications") == [("aama", "allotted")]
    assert program.sql("SELECT name FROM accounts") == [("aama",)]


async def test_a_shortened_name_is_matched_to_its_listing(program):
    await program.call("track_ipo", yes=True, action="allotted", company="=api power")

    assert "Is api power listed as API?" in await program.say("/listed")
    assert program.count("ledger") == 0


async def test_another_spelling_means_the_same_account(program):
    await program.call("track_ipo", yes=True, action="applied", accounts="aama", new_accounts="yes")

    assert "aama: allotted 10" in await program.say("/allotted snow account आमा")


async def test_nothing_is_noted_before_the_issue_opens(program, clock):
    clock.set("2026-08-19 12:00")

    assert "Not open yet. Opens on 2026-08-20" in await program.say("/checklist")
    for line in ("/applied snow", "/allotted snow"):
        assert "opening day of Snow Rivers Limited is 2026-08-20" in await program.say(line)
    assert program.count("ipo_applications") == 0


async def test_a_result_before_the_issue_has_closed_gets_a_remark(program, clock):
    remark = "The closing day is 2026-08-24 (8 Bhadra 2083), and results usually come after it"

    assert remark not in await program.say("/applied snow")
    assert remark in await program.say("/allotted not snow")
    assert remark in await program.say("/allotted snow")
    clock.set("2026-08-25 12:00")
    assert remark not in await program.say("/allotted snow")


@pytest.mark.parametrize("line", ["/applied 5 snow", "/allotted 5 snow"])
async def test_fewer_units_than_the_least_are_refused(program, line):
    assert "is 10 units" in await program.say(line)
    assert program.count("ipo_applications") == 0


@on("telegram")
@pytest.mark.parametrize("line", ["applied snow", "applied not snow", "allotted not snow"])
async def test_an_allotment_is_removed_only_after_a_card(bot, program, line):
    await bot.command("allotted snow")
    allotments = "SELECT units FROM ipo_applications WHERE stage = 'allotted'"

    [card] = await bot.command(line)
    assert "removes the allotment of 10 units" in card.text
    assert program.sql(allotments) == [(10,)]

    await bot.tap(card, "Approve")
    assert program.sql(allotments) == []


@on("telegram")
async def test_a_box_is_ticked_only_once_the_card_is_approved(bot):
    [asked] = await bot.command("applied snow account aama")
    [card] = await bot.tap(asked, "Yes, add")
    assert "aama → applied, 10 × Rs 100.00 = Rs 1,000.00" in card.text
    assert "☑" not in card.text

    await bot.tap(card, "Approve")

    assert "☑ aama: applied" in card.text.partition("Approved")[2]


async def test_a_new_notice_with_no_dates_is_among_the_coming_issues(program, open_data):
    open_data.publish("ipo/upcoming.json", [offering("Snow Rivers Limited", "", "IPO shares")])

    answer = await program.say("/ipo")

    assert answer.startswith("Open and coming issues")
    assert "Snow Rivers" in answer
