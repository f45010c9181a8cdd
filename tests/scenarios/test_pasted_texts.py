"""Keeping a portfolio with nothing but brokers' texts and a few typed lines."""

import json

import pytest

from tests.fakes.anthropic import says
from tests.harness import ASHA, EVERYWHERE
from tests.portfolio.exports import TRADES, VALUES, as_csv

NAME, CODE = "GITA KARKI", "2077123456"
# 60,000 at 0.33% and 8,800 at 0.36%, with 0.015% for SEBON and Rs 25 for each symbol.
PURCHASE = (
    f"BNo.58 Purchased on 2026-08-10 {CODE} (NABIL 100 kitta @ 600,NTC 10 kitta @ 880)"
    " - BAmt.69,090.00 Please pay by tomorrow."
)
SALE = f"{NAME}, sold NABIL,40@610;On 05/03.Please do WACC and EDIS after sales.BNo 11"


async def paste(bot, text):
    *_, card = await bot.say(text)
    await bot.tap(card, "Approve")
    return card.text


async def units(program, chat, **account):
    held = await program.holdings(chat.user(ASHA), **account)
    return {symbol: quantity for symbol, (quantity, _) in held.items()}


@EVERYWHERE
async def test_a_worker_abroad_gets_from_nothing_to_a_right_portfolio(bot, program, chat, model):
    [refusal] = await bot.say(SALE)
    card = await paste(bot, f"{SALE}\n\n{PURCHASE}\n{PURCHASE}")
    [again] = await bot.say(PURCHASE)
    model.will(says("Hello."))
    await bot.say("explain")

    assert "sells 40 more NABIL" in refusal.text
    assert "The bill of Rs 69,090.00 agrees" in card
    assert card.count("(already counted)") == 2
    assert "already has these trades" in again.text
    assert await program.holdings(chat.user(ASHA)) == {"NABIL": (60, 602.32), "NTC": (10, 885.8)}
    stored = b"".join(path.read_bytes() for path in program.home.glob("mitra.db*"))
    for private in (NAME, CODE):
        assert private.encode() not in stored
        assert private not in json.dumps(model.requests)


async def test_a_bill_that_does_not_add_up_is_pointed_out(bot):
    [card] = await bot.say(PURCHASE.replace("69,090", "69,190"))

    assert "I get Rs 69,090.00 with fees: Rs 100.00 apart" in card.text


@EVERYWHERE
async def test_a_text_in_a_group_or_cut_short_is_not_kept(bot, program, model):
    [in_group] = await bot.say(SALE, group=True)
    [cut] = await bot.say(PURCHASE[:62])

    assert "in a direct chat" in in_group.text
    assert "could not read all of it" in cut.text
    assert (model.requests, program.count("ledger")) == ([], 0)
    stored = b"".join(path.read_bytes() for path in program.home.glob("mitra.db*"))
    assert NAME.encode() not in stored
    assert CODE.encode() not in stored


async def test_another_day_or_another_broker_is_another_trade(bot, program, chat):
    await paste(bot, f"{PURCHASE}\naccount aama")
    await paste(bot, PURCHASE.replace("08-10", "08-11"))
    await paste(bot, PURCHASE.replace("BNo.58", "BNo.34"))

    assert await units(program, chat, account="aama") == {"NABIL": 300, "NTC": 30}


async def test_several_lines_are_one_card_and_one_undo(bot, program, chat):
    lines = "bought 10 NABIL 600 2026-08-10\n5 NTC 880\n/sold 4 NABIL 610"
    [unclear] = await bot.command(f"{lines}\n/bought 7 NTC")
    [card] = await bot.command(lines)
    await bot.tap(card, "Approve")

    assert "bought 7 NTC" in unclear.text
    assert await units(program, chat) == {"NABIL": 6, "NTC": 5}
    [undo] = await bot.command("undo")
    await bot.tap(undo, "Approve")
    assert program.count("ledger") == 0


@pytest.mark.parametrize(
    "text",
    [
        "I hold 100 NABIL at WACC 900",
        "ma sanga NABIL 100 kitta cha wacc 900",
        "मसँग NABIL १०० कित्ता छ, WACC ९००",
    ],
)
async def test_a_holding_has_no_fees_and_nothing_to_pay(bot, program, chat, text):
    [card] = await bot.say(text)
    await bot.tap(card, next(iter(card.buttons)))
    [deadlines] = await bot.command("deadlines")

    assert await program.holdings(chat.user(ASHA)) == {"NABIL": (100, 900)}
    assert "NABIL" not in deadlines.text


async def test_a_holding_includes_earlier_records_and_later_ones_go_on_top(bot, program, chat):
    await paste(bot, PURCHASE)
    await bot.command("hold 150 NABIL wacc 800\n20 NTC 700")
    await bot.command("hold 250 NABIL at WACC 900")
    await paste(bot, SALE)

    assert await program.holdings(chat.user(ASHA)) == {"NABIL": (210, 900), "NTC": (20, 700)}


@pytest.mark.parametrize(("export", "stated"), [(VALUES, 100), (TRADES, 5000)])
async def test_a_later_file_does_not_double_a_holding(bot, program, chat, export, stated):
    await bot.command(f"hold {stated} NABIL 900")
    [card] = await bot.after(chat.upload(ASHA, "export.csv", as_csv(export)))
    await bot.tap(card, "Approve")

    assert (await program.holdings(chat.user(ASHA)))["NABIL"] == (max(stated, 1100), 900)


@pytest.mark.parametrize(
    ("answer", "wacc"), [("I already held them", 1000), ("It was today", 1003.7)]
)
async def test_a_price_that_could_not_have_traded_is_asked_about(bot, program, chat, answer, wacc):
    await bot.command("price NABIL")
    [question] = await bot.command("bought 100 NABIL 1000")
    assert program.count("ledger") == 0
    [card] = await bot.tap(question, question.buttons[answer])
    await bot.tap(card, "Approve")

    assert await program.holdings(chat.user(ASHA)) == {"NABIL": (100, wacc)}


async def test_a_later_trade_book_counts_a_text_once_but_not_the_next_days(bot, program, chat):
    fills = [[NAME, "NABIL", f"20260810010000{n}", "", "Buy", n, 600] for n in (69, 31)]
    await paste(bot, f"{PURCHASE}\n{PURCHASE.replace('08-10', '08-11')}")

    [card] = await bot.after(chat.upload(ASHA, "export.csv", as_csv([TRADES[0], *fills])))
    await bot.tap(card, "Approve")

    assert program.count("ledger") == 6
    assert await units(program, chat) == {"NABIL": 200, "NTC": 20}


async def test_an_impossible_price_is_pointed_out_on_the_first_paste(program):
    program.options["market"] = "demo"

    card = await program.say(
        f"BNo.58 Purchased on 2026-08-04 {CODE} (NABIL 200 kitta @ 550) - BAmt.1,10,404.50"
    )

    assert "That day it traded between" in card


def bought(trades, broker=58, day="2026-08-10"):
    return f"BNo.{broker} Purchased on {day} ({trades})"


IN_PARTS, WHOLE = "NABIL 10 kitta @ 600,NABIL 10 kitta @ 600", "NABIL 20 kitta @ 600"


@pytest.mark.parametrize(("first", "second"), [(IN_PARTS, WHOLE), (WHOLE, IN_PARTS)])
async def test_an_order_counts_once_however_its_fills_are_listed(bot, program, chat, first, second):
    await paste(bot, bought(first))

    await paste(bot, bought("NABIL 5 kitta @ 600"))
    [again] = await bot.say(bought(second))

    assert "already has these trades" in again.text
    assert "another trade with the same figures" in again.text
    assert await units(program, chat) == {"NABIL": 25}


async def test_a_typed_trade_stands_for_only_one_of_two_brokers_texts(bot, program, chat):
    await bot.command("bought 20 NABIL 600 2026-08-10")

    await paste(bot, f"{bought(WHOLE, 58)}\n{bought(WHOLE, 34)}")

    assert await units(program, chat) == {"NABIL": 40}


@pytest.mark.parametrize("step", [1, -1])
async def test_a_typed_average_stands_for_one_text_beside_another(bot, program, chat, step):
    texts = [bought("NABIL 10 kitta @ 600,NABIL 10 kitta @ 601"), bought("NABIL 5 kitta @ 610")]
    await bot.command("bought 20 NABIL 600.5 2026-08-10")

    await paste(bot, "\n".join(texts[::step]))

    assert await units(program, chat) == {"NABIL": 25}


@pytest.mark.parametrize(
    ("trades", "day", "is_warned"),
    [(WHOLE, "2026-08-19", True), (IN_PARTS, "2026-08-19", True), (WHOLE, "2026-08-10", False)],
)
async def test_a_text_that_may_be_a_trade_typed_late_is_pointed_out(bot, trades, day, is_warned):
    await bot.command("bought 20 NABIL 600")

    [card] = await bot.say(bought(trades, day=day))

    assert ("20 units at this price, dated 2026-08-21" in card.text) == is_warned


@pytest.mark.parametrize(("day", "is_warned"), [("2026-08-10", True), ("2026-08-11", False)])
async def test_typing_a_trade_that_was_pasted_is_pointed_out(bot, day, is_warned):
    await paste(bot, bought(WHOLE))

    [done] = await bot.command(f"bought 20 NABIL 600 {day}")

    assert ("20 units at this price, dated 2026-08-10" in done.text) == is_warned
