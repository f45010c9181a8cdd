"""Buttons that stand for a command."""

import asyncio
from dataclasses import replace
from decimal import Decimal

import pytest

from market.symbols.indices import INDICES, index_named
from messaging.words import Words
from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, on
from tools.families.market.quotes import IndexValue


async def test_a_button_runs_its_command_without_waiting_for_the_model(bot, chat, model):
    [card] = await bot.command("index")
    model.will(says("Hello.", gate=asyncio.Event()))
    await chat.say(ASHA, "tell me a story")
    await until(lambda: model.requests)
    await chat.tap(ASHA, card, "run:price NABIL")
    await until(lambda: any("NABIL" in shown.text for shown in chat.shown))


@pytest.mark.parametrize(
    "line", ["bought 10 NABIL 500", "delete_my_data", "export", "nonsense", ""]
)
async def test_a_forged_button_runs_no_other_command(bot, line):
    [card] = await bot.command("index")
    assert await bot.tap(card, f"run:{line}") == []
    await bot.notice("no longer works")


async def test_a_button_does_not_let_a_blocked_person_in(bot, chat, program):
    [card] = await bot.command("index", group=True)
    async with program.terminal() as operator:
        await operator.approve(await operator.say(f"/block {chat.user(BIKASH)}"))
    assert await bot.tap(card, "run:price NABIL", person=BIKASH) == []


async def test_refresh_edits_the_card_in_place(bot):
    [card] = await bot.command("price NABIL", group=True)
    assert list(card.buttons) == ["Refresh", "Chart", "Alert", "Sources"]
    board = bot.assistant.services.exchange.last_known
    quote = board.quotes["NABIL"]
    board.quotes["NABIL"] = replace(quote, bar=quote.bar._replace(close=Decimal("615.50")))

    for person in (ASHA, BIKASH):  # the second finds nothing new
        assert await bot.tap(card, "Refresh", person) == []

    assert ("Rs 615.50" in card.text, len(card.buttons)) == (True, 4)
    await bot.notice("the latest I have")


async def test_a_refresh_that_is_refused_leaves_the_card_as_it_was(bot, program):
    program.limits["user_tool_calls_per_hour"] = 1
    [card] = await bot.command("price NABIL")

    [refusal] = await bot.tap(card, "Refresh")

    assert ("limit" in refusal.text, card.versions) == (True, [])


@pytest.mark.slow
async def test_every_button_on_a_market_card_does_what_it_says(bot, program):
    program.options["market"] = "demo"
    await bot.command("bought 10 NABIL 500 2026-08-03 account buwa")
    expected = {"Alert": "NABIL", "Sources": "Latest prices", "Market": "NEPSE", "News": ""}
    expected |= {"Performance": "", "Ratios and rank": "ROE"}
    tried = set()

    for line in ("price nabil", "company nabil", "index hydro", "market", "portfolio buwa"):
        [card] = await bot.command(line)
        for label, action in card.buttons.items():
            if action not in tried:
                tried.add(action)
                new = await bot.tap(card, label)
                if label in expected:
                    assert expected[label] in new[0].text
                else:
                    assert [bool(shown.file) for shown in new] == [True] * (label != "Refresh")

    assert len(tried) == 15
    assert not [notice for notice in bot.chat.notices if "no longer works" in notice]


@pytest.mark.parametrize("name", INDICES)
def test_the_buttons_of_each_index_name_that_index(name):
    refresh, chart, *_ = IndexValue.model_construct(index=name).next_buttons(Words())

    assert {index_named(b.action.partition(" ")[2]).name for b in (refresh, chart)} == {name}


async def test_an_alert_is_two_taps_from_a_price(bot, program):
    [price] = await bot.say("NABIL price")

    [choices] = await bot.tap(price, "Alert")
    await bot.tap(choices, next(iter(choices.buttons)))

    assert program.sql("SELECT symbol FROM alerts") == [("NABIL",)]


async def test_sources_gives_each_kind_its_origin_and_date(bot):
    [card] = await bot.command("sources")

    assert "Latest prices\nClose of 2026-08-21 (5 Bhadra 2083) · NEPSE" in card.text
    assert "Dividends\nNone have been fetched yet" in card.text


@pytest.mark.parametrize("label", ["Refresh", "Chart"])
async def test_a_button_from_someone_elses_private_card_reveals_nothing(bot, chat, label):
    await bot.command("bought 77 NTC 880")
    await bot.command("bought 33 HBL 200", BIKASH)
    [hers] = await bot.command("portfolio")
    [public] = await bot.command("index", group=True)

    new = await bot.tap(hers, label, BIKASH)
    new += await bot.tap(public, hers.buttons[label], BIKASH)

    assert hers.versions == public.versions == []
    assert {shown.chat for shown in new if "HBL" in shown.text or shown.file} == {
        chat.direct(BIKASH)
    }
    assert not [shown for shown in new if "NTC" in shown.text or shown.chat == hers.chat]


@on("telegram")
async def test_a_forged_refresh_cannot_overwrite_another_card(bot):
    [card] = await bot.command("delete_my_data", group=True)

    await bot.tap(card, "refresh:price NABIL", BIKASH)

    assert (card.versions, list(card.buttons)) == ([], ["Approve", "Deny"])
