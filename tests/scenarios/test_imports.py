"""Sending an export in a chat."""

import json

import pytest

from tests.fakes.anthropic import says
from tests.harness import ASHA, BIKASH, EVERYWHERE
from tests.portfolio.exports import CLIENT, DEMAT, HISTORY, TRADES, VALUES, WACC, as_csv, as_xlsx


async def upload(bot, content, name="export (1).csv", **more):
    return await bot.after(bot.chat.upload(ASHA, name, content, **more))


@EVERYWHERE
async def test_a_card_previews_the_import_and_the_model_never_sees_it(bot, program, chat, model):
    for content in (as_xlsx(TRADES), as_csv(WACC), as_csv(HISTORY)):
        [card] = await upload(bot, content)
        await bot.tap(card, "Approve")

    [card] = await upload(bot, as_csv([*VALUES, ["3", "NTC", "lots", "1", "1"]]))
    assert "into the account “main”\n\nOPENFUND: 0 → 250.5 · WACC unknown" in card.text
    assert "imported all the same: OPENFUND" in card.text
    assert "Line 5 NTC: “Current Balance” was not understood" in card.text
    assert await program.holdings(chat.user(ASHA)) == {"NABIL": (1100, 465.1364)}
    await bot.tap(card, "Approve")
    model.will(says("Hello."))
    await bot.say("explain")

    assert await program.holdings(chat.user(ASHA)) == {
        "NABIL": (1100, 465.1364),
        "OPENFUND": (250.5, None),
    }
    assert "OPENFUND" not in json.dumps(model.requests)
    stored = b"".join(path.read_bytes() for path in program.home.glob("mitra.db*"))
    assert DEMAT.encode() not in stored
    assert CLIENT.encode() not in stored


async def test_with_several_accounts_the_user_is_asked_which(bot, program, chat):
    await bot.command("bought 1 NTC 880 account aama")
    await bot.command("bought 2 NTC 880 account new:buwa")

    [question] = await upload(bot, as_csv(HISTORY))
    choice = question.buttons["buwa"]
    assert await bot.tap(question, choice, BIKASH) == []
    [card] = await bot.tap(question, choice)
    assert await bot.tap(question, choice) == []
    await bot.tap(card, "Approve")

    assert (await program.holdings(chat.user(ASHA), account="buwa")).keys() == {"NABIL", "NTC"}
    assert (await program.holdings(chat.user(ASHA), account="aama")).keys() == {"NTC"}


async def test_a_file_is_not_read_in_a_group(bot, chat):
    [answer] = await upload(bot, as_csv(VALUES), group=True)

    assert "in a direct chat" in answer.text
    assert not any(method == "getFile" for method, _ in chat.calls)


async def test_a_wrong_file_is_told_what_to_send_and_where_to_find_it(bot):
    [answer] = await upload(bot, b"%PDF-1.7", "statement.pdf")

    assert "MeroShare, My Transaction History" in answer.text


async def test_a_file_larger_than_it_claimed_is_refused(bot, program):
    program.limits["file_bytes"] = 100

    [answer] = await upload(bot, as_csv(HISTORY), size=5)

    assert "The limit is 100 bytes" in answer.text


async def test_an_import_can_be_undone_and_the_file_it_replaced_counts_again(bot, program, chat):
    for rows in (VALUES, [VALUES[0], ["1", "NTC", "5", "1", "1"]]):
        [card] = await upload(bot, as_csv(rows))
        await bot.tap(card, "Approve")
    assert (await program.holdings(chat.user(ASHA))).keys() == {"NTC"}

    [card] = await bot.command("undo")
    await bot.tap(card, "Approve")

    assert (await program.holdings(chat.user(ASHA))).keys() == {"NABIL", "OPENFUND"}


async def test_a_trade_in_a_group_does_not_show_the_name_of_a_private_account(bot, chat):
    await bot.command("bought 1 NTC 880 account secretaccount")

    shown = await bot.command("bought 5 NTC 880", group=True)

    assert ["secretaccount" in message.text for message in shown if message.chat == chat.group] == [
        False
    ]


@pytest.fixture
def send(program, tmp_path):
    async def send(*files, text=""):
        paths = [tmp_path / f"{number}.csv" for number in range(len(files))]
        for path, rows in zip(paths, files, strict=True):
            path.write_bytes(as_csv(rows))
        return await program.send(*paths, text=text)

    return send


async def test_what_was_typed_before_an_import_is_in_it_and_what_comes_after_is_new(program, send):
    await program.say("/bought 1100 NABIL 490")
    await send(HISTORY, WACC, TRADES, VALUES)
    assert (await program.holdings())["NABIL"] == (1100, 465.1364)

    assert "I count these as new" in await program.say("/bought 1100 NABIL 610")
    program.clock.advance(days=3)
    await send(VALUES)

    assert (await program.holdings())["NABIL"][0] == 2200


async def test_an_import_does_not_let_more_be_sold_than_was_held(program, send):
    sold = ["3", "NTC", "2025-06-17", "-", "70", "0", "ON-DR"]
    await send([*HISTORY, sold, ["4", "NTC", "2025-04-22", "70", "-", "70", "ON-CR"]], VALUES)

    for line, free in (
        ("5 NTC 880", "0"),
        ("5 NTC 880 2026-03-01", "0"),
        ("5 NTC 880 2024-03-03", "0"),
        ("80 NTC 880 2025-05-05", "70"),
        ("1101 NABIL 600 2026-03-01", "1,100"),
        ("5 HDL 1200 2026-03-01", "0"),
    ):
        assert f"has {free} free to sell" in await program.say(f"/sold {line}")
    assert "Recorded" in await program.say("/sold 70 NTC 880 2025-06-18")  # the history's own


async def test_a_past_sale_of_units_that_the_file_still_has_needs_its_repurchase(program, send):
    await send(HISTORY, WACC, VALUES)

    assert "still has the NABIL units" in await program.say("/sold 1100 NABIL 600 2026-03-01")
    assert (await program.holdings())["NABIL"] == (1100, 465.1364)

    await program.say("/bought 1100 NABIL 500 2026-05-05")
    assert "Recorded" in await program.say("/sold 1100 NABIL 600 2026-03-01")
    # 5,50,000 with a commission of 1,705, a SEBON fee of 82.50 and the DP charge.
    assert (await program.holdings())["NABIL"] == (1100, 501.6477)


async def test_an_imported_fund_that_is_not_listed_can_be_sold(program, send):
    await send(VALUES)

    assert "not on NEPSE's list" in await program.say("/sold 50 openfund 10.2")
    assert "had already left it" in await program.say("/sold 50 OPENFUND 10 2026-03-01")
    assert (await program.holdings())["OPENFUND"][0] == 200.5


async def test_a_garbled_symbol_does_not_empty_its_holding(program, send):
    await send(VALUES, text="aama ko khata ho yo")

    await send([VALUES[0], ["1", "#NAME?", "1100", "1", "1"], VALUES[2]])

    assert (await program.holdings(account="aama"))["NABIL"][0] == 1100
