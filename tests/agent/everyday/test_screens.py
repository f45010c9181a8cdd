"""Plain messages that ask for the shares within some bounds."""

import pytest

from tests.agent.everyday.test_reading import line_for


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("banks with PE under 15", "screen banking pe<15"),
        ("banks with PE under 15 and dividend above 10%", "screen banking pe<15 dividend>10"),
        ("non life insurance below 600", "screen non_life_insurance price<600"),
        ("finance ko share 400 bhanda mathi", "screen finance price>400"),
        ("पीई २० भन्दा कम भएका लघुवित्त", "screen microfinance pe<20"),
        ("oversold banks", "screen banking rsi<=30 sort:rsi"),
    ],
)
def test_it_is_read_as_a_screen(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    "text",
    [
        "banks and hydros under 300",
        "cement companies below 500",
        "banks with eps above 20",
        "banks with bonus above 10%",
        "banks with pe between 10 and 15",
        "which companies have pe and pb below 3",
        "oversold stocks with pe under 15",
        "stocks down more than 5%",
        "stocks under 1k",
        "more than 100 shares",
        "my stocks below 200",
    ],
)
def test_no_screen_is_run_that_would_drop_or_change_a_condition(text):
    assert line_for(text) is None


async def test_the_command_accepts_what_was_read(bot):
    [read] = await bot.say("development banks with p/e less than 20 and price above 100")
    [typed] = await bot.say("/screen development bank pe<20 price>100")

    assert read.text == typed.text
