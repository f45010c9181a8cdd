"""Dividends are worked out from what was held, and recorded with one tap."""

import io
from datetime import date
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from portfolio import ledger
from portfolio.entries import Entry
from tests.fakes.open_data import dividend
from tests.harness import ASHA
from tests.shared import shared


@pytest.fixture
def _declared(open_data):
    open_data.publish("dividend/history.json", [dividend("NABIL", "2026-08-10", "10", "12.5")])


declared = pytest.mark.usefixtures("_declared")


@declared
async def test_one_tap_records_what_is_expected_once(bot, program, chat):
    for account, units in (("main", 120), ("aama", 10)):
        bought = Entry("NABIL", "buy", date(2026, 8, 3), Decimal(units), account=account)
        async with program.assistant() as assistant, assistant.services.database.write() as tx:
            await ledger.add(tx, chat.user(ASHA), [bought], program.clock())
    [card] = await bot.command("dividends mine")
    assert "Expected, not recorded: Rs 1,625.00" in card.text

    await bot.tap(card, "Record these")
    [again] = await bot.tap(card, "Record these")

    report = await program.call("get_tax_report", user=chat.user(ASHA))
    assert "recorded already" in again.text
    assert [account["dividends"] for account in report["accounts"]] == [125, 1500]
    assert report["dividend_details"]["expected_cash"] == 0


@declared
async def test_a_button_records_nothing_once_the_holding_has_changed(bot, program):
    await bot.command("bought 120 NABIL 500 2026-08-03")
    [card] = await bot.command("dividends mine")
    await bot.command("sold 20 NABIL 500 2026-08-06")

    [answer] = await bot.tap(card, "Record these")

    assert ("have changed" in answer.text, program.count("ledger")) == (True, 2)


@declared
async def test_the_yield_is_on_the_cash_invested_and_recording_can_be_undone(program):
    await program.say("/received ipo 120 NABIL 250 2026-08-03")
    expected = await program.say("/dividends mine")

    await program.say("/dividends record")
    recorded = await program.say("/dividends mine")
    async with program.terminal() as session:
        await session.approve(await session.say("/undo"))

    assert "Yield on cost: 5%" in expected
    assert "Yield on cost: 5%" in recorded
    assert "Recorded: Rs 1,500.00" in recorded
    assert "Paunuparne, natipieko: Rs 1,500.00" in await program.say("mero dividend kati bhayo")


@declared
async def test_a_payout_uses_what_was_declared(program):
    answer = await program.say("/payout 120 NABIL")

    assert all(figure in answer for figure in ("12.5%", "1,365.00", "135.00"))


async def test_an_accountant_can_redo_a_sale_from_the_spreadsheet(program):
    await program.say("/received ipo 30 NABIL 100 2025-01-06")
    await program.say("/received rights 20 NABIL 200 2026-06-01")
    await program.say("/sold 40 NABIL 600 2026-08-20")

    async with program.terminal() as session:
        [reply] = (await session.say("/report")).replies

    book = load_workbook(io.BytesIO(reply.post.file.content))
    sale = dict(zip(*book["Sales"].values, strict=True))
    gain = sale["Units"] * (sale["Price"] - sale["WACC"]) - sale["Fees"]
    assert (sale["WACC"], sale["Days held (oldest)"], sale["Tax rate %"]) == (140, 591, 8.125)
    assert sale["Tax"] == pytest.approx(gain * sale["Tax rate %"] / 100, abs=0.01)
    assert [row[-2:] for row in book["Lots sold"].values][1:] == [(591, 7.5), (80, 10)]


@pytest.mark.usefixtures("real_market")
async def test_the_sample_files_report_lists_what_nabil_paid(program):
    await program.send(*(p for p in shared("investor-files").iterdir() if p.suffix != ".json"))

    report = await program.say("/report 2082")

    assert "Dividends 0.00" in report
    assert "NABIL: Rs 1,500.00\n· 120 held at book close" in report


@pytest.mark.parametrize("asked", ["/dividends mine NABIL", "/dividends mine nabil account main"])
async def test_a_symbol_keeps_to_that_holding(program, open_data, asked):
    declared = [dividend(symbol, "2026-08-10", "0", "10") for symbol in ("NABIL", "NTC")]
    open_data.publish("dividend/history.json", declared)
    await program.say("/received ipo 120 NABIL 250 2026-08-03")
    await program.say("/received ipo 50 NTC 100 2026-08-03")

    shown = await program.say(asked)
    await program.say("/dividends record NTC")

    assert "Cash before tax: Rs 1,200.00" in shown
    assert "Yield on cost: 4%" in shown
    assert "NTC" not in shown
    assert await program.say(asked) == shown
    assert "Recorded: Rs 500.00" in await program.say("/dividends mine")


@declared
async def test_a_symbol_that_was_never_held_is_named(program):
    await program.say("/received ipo 50 NTC 100 2026-08-03")

    assert "no record of your holding NABIL" in await program.say("/dividends mine NABIL")


async def test_a_book_close_still_to_come_is_shown_apart(program, open_data):
    rows = [dividend("NABIL", "2026-08-10", "10", "12.5"), dividend("NTC", "2026-09-15", "", "30")]
    open_data.publish("dividend/history.json", rows)
    await program.say("/received ipo 120 NABIL 250 2026-08-03")
    await program.say("/hold 50 NTC wacc 800")

    past, coming = (await program.say("/dividends mine")).split("Coming, and not counted above:")

    assert "Cash before tax: Rs 1,500.00\nAfter tax: Rs 1,425.00" in past
    assert "Tax on bonus shares, often taken from that: Rs 60.00" in past
    assert "NTC: Rs 1,500.00\n· if you hold 50 at book close, 2026-09-15" in coming
    assert "Rs 1,425.00 after its tax" in coming
    assert "NTC" not in await program.say("/dividends record")
    assert "Coming" not in await program.say("/dividends mine 2081")


@declared
@pytest.mark.parametrize(
    ("amount", "choice", "recorded"), [(1425, 0, "1,500"), (1365, 0, "1,500"), (1425, 1, "1,425")]
)
async def test_an_amount_that_fits_after_tax_is_asked_about(bot, program, amount, choice, recorded):
    await bot.command("hold 120 NABIL wacc 500")

    [question] = await bot.command(f"received dividend {amount} NABIL")
    assert ("reached your bank?" in question.text, program.count("ledger")) == (True, 1)
    *_, card = await bot.tap(question, list(question.buttons)[choice])
    [(stored,)] = program.sql("SELECT arguments FROM approvals")
    assert "after_tax" not in stored  # as on a card that the first release left pending
    await bot.tap(card, "Approve")

    [year] = await bot.command("dividends mine")
    assert f"Recorded: Rs {recorded}.00" in year.text


@declared
@pytest.mark.parametrize(
    ("typed", "recorded", "is_explained"),
    [
        ("1500 NABIL", "1,500", True),
        ("1425 NABIL before tax", "1,425", False),
        ("1365 NABIL after tax", "1,500", False),
        ("950 NABIL करपछि", "1,000", False),
        ("950 NABIL kar pachhi", "1,000", False),
    ],
)
async def test_a_dividend_can_be_typed_before_or_after_tax(program, typed, recorded, is_explained):
    await program.say("/hold 120 NABIL wacc 500")

    reply = await program.say(f"/received dividend {typed}")

    assert (f"{recorded}.00" in reply, "reached your bank" in reply) == (True, is_explained)
    assert program.count("ledger") == 2


@declared
async def test_a_script_is_not_asked_whether_an_amount_is_after_tax(program):
    await program.say("/hold 120 NABIL wacc 500")

    done = await program.call(
        "record_event", kind="dividend", symbol="NABIL", amount=1425, yes=True
    )

    assert "Rs 1,425.00 before tax" in done["recorded"]


async def test_the_button_that_records_a_dividend_says_so(program):
    del program.options["anthropic_api_key"]

    async with program.terminal() as session:
        turn = await session.say("I got Rs 500 dividend from NABIL zzyx qwerty blorp fnord wibble")

    labels = {button.action: button.label for button in turn.replies[-1].post.buttons}
    assert labels["run:meant received dividend 500 NABIL"] == "I received: dividend 500 NABIL"


@declared
@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("dividend 1500 NABIL", "already recorded a dividend of Rs 1,500"),
        ("dividend 1425 NABIL after tax", "already recorded a dividend of Rs 1,500"),
        ("bonus 12 NABIL", "already have a bonus of 12 units"),
    ],
)
async def test_typing_what_is_recorded_already_is_pointed_out(program, line, warning):
    await program.say("/received ipo 120 NABIL 250 2026-08-03")

    first, second = await program.say(f"/received {line}"), await program.say(f"/received {line}")

    assert warning not in first
    assert warning in second


@pytest.mark.parametrize(
    ("holding", "is_warned"),
    [("/received ipo 50 NTC 100 2025-01-06", False), ("/hold 50 NTC wacc 900", True)],
)
async def test_an_equal_dividend_is_no_repeat_if_another_is_due(
    program, open_data, holding, is_warned
):
    years = [("2025-08-11", "2081/2082"), ("2026-08-10", "2082/2083")]
    open_data.publish("dividend/history.json", [dividend("NTC", d, "0", "10", y) for d, y in years])
    await program.say(holding)
    await program.say("/received dividend 500 NTC 2025-08-11")

    answer = await program.say("/received dividend 500 NTC")

    assert answer.startswith("Recorded")
    assert ("already recorded" in answer) == is_warned


async def test_an_unrecorded_bonus_is_not_taken_for_units_sold(program, open_data):
    earlier = dividend("NABIL", "2025-08-11", "10", "0", "2081/2082")
    open_data.publish(
        "dividend/history.json", [earlier, dividend("NABIL", "2026-08-10", "0", "10")]
    )
    await program.say("/received ipo 100 NABIL 200 2025-01-06")

    shown = await program.say("/dividends mine")

    assert "Cash before tax: Rs 1,100.00" in shown
    assert "Yield on cost: 5.5%" in shown
