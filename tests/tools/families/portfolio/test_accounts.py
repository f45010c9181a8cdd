"""A family's accounts, and the views of what they hold."""

import pytest

from messaging.words import Words
from portfolio.account_names import names_in, spelt_alike
from portfolio.valuing.holdings import Holding
from tests.portfolio.exports import TRADES, as_csv
from tools.families.portfolio.viewing.holding_lines import listing


async def buy(program, account, quantity=10, symbol="NABIL", price=500, date="2026-08-19"):
    trade = {"symbol": symbol, "quantity": quantity, "price": price, "date": date}
    recorded = await program.call("record_trade", side="buy", account=account, yes=True, **trade)
    assert recorded["account"] == account


async def units(program, account):
    return {symbol: held[0] for symbol, held in (await program.holdings(account=account)).items()}


@pytest.mark.parametrize(
    ("typed", "same"),
    [
        ("ama", ["aama"]),
        ("आमा", ["aama"]),
        ("बुवा", ["buwa"]),
        ("buba", ["buwa"]),
        ("mama", []),
        ("chhora १", ["chhora 1"]),
        ("chhora 11", []),
    ],
)
def test_spellings_of_one_name_match(typed, same):
    assert spelt_alike(typed, ["aama", "buwa", "chhora 1"]) == same


def test_only_a_list_of_accounts_is_split():
    assert names_in("Buwa ra didi", ["buwa"]) == ["buwa", "didi"]
    assert names_in("ram and sons", ["buwa"]) == ["ram and sons"]
    assert names_in("buwa, didi", ["buwa, didi"]) == ["buwa, didi"]


@pytest.mark.parametrize(("button", "count"), [("aama", 1), ("New account “ama”", 2)])
async def test_a_new_name_is_confirmed_first(bot, program, button, count):
    await bot.command("bought 10 NABIL 610 account aama")
    [question] = await bot.command("bought 5 NTC 880 account ama")
    assert program.count("ledger") == 1

    [reply] = await bot.tap(question, button)
    if "Approve" in reply.buttons:
        await bot.tap(reply, "Approve")

    assert program.count("ledger") == 2
    assert len(program.sql("SELECT DISTINCT account FROM ledger")) == count


async def test_several_accounts_are_read_together_and_never_become_a_new_one(program):
    for account, quantity in (("aama", 1), ("buwa", 2), ("didi", 4)):
        await buy(program, account, quantity)

    for several, total in (("buwa, didi", 6), ("all", 7), ("आमा र बुवा", 3)):
        assert await units(program, several) == {"NABIL": total}
        assert "several accounts" in await program.say(f"/bought 1 NTC 880 account {several}")
    assert program.count("ledger") == 3


async def test_an_account_is_renamed_and_merged(program):
    await buy(program, "ama", 1)
    await buy(program, "mother", 2)
    rename = {"account": "mother", "yes": True}

    assert (await program.call("rename_account", new_name="ama", **rename))["error"]
    assert (await program.call("rename_account", new_name="all", **rename))["error"]
    await program.call("rename_account", new_name="aama", **rename)
    assert "sound the same" in await program.say("show my accounts")
    assert "ama → aama" in await program.say("/accounts merge ama into aama")
    await program.call("rename_account", account="ama", new_name="aama", merge=True, yes=True)

    assert "aama · holdings: 1\n\n" in await program.say("/accounts")
    assert program.sql("SELECT DISTINCT account FROM ledger") == [("aama",)]
    assert await units(program, "aama") == {"NABIL": 3}


async def test_a_merge_counts_a_file_once_and_says_so(program, tmp_path):
    (path := tmp_path / "trades.csv").write_bytes(as_csv(TRADES))
    for account in ("aama", "mother"):
        await program.send(path, text=f"account {account}")
    once = await units(program, "aama")
    merge = {"account": "mother", "new_name": "aama", "merge": True}

    card = (await program.call("rename_account", **merge))["card"]
    await program.call("rename_account", yes=True, **merge)

    assert f"NABIL: {2 * once['NABIL']:,} → {once['NABIL']:,}" in card
    assert await units(program, "all") == once
    assert "[aama] · Trade Book" in await program.say("/ledger nabil")


async def test_one_holding_shows_who_has_it_and_since_when(program):
    await buy(program, "aama", 10)
    await buy(program, "buwa", 5, date="2026-08-18")
    await buy(program, "buwa", 7, "NTC")

    shown = await program.say("/portfolio nabil")

    assert "NABIL: 15 × 612.30" in shown
    assert "aama: 10 units" in shown
    assert "• 5 since" in shown
    assert "NTC" not in shown
    assert "aama" not in await program.say("/portfolio NABIL account buwa")
    assert "NTC: 7" in await program.say("/portfolio buwa")
    assert "no account “kaka”" in await program.say("/portfolio kaka")


async def test_a_symbol_and_accounts_need_no_word_between_them(program):
    for account, units in (("aama", 10), ("thulo buwa", 5), ("didi", 2)):
        await buy(program, account, units)
    expected = {
        "NABIL aama": "NABIL: 10 ×",
        "ama nabil bank": "NABIL: 10 ×",
        "NABIL thulo buwa": "NABIL: 5 ×",
        "thulo buwa, nabil": "NABIL: 5 ×",
        "NABIL aama, didi": "NABIL: 12 ×",
        "NABIL all": "NABIL: 17 ×",
        "NABIL kaka": "no account “kaka”",
        "sano kaka": "no account “sano kaka”",
    }

    answers = {typed: await program.say(f"/portfolio {typed}") for typed in expected}

    assert {typed: said for typed, said in answers.items() if expected[typed] not in said} == {}


async def test_a_long_portfolio_is_brief_and_its_buttons_order_it(bot):
    for symbol, price in (("NABIL", 600), ("NTC", 100), ("=AAA", 100), ("=BBB", 100)):
        await bot.command(f"bought {1000 if symbol == 'NABIL' else 10} {symbol} {price} hijo")

    [brief] = await bot.command("portfolio")
    [by_gain] = await bot.tap(brief, "By gain")
    [detail] = await bot.tap(brief, "Detail")

    assert brief.text.index("NABIL: 1,000") < brief.text.index("NTC: 10")
    assert by_gain.text.index("NTC: 10") < by_gain.text.index("NABIL: 1,000")
    assert "WACC" in detail.text
    assert "WACC" not in brief.text


@pytest.mark.parametrize("language", ["en", "ne", "ne-Latn"])
async def test_thirty_holdings_leave_half_a_message_for_totals_and_warnings(program, language):
    await buy(program, "main", 10_000)
    [holding] = (await program.call("get_portfolio"))["holdings"]

    lines = listing(Words(language), [Holding(**holding)] * 30, "value")

    assert len("\n".join(lines)) < 4096 / 2


async def test_an_approval_card_says_that_its_account_is_new(program):
    await buy(program, "aama")
    trade = {"side": "buy", "symbol": "NABIL", "quantity": 1, "price": 610}

    cards = {
        name: " ".join((await program.call("record_trade", account=name, **trade))["card"])
        for name in ("aama", "ama", "didi")
    }

    assert "new account" not in cards["aama"]
    assert "though you already have: aama" in cards["ama"]
    assert "new account, “didi”" in cards["didi"]
