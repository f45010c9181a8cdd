"""A figure says which days it covers, what it leaves out, and which zone its time is in."""

import pytest

from tests.fakes.anthropic import calls, says

NO_DIVIDENDS = "Returns leave out ordinary cash dividends."
LATE = "begin only on"


@pytest.fixture
async def prices(program, open_data):
    """NABIL and NTC each had a book close, and NBL's prices begin on 5 August."""
    await program.say("/price NABIL")
    program.options["market"] = "stored"
    rows = {
        "NABIL": [("07-20", 660, 660), ("07-21", 600, 600), ("08-20", 600, 600)],
        "NTC": [("07-20", 1044, 1044), ("07-21", 870, 870), ("08-20", 870, 870)],
        "NBL": [("08-05", 240, 240), ("08-20", 251, 251)],
    }
    for symbol, bars in rows.items():
        for day, close, previous in bars:
            program.sql(
                "INSERT INTO prices (symbol, day, close, previous_close) VALUES (?, ?, ?, ?)",
                *(symbol, f"2026-{day}", close * 10_000, previous * 10_000),
            )


@pytest.mark.usefixtures("prices")
async def test_a_charts_change_names_its_period_and_the_caption_keeps_the_notes(program):
    caption = await program.say("/chart NABIL 2026-07-20")

    assert "+2.05% from 2026-07-20 to 2026-08-21" in caption
    assert "book closes: 1" in caption
    assert NO_DIVIDENDS in caption


async def test_the_heat_maps_change_names_its_day(program):
    assert "% on 2026-08-21)" in await program.say("/heatmap")


@pytest.mark.usefixtures("prices")
@pytest.mark.parametrize(
    ("line", "late"),
    [
        ("history NBL 1m", True),
        ("history NBL all", True),
        ("chart NBL", True),
        ("history NBL 2026-08-04 2026-08-21", True),
        ("history NABIL vs NBL 1m", True),
        ("history NBL 2026-08-05 2026-08-21", False),
        ("history NBL 1w", False),
        ("history NABIL 2026-07-18 2026-08-21", False),  # from the Saturday before its first price
    ],
)
async def test_prices_that_begin_later_than_was_asked_say_so(program, line, late):
    reply = await program.say(f"/{line}")

    assert NO_DIVIDENDS in reply
    assert reply.count(LATE) == reply.count(f"NBL {LATE} 2026-08-05") == late


@pytest.mark.usefixtures("prices")
@pytest.mark.parametrize("command", ["history", "chart"])
async def test_a_comparison_gives_every_securitys_book_closes(program, command):
    reply = await program.say(f"/{command} NABIL vs NTC 2026-07-20 2026-08-21")
    result = await program.call("get_price_history", symbol="NABIL", compare_with=["NTC"])

    assert "book closes: NABIL 1, NTC 1" in reply
    assert result["compared"][0]["restated_on"] == ["2026-07-21"]


@pytest.mark.usefixtures("prices")
async def test_the_notes_stand_under_a_models_answer_that_omits_them(program, model):
    model.will(calls("get_price_history", symbol="NBL"), says("NBL returned 4.17%."))

    answer = await program.say("has Nepal Bank been a good share?")

    assert all(words in answer for words in ("4.17%", NO_DIVIDENDS, f"NBL {LATE} 2026-08-05"))


@pytest.mark.usefixtures("prices")
async def test_one_days_price_needs_neither_note(program):
    reply = await program.say("/history NBL 2026-08-05")

    assert reply.splitlines()[1].startswith("Closed at 240.00")
    assert NO_DIVIDENDS not in reply
    assert LATE not in reply


@pytest.mark.usefixtures("real_market")
async def test_all_of_an_index_says_where_the_real_data_begins(program):
    assert f"{LATE} 2025-" in await program.say("/history nepse all")


@pytest.mark.usefixtures("open_data")
@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("hydro", "Left out because their sector is unknown: 1"),
        ("mutual fund", "Left out because their sector is unknown: 1"),
        ("banks dividend>0", "a figure is unknown: 3\n• dividend: 3"),
    ],
)
async def test_a_screen_counts_what_it_could_not_try(program, line, note):
    assert note in await program.say(f"/screen {line}")


@pytest.mark.usefixtures("open_data")
async def test_a_screen_of_everything_needs_no_sector_but_needs_a_price(program):
    await program.say("/market")
    program.options["market"] = "stored"
    program.sql("DELETE FROM quotes WHERE symbol IN ('QUIET', 'HDL')")

    result = await program.call("screen_stocks")

    assert (result["left_out_without_sector"], result["left_out_without_recent_price"]) == (0, 2)


async def test_times_of_day_name_nepals_zone(program, nepse, clock):
    nepse.state, nepse.as_of = "OPEN", "2026-08-21T12:00:00"
    clock.set(nepse.as_of)
    await program.say("/timezone doha")

    assert "11:00–15:00 Nepal time" in await program.say("/calendar")
    assert "at 12:00 Nepal time" in await program.say("/price NABIL")


@pytest.mark.usefixtures("prices")
@pytest.mark.parametrize("line", ["history NBL", "chart NBL", "history NABIL vs NBL"])
async def test_a_fall_across_missing_days_is_warned_of_once(program, line):
    program.sql(
        "UPDATE prices SET close = 4000000, previous_close = 4000000"
        " WHERE symbol = 'NBL' AND day = '2026-08-05'"
    )

    reply = await program.say(f"/{line}")

    assert reply.count("NBL: I have no prices between 2026-08-05") == 1
    assert "NBL fell by more than the daily limit" not in reply
