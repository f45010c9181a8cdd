"""The buttons for the next page, a chart's period, Undo, and what follows a model's answer."""

from tests.fakes.anthropic import calls, says
from tests.harness import on

pytestmark = on("telegram", "slack", "web")


async def test_undo_takes_back_its_own_change_after_a_card(bot, program):
    [first] = await bot.command("bought 10 NABIL 610")
    await bot.command("bought 5 HDL 1190")

    [card] = await bot.tap(first, "Undo")
    await bot.tap(card, "Approve")

    assert program.sql("select symbol from ledger") == [("HDL",)]


async def test_a_chart_offers_the_other_periods(bot):
    [chart] = await bot.command("chart NABIL vs hydro")
    [longer] = await bot.tap(chart, "1 year")

    assert chart.buttons["1 year"].startswith("run:chart NABIL,")
    assert list(longer.buttons) == ["1 month", "6 months", "5 years"]


async def test_a_screen_turns_its_page(bot, monkeypatch):
    monkeypatch.setattr("tools.families.market.screening.screener.PAGE_SIZE", 3)
    [first] = await bot.command("screen sort:price")
    [second] = await bot.tap(first, "Next page")

    assert second.text == (await bot.command("screen sort:price page:2"))[0].text != first.text
    assert (await bot.command("screen sort:price page:9"))[0].text == "There is no page 9."


async def test_a_list_asked_for_in_plain_words_turns_its_page_too(bot, clock):
    for units in range(1, 17):
        clock.advance(seconds=10)
        await bot.command(f"bought {units} NABIL 610")

    [latest] = await bot.say("show my transaction history")

    assert "Next page" in latest.buttons


async def test_the_ledger_pages_back_to_its_first_change(bot, clock):
    for units in range(1, 17):
        await bot.command(f"bought {units} NABIL 610")
        clock.advance(seconds=10)

    [latest] = await bot.command("ledger nabil")
    [earliest] = await bot.tap(latest, "Next page")

    assert "\n2. " in latest.text
    assert "\n1. " not in latest.text
    assert "\n1. " in earliest.text
    assert "Next page" not in earliest.buttons
    assert (await bot.command("ledger page:3"))[0].text == "There is no page 3."


async def test_a_model_answer_has_next_steps_that_cannot_replace_it(bot, model):
    model.will(calls("get_stock_price", symbol="NABIL"), says("Here it is."))

    [answer] = await bot.say("what do you make of NABIL?")

    assert answer.buttons["Chart"] == "run:chart NABIL"
    assert "Refresh" not in answer.buttons
