"""Chart indicators and the screener's technical figures, on the real prices."""

import pytest

from tests.agent.everyday.test_reading import line_for


@pytest.mark.usefixtures("real_market")
async def test_a_chart_marks_a_cash_book_close_and_draws_what_was_asked(program, drawn):
    caption = await program.say("/chart NABIL 1y with 50 dma, EMA200 bb rsi macd")
    await program.say("/chart NABIL 1m ema200")

    year, month = drawn
    assert [str(day) for day in year.marks] == ["2025-12-31"]
    assert [len(curves) for curves in year.indicators] == [2, 3, 1, 2]
    assert "SMA 50: 541.13" in caption
    last = [chart.indicators.averages[-1].values[-1] for chart in drawn]
    assert last[0] == pytest.approx(last[1], abs=0.01)
    assert month.marks == ()


@pytest.mark.usefixtures("real_market")
async def test_the_histogram_says_which_side_of_its_signal_the_macd_is(program):
    history = await program.call("get_price_history", symbol="SHIVM", indicators=["macd"])

    line, signal = (each["value"] for each in history["indicators"])
    assert history["macd_histogram"] == pytest.approx(line - signal, abs=0.011)


@pytest.mark.usefixtures("real_market")
async def test_a_screens_figures_are_those_of_each_shares_own_history(program):
    screen = await program.call("screen_stocks", sector="banking", sort_by="return_1y_percent")

    restated = 0
    for match in screen["matches"]:
        history = await program.call("get_price_history", symbol=match["symbol"])
        restated += bool(history["restated_on"])
        above = 100 * (match["price"] / history["average_200"] - 1)
        assert match["return_1y_percent"] == history["return_percent"]
        assert match["rsi"] == pytest.approx(history["rsi_14"], abs=0.011)
        assert match["from_average_200_percent"] == pytest.approx(above, abs=0.011)
    assert restated


@pytest.mark.usefixtures("open_data")
async def test_a_screen_finds_the_daily_limit_and_labels_its_figures(program, nepse):
    nepse.trade("NABIL", previous=600, price=690)
    nepse.trade("HBL", previous=200, price=170)

    await program.say("/company NABIL")  # which stores its book value
    upper = await program.say("/screen banks upper circuit p/b>1 volume>1 lakh")
    either = await program.call("screen_stocks", sector="banking", at_limit="either")

    assert "1 found" in upper
    assert "P/B 3.20 · volume 1,23,456 · upper limit" in upper
    assert {m["symbol"]: m["at_limit"] for m in either["matches"]} == {
        "NABIL": "upper",
        "HBL": "lower",
    }


async def test_a_screen_fetches_the_history_that_it_lacks(program):
    program.options["market"] = "demo"

    screen = await program.call("screen_stocks", sector="banking", sort_by="rsi")

    assert 0 < screen["matches"][0]["rsi"] < 100


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("/chart NABIL sma500", "2 to 200 days"),
        ("/chart NABIL sma5 sma10 sma20 ema9", "up to 3 averages"),
        ("/chart NABIL vs NTC rsi", "one company"),
        ("/screen ma30>0", "ma30"),
    ],
)
async def test_what_cannot_be_shown_is_refused(program, line, answer):
    assert answer in await program.say(line)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("EBL ko chart ma rsi ra macd dekhau", "chart EBL rsi macd"),
        ("put a 6% trailing stop on EBL", "alert EBL trailing 6%"),
        ("EBL 4% ghatyo bhane khabar gara", "alert EBL fall 4%"),
        ("warn me if any of my shares falls 3%", "alert holdings fall 3%"),
        ("which shares have rsi under 25", "screen rsi<25"),
        ("alert me if my portfolio falls 5%", None),
        ("tell me if EBL drops 5% from here", None),
        ("should I buy oversold stocks", None),
    ],
)
def test_everyday_words(text, line):
    assert line_for(text) == line
