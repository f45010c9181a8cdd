"""Typed commands."""

import pytest


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("/bought 10 NABIL 610", (10, 610, "2026-08-21", "main")),
        ("/bought 2 hajar NBF2 9.9 each 3 Bhadra 2083", (2000, 9.9, "2026-08-19", "main")),
        ("/BOUGHT १० nabil @ ६१०.५ हिजो", (10, 610.5, "2026-08-20", "main")),
        (
            "/bought 1,000 kitta HDL at Rs 1,190 2083-05-03 account Buwa ko",
            (1000, 1190, "2026-08-19", "buwa ko"),
        ),
    ],
)
async def test_a_trade_is_read_as_people_type_it(program, line, stored):
    await program.say(line)

    assert program.sql("SELECT quantity / 1e4, price / 1e4, day, account FROM ledger") == [stored]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("/bought NABIL 10 610", "Type it like this"),
        ("/bought 10 NABIL 610 last friday", "Type it like this"),
        ("/bought 10 NABIL 610,5", "Type it like this"),
        ("/bought 10 NABIL 610 01/02/2026", "Type it like this"),
        ("/bought 10 NABIL 610 2026-02-30", "no such day as 2026-02-30"),
        ("/bought 10 NABIL 610 2083-13-01", "no such day"),
        ("/bought 1.5 NABIL 610", "quantity"),
        ("/bought 0 NABIL 610", "quantity"),
        ("/price", "/price NABIL"),
        ("/nonsense", "/help lists them"),
    ],
)
async def test_a_line_that_is_unclear_stores_nothing_and_says_why(program, line, reason):
    assert reason in await program.say(line)
    assert program.count("ledger") == 0


async def test_the_language_follows_the_last_message_unless_pinned(program):
    program.options["anthropic_api_key"] = None
    assert "Units traded" in await program.say("/price NABIL")

    await program.say("नमस्ते")
    assert "कारोबार कित्ता" in await program.say("/price NABIL")
    await program.say("ke chha khabar")
    assert "Karobar kitta" in await program.say("/price NABIL")

    await program.say("/language english")
    assert "I only understand commands" in await program.say("नमस्ते")
