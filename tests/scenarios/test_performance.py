"""Asking how one's money has done, on the real prices."""

import pytest

from tests.fakes.anthropic import calls, results, says
from tests.shared import shared

pytestmark = pytest.mark.usefixtures("real_market")


async def test_the_command_gives_the_return_of_a_part_of_a_year(bot):
    await bot.command("bought 100 NABIL 500 2026-01-05")

    [reply] = await bot.command("performance")

    assert "Value at the end: Rs 54,500.00" in reply.text
    assert "if this pace lasted a whole year" in reply.text
    assert "Total return: Rs +4,287.50 (+8.54%)" in reply.text


async def test_a_list_of_holdings_alone_gives_no_return(program):
    await program.send(shared("investor-files") / "My Shares.csv")

    reply = await program.say("/performance")

    assert "Left out, purchase date unknown: CHCL" in reply
    assert "XIRR" not in reply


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
    assert result["since_index_begins"]["start"] == "2025-07-23"
    gains = sum(row["gain"] for row in result["contributors"])
    assert gains == pytest.approx(result["total_gain"], abs=0.1)


async def test_a_child_process_gives_the_same_figures(program, monkeypatch):
    await program.say("/bought 100 NABIL 500 2026-01-05")
    in_process = await program.call("get_performance")
    monkeypatch.setattr("tools.accounts.MOST_ROWS_IN_PROCESS", 0)

    in_child = await program.call("get_performance")

    assert in_child["xirr_percent"] == 14.02
    assert in_child == in_process


async def test_several_accounts_are_measured_together(bot):
    for account in ("buwa", "didi", "aama"):
        await bot.command(f"bought 100 NABIL 500 2026-01-05 account new:{account}")

    for typed in ("buwa, didi", "buwa,didi 1y", "buwa ra didi", "1y account buwa, didi"):
        [reply] = await bot.command(f"performance {typed}")
        assert "Value at the end: Rs 1,09,000.00" in reply.text, typed
    [again] = await bot.tap(reply, next(iter(reply.buttons)))
    assert "Value at the end: Rs 1,09,000.00" in again.text
