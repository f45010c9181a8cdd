"""Asking how one's money has done, on the real prices."""

import pytest

from tests.fakes.anthropic import calls, results, says
from tests.shared import shared

pytestmark = pytest.mark.usefixtures("real_market")


async def test_the_command_gives_the_return_and_names_what_it_left_out(bot):
    await bot.command("bought 100 NABIL 500 2026-01-05")
    await bot.command("received ipo 10 HIDCL 2026-01-05")

    [reply] = await bot.command("performance")

    assert "Value at the end: Rs 54,500.00" in reply.text
    assert "if this pace lasted a whole year" in reply.text
    assert "Left out, cost unknown: HIDCL" in reply.text


async def test_the_models_answer_may_quote_the_figures(bot, model):
    def answer(request):
        [result] = results(request)
        index = result["same_cash_in_nepse"]["return_percent"]
        return says(
            f"Your XIRR is {result['xirr_percent']}%. NEPSE returned {index}%. That is all."
        )

    await bot.command("bought 100 NABIL 500 2026-01-05")
    model.will(calls("get_performance"), answer)

    replies = await bot.say("explain whether I have beaten the market")

    assert any("Your XIRR is" in reply.text and "That is all." in reply.text for reply in replies)


async def test_each_holding_in_the_sample_files_is_measured_or_named(program):
    for path in sorted(shared("investor-files").iterdir()):
        if path.suffix != ".json":
            await program.send(path)

    result = await program.call("get_performance")

    named = {row["symbol"] for row in (*result["contributors"], *result["left_out"])}
    assert named >= (await program.holdings()).keys()
    assert result["xirr_percent"] is not None
    gains = sum(row["gain"] for row in result["contributors"])
    assert gains == pytest.approx(result["total_gain"], abs=0.1)
