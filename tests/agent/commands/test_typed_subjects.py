"""Typed words never change which security a command is about. On the real company list."""

from datetime import date
from random import Random
from types import SimpleNamespace

import pytest

from agent.parsing.command_values import only_rupees
from agent.parsing.names import shorten_numbered_names, split_names
from agent.parsing.periods import take_periods
from market.symbols.names import Ambiguous, Stray
from tests.harness import text_of
from tests.market.listed import real_names, real_securities
from tools.results import Refusal
from tools.runtime.runner import Runner

TODAY = date(2026, 8, 21)
STRAY = ["rsi", "macd", "target", "xyz", "weekly", "a", "kati", "chart", "भोल्युम", "now", "ema"]
LINES = [
    "/price {}", "/company {}", "/news {}", "/dividends {}", "/history {} 2082", "/chart {} ytd",
    "/watch {}", "/unwatch {}", "/alert {} above 900", "/alert 5% {}", "/bought 10 {} 500",
    "/sold 10 {} 500", "/received bonus 5 {}", "/cost 10 {} 500", "/afford 50000 {}",
    "/net 10 {} 500", "/payout 10 {} bonus 5", "/paper buy 10 {} 500", "/orders {}",
]  # fmt: skip
TAKEN = {"/company {}": ["chart"], "/chart {} ytd": ["rsi", "macd", "ema"], "/news {}": STRAY}
TAKEN |= {line: ["rsi", "भोल्युम"] for line in LINES if "watch" in line or "alert" in line}
"""Words that mean something to a command."""


@pytest.fixture
def calls(monkeypatch):
    """The arguments of each tool call, which still runs."""
    seen, call = [], Runner.call

    async def watched(self, caller, origin, tool, arguments):
        seen.append(arguments)
        return await call(self, caller, origin, tool, arguments)

    monkeypatch.setattr(Runner, "call", watched)
    return seen


@pytest.mark.usefixtures("real_market")
async def test_no_stray_word_changes_the_subject_of_any_command(program, calls):
    chance, symbols = Random(13), [s.symbol for s in real_securities()]
    odd = [s for s in symbols if "/" in s or (not s.isalpha() and s[-1].isalpha())]
    await program.say("/language english")
    async with program.terminal("me") as session:
        for line in LINES:
            for symbol in (*chance.sample(symbols, 4), *chance.sample(odd, 2), "NABIL", "SHIVM"):
                word = chance.choice(STRAY)
                typed = chance.choice([f"{symbol} {word}", f"{word} {symbol.lower()}"])
                calls.clear()
                reply = text_of(await session.say(line.format(typed)))
                if f"“{word}”" not in reply:
                    assert word in TAKEN.get(line, ()), (line, typed)
                    assert {call["symbol"].upper() for call in calls} <= {symbol}, (line, typed)

                calls.clear()
                await session.say(line.format(symbol))
                assert [call["symbol"] for call in calls] == [symbol], line


def test_every_symbol_stays_beside_a_stray_word_or_a_year():
    for security in real_securities():
        for word in (*STRAY, "2082", "२०८२", "2025", "QAR"):
            found = real_names().find(f"{security.symbol} {word}")
            in_its_name = str(int(word)) in security.name if word.isdigit() else False
            assert found == Stray((security,), word) or (in_its_name and found == security)


@pytest.mark.parametrize("text", ["nabil bank 2082", "नबिल २०८२", "2082 nabil", "nabil bank rsi"])
def test_a_companys_name_stays_too(text):
    found = real_names().find(text)

    assert isinstance(found, Stray)
    assert found.nearest[0].symbol == "NABIL"


@pytest.mark.parametrize(
    ("text", "among"),
    [
        ("Manakamana", {"MEHL", "MKLB"}),
        ("मनकामना", {"MEHL", "MKLB"}),
        ("NABIL equity", {"NABIL", "NEF"}),
        ("EBL debenture", {"EBLD2078", "EBLD86"}),
    ],
)
def test_words_that_fit_several_bring_a_choice(text, among):
    found = real_names().find(text)

    assert isinstance(found, Ambiguous)
    assert among <= {security.symbol for security in found.candidates}


@pytest.mark.usefixtures("real_market")
@pytest.mark.parametrize(
    ("name", "symbol"),
    [("sanima gic", "SGIC"), ("Nabil Balanced Fund 2", "NBF2"), ("EBL bank", "EBL")],
)
async def test_every_command_reads_a_name_the_same_way(program, calls, name, symbol):
    async with program.terminal("me") as session:
        for line in LINES:
            calls.clear()
            await session.say(line.format(name))

            [call] = calls
            assert "compare_with" not in call
            assert real_names().find(call["symbol"]).symbol == symbol, line


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("sanima gic", ["SGIC"]),
        ("sanima gic vs nabil", ["SGIC", "NABIL"]),
        ("sanima nabil", ["SANIMA", "NABIL"]),
    ],
)
def test_a_name_that_is_made_of_two_symbols_stays_one_name(text, symbols):
    board = SimpleNamespace(securities={s.symbol: s for s in real_securities()}, names=real_names())

    assert [board.names.find(name).symbol for name in split_names(text, board)] == symbols


@pytest.mark.parametrize(
    "text", ["1000 mutual fund 2", "nabil bank 2082", "nabil debenture 10 990"]
)
def test_a_figure_is_not_taken_into_a_name(text):
    assert shorten_numbered_names(text, real_names()) == text


@pytest.mark.parametrize(
    ("spellings", "day_before", "last"),
    [
        (["2082", "२०८२", "2082 साल", "in 2082"], "2025-04-13", "2026-04-13"),
        (["2025", "२०२५"], "2024-12-31", "2025-12-31"),
        (["2081/82", "२०८१/०८२", "81-82", "FY2081", "2024/25"], "2024-07-15", "2025-07-16"),
        (["2023 2025", "2023-2025", "2023 to 2025"], "2022-12-31", "2025-12-31"),
        (["Shrawan 2083", "2083-04", "२०८३ साउन"], "2026-07-16", "2026-08-16"),
        (["ytd", "YTD"], "2025-12-31", None),
        (["fytd"], "2026-07-16", None),
        (["20 days", "२० दिन"], "2026-08-01", None),
    ],
)
def test_a_period_is_read_in_either_calendar(spellings, day_before, last):
    days = (date.fromisoformat(day_before), last and date.fromisoformat(last), None)

    for spelling in spellings:
        assert take_periods(f"NABIL {spelling}", TODAY) == ([days], "NABIL")


@pytest.mark.parametrize("typed", ["2081/85", "2090", "2030", "2099", "2082-2080", "jan 2082"])
def test_a_period_that_cannot_be_is_refused(typed):
    with pytest.raises(Refusal, match="bad_period"):
        take_periods(f"NABIL {typed}", TODAY)


@pytest.mark.usefixtures("real_market")
async def test_a_year_gives_that_years_history(program):
    year = await program.say("/history NABIL 2082")

    assert year.startswith("NABIL")
    assert year == await program.say("/history NABIL 2025-04-13 2026-04-13")


@pytest.mark.parametrize(
    ("line", "currency"),
    [
        ("/afford 2000 QAR NABIL", "QAR"),
        ("/afford $2000 NABIL", "$"),
        ("/afford 2000dirham 500", "dirham"),
        ("/cost 10 NABIL ₹500", "₹"),
        ("/bought 10 NABIL 500 Indian rupees", "Indian"),
        ("/sold 10 NABIL ५०० रियालमा", "रियाल"),
        ("/received dividend NABIL 500 inr", "inr"),
        ("/alert NABIL above 5$", "$"),
        ("/paper buy 10 NABIL USD 500", "USD"),
        ("/screen price<300 AED", "AED"),
        ("/target 10 wacc 500 profit €50", "€"),
    ],
)
async def test_other_money_is_refused_by_name(program, line, currency):
    await program.say("/language english")

    assert f"only Nepali rupees, not “{currency}”" in await program.say(line)
    assert program.count("ledger") == 0


def test_no_listed_security_is_taken_for_money():
    for security in real_securities():
        line = f"₨ 500 ${security.symbol} {security.name}"
        assert only_rupees(line) == line


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("/bought 10 NABIL 610 rsi", "rsi"),
        ("/screen hydro beta<30", "beta"),
        ("/mute often", "often"),
    ],
)
async def test_a_word_with_no_place_in_the_line_is_named(program, line, word):
    assert f"“{word}”" in await program.say(line)


def test_a_year_in_a_listed_name_is_not_taken_for_a_period():
    names = real_names()
    for security in real_securities():
        periods, rest = take_periods(shorten_numbered_names(security.name, names), TODAY)

        assert periods == [], security.name
        assert names.find(rest) == names.find(security.name)
