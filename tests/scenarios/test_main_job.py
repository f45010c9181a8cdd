"""Asking about NEPSE and approving a change, on every platform."""

import asyncio

import pytest

from messaging.platforms import named
from tests.fakes.anthropic import Reply, calls, results, says
from tests.fakes.pager import latest
from tests.fakes.server import until
from tests.harness import ASHA, on
from tests.timing import NEVER, Deadlines

EVERYWHERE = on("telegram", "slack", "slack over http", "pager", "web")
QUESTION = "आज Nabil Bank को समापन मूल्य के थियो?"
BUY = calls("record_trade", side="buy", symbol="NABIL", quantity=10, price=500)


def quotes_the_price(request):
    [quote] = results(request)
    return says(f"{quote['symbol']} को मूल्य {quote['date']} मा रु **{quote['price']:.2f}** थियो।")


@EVERYWHERE
@pytest.mark.parametrize(
    ("state", "time", "footer"),
    [
        ("CLOSE", "15:00:00", "को अन्तिम मूल्य · नेप्से"),
        ("OPEN", "12:22:25", "12:22 बजे (नेपाली समय) · नेप्से"),
    ],
)
async def test_a_price_comes_from_the_exchange(bot, model, nepse, clock, state, time, footer):
    nepse.state, nepse.as_of = state, f"2026-08-21T{time}"
    clock.set(nepse.as_of)
    model.will(calls("get_stock_price", symbol="Nabil Bank"), quotes_the_price)

    [answer] = await bot.say(QUESTION)

    assert answer.text.startswith("NABIL को मूल्य 2026-08-21 मा रु 612.30 थियो।")
    assert answer.text.endswith(footer)


@pytest.mark.usefixtures("real_market")
async def test_a_price_comes_from_the_imported_data(bot, model, nepse):
    model.will(calls("get_stock_price", symbol="Nabil Bank"), quotes_the_price)

    [answer] = await bot.say(QUESTION)

    assert "2026-08-21 मा रु 545.00" in answer.text
    assert nepse.requests == []


@EVERYWHERE
async def test_one_tool_failing_leaves_the_others_answer(bot, program, model, nepse, monkeypatch):
    program.limits["tool_seconds"] = NEVER
    await bot.command("index")
    deadlines = Deadlines(monkeypatch)
    nepse.faults["/security/profile"] = stuck = asyncio.Event()
    both = [("get_company_profile", {"symbol": "Nabil"}), ("get_stock_price", {"symbol": "Nabil"})]
    model.will(Reply(calls=both), lambda r: says(f"It is at {results(r)[1]['price']}."))

    asking = asyncio.create_task(bot.say("Is Nabil good, by price and profile?"))
    await until(lambda: (deadlines.begun, len(deadlines.open)) == (2, 1))
    deadlines.expire()
    [answer] = await asking
    stuck.set()

    assert answer.text.startswith("It is at 612.3.")
    assert results(model.requests[-1])[0]["error"] == "timed_out"
    # The price was asked for second and finished first, so the two ran side by side.
    assert program.sql("SELECT tool, outcome FROM tool_calls WHERE origin = 'model'") == [
        ("get_stock_price", "ok"),
        ("get_company_profile", "error"),
    ]


@EVERYWHERE
async def test_a_trade_is_stored_only_after_approve(bot, program, chat, model):
    model.will(BUY, says("Tap Approve to record it."))

    _, card = await bot.say("I bought ten")
    assert "10 units × Rs 500.00 = Rs 5,000.00" in card.text
    assert list(card.buttons) == ["Approve", "Deny"]
    assert program.count("ledger") == 0

    below = await bot.tap(card, "Approve")
    card = latest(chat, card)
    assert below == ([] if named(chat.name).edits else [card])
    assert "✅ Approved" in card.text
    assert card.buttons == {}
    assert program.sql("SELECT user_id, kind, symbol, quantity, price, day FROM ledger") == [
        (chat.user(ASHA), "buy", "NABIL", 10_0000, 500_0000, "2026-08-21")
    ]


@EVERYWHERE
async def test_nothing_is_stored_after_deny(bot, program, chat, model):
    model.will(BUY, says("Tap Approve to record it."))
    _, card = await bot.say("I bought ten")
    approve = card.buttons["Approve"]

    await bot.tap(card, "Deny")
    await bot.tap(card, approve)

    card = latest(chat, card)
    assert "❌ Denied" in card.text
    assert card.buttons == {}
    assert program.count("ledger") == 0


@EVERYWHERE
async def test_commands_need_no_api_key(bot, program, chat, model):
    program.options["anthropic_api_key"] = None
    expected = {
        "start": "Namaste",
        "help": f"{chat.slash}price NABIL",
        "price nabil bank": "Rs 612.30  ▲ +12.30 (+2.05%)",
        "company NABIL": "Market cap: Rs 1.65 kharba",
        "index": "2,750.55  ▲ +12.50",
        "bought 10 NABIL 610": "Recorded: bought 10 NABIL",
        "portfolio": "NABIL: 10 × 612.30 = Rs 6,123.00",
    }
    for line, words in expected.items():
        [answer] = await bot.command(line)
        assert words in answer.text

    [answer] = await bot.say("write me a poem")
    assert f"{chat.slash}help" in answer.text
    assert model.requests == []


@on("telegram", "slack", "pager")
@pytest.mark.parametrize(
    ("text", "approve"),
    [("मैले नबिल १० कित्ता ५०० मा किनेँ", "स्वीकार"), ("maile nabil 10 kitta 500 ma kine", "Swikar")],
)
async def test_a_card_is_in_the_users_language(bot, chat, text, approve):
    [card] = await bot.say(text)

    await bot.tap(card, approve)

    assert f"✅ {approve}" in latest(chat, card).text


async def test_badly_formatted_text_arrives_whole(bot, model):
    model.will(says("**Unclosed 2*3*4 = 24, use /price <SYMBOL> & a_b_c for $5 or $6 ||x||"))

    [answer] = await bot.say("format this")

    assert answer.text == "**Unclosed 2*3*4 = 24, use /price <SYMBOL> & a_b_c for $5 or $6 ||x||"
