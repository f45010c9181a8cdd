"""Finding a holiday by name. Today is 21 August 2026."""

import pytest


@pytest.fixture(autouse=True)
def _festivals(nepse):
    nepse.holidays |= {
        "2026-03-02": "Holi",
        "2026-10-19": "Phulpati",
        "2026-10-20": "Maha Nawami",
        "2026-10-21": "Vijaya Dashami",
        "2026-10-22": "Dashain",
        "2026-10-23": "Dashain",
        "2026-11-09": "Laxmi Puja",
        "2026-11-11": "Bhai Tika",
    }


@pytest.mark.parametrize("name", ["Dashain", "dasai ko bida", "दशैं"])
async def test_a_festival_includes_its_days_that_have_other_names(program, name):
    [closure] = (await program.call("get_calendar", holiday=name))["closures"]

    assert closure["last_trading_day_before"] == "2026-10-16"
    assert (closure["reopens_on"], closure["days_closed"]) == ("2026-10-26", 9)


async def test_a_trading_day_within_a_festival_splits_it(program):
    closures = (await program.call("get_calendar", holiday="Tihar"))["closures"]

    assert [closure["reopens_on"] for closure in closures] == ["2026-11-10", "2026-11-12"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("/calendar Dashain", "Trading resumes: 2026-10-26"),
        ("/calendar दशैं", "बजार फेरि खुल्ने: 2026-10-26"),
        ("/calendar holi", "That holiday has passed"),
        ("/calendar Easter", "I found no “Easter”"),
        ("/calendar Dashain 2026-10-20", "Type it like this"),
    ],
)
async def test_the_command_takes_a_name(program, line, words):
    assert words in await program.say(line)


async def test_with_no_list_it_does_not_say_that_there_is_no_such_holiday(program, nepse):
    nepse.holidays = {}

    assert (await program.call("get_calendar", holiday="Dashain"))["error"] == "no_holiday_list"
