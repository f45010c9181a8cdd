"""What the running bot counts, as Prometheus reads it."""

from collections import Counter

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.fakes.anthropic import calls, says


async def scrape(program):
    async with aiohttp.request("GET", f"{program.url}/metrics") as response:
        families = text_string_to_metric_families(await response.text())
    samples = (sample for family in families for sample in family.samples)
    return Counter({(s.name, *sorted(s.labels.values())): s.value for s in samples})


async def test_turns_spend_and_figure_checks_are_counted(bot, program, chat, model, clock):
    def slowly(request):
        clock.advance(seconds=3)
        return says("It is at Rs 612.30.")

    wrong = says("NABIL is at Rs 777.70.")
    model.will(calls("get_stock_price", symbol="NABIL"), slowly, wrong, says("I do not know."))
    model.will(wrong, wrong)
    await bot.start()
    before = await scrape(program)

    [card] = await bot.command("index")
    await bot.tap(card, "Sources")
    for text in ("NABIL price", "why?", "and then?", "and so?"):
        await bot.say(text)

    counted = await scrape(program) - before
    for kind, turns in {"command": 1, "step": 1, "quick": 1, "model": 3}.items():
        assert counted["mitra_turns_total", *sorted([kind, chat.name])] == turns
    assert counted["mitra_turn_seconds_sum", "model"] == pytest.approx(3)
    for outcome in ("passed", "rewritten", "withheld"):
        assert counted["mitra_figure_checks_total", outcome] == 1
    assert counted["mitra_model_setbacks_total", "figures_withheld"] == 1
    assert counted["mitra_model_tokens_total", "output"] == 600
    assert counted["mitra_model_spend_dollars_total",] == pytest.approx(6 * 0.003)
