"""Typed commands."""

import pytest

from agent.parsing.command_values import take_account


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
        ("/bought 10 NABIL 610 account aama 2026-08-19", (10, 610, "2026-08-19", "aama")),
        ("/bought 10 NABIL 610 खाता छोरा १ हिजो", (10, 610, "2026-08-20", "छोरा १")),
        ("/bought 10 NABIL 610 aama ko khata ma hijo", (10, 610, "2026-08-20", "aama")),
        ("/bought 10 nabil bank Rs.610/-", (10, 610, "2026-08-21", "main")),
        ("/bought 610 ma NABIL 10 kitta in account aama", (10, 610, "2026-08-21", "aama")),
        ("/received NABIL ko हकप्रद 20 kitta Rs 100", (20, 100, "2026-08-21", "main")),
        ("/received cash dividend NABIL 1,250 khata cash", (0, 1250, "2026-08-21", "cash")),
    ],
)
async def test_a_trade_is_read_as_people_type_it(program, line, stored):
    await program.say(line)

    assert program.sql("SELECT quantity / 1e4, price / 1e4, day, account FROM ledger") == [stored]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("/bought 10 NABIL for 6100", "Type it like this"),
        ("/received 5 bonus rights NABIL", "Type it like this"),
        ("/received bonus 10% NABIL", "Type it like this"),
        ("/bought 10 NABIL 610 last friday", "Type it like this"),
        ("/bought 10 NABIL 610,5", "Type it like this"),
        ("/bought 10 NABIL 610 01/02/2026", "which day 01/02/2026 is"),
        ("/bought 10 NABIL 610 19-8-26", "which day 19-8-26 is"),
        ("/bought NABIL 610 10 Aug 19", "which day Aug 19 is"),
        ("/sold 10 NABIL 610 3 Bhadra", "which day 3 Bhadra is"),
        ("/history NABIL 19th aug", "which day 19th aug is"),
        ("/calendar Bhadra 5", "which day Bhadra 5 is"),
        ("/bought 10 NABIL 610 2026-02-30", "no such day as 2026-02-30"),
        ("/bought 10 NABIL 610 2083-13-01", "no such day"),
        ("/bought 10 NABIL 610 account aama 01/02/2026", "which day 01/02/2026 is"),
        ("/bought 1.5 NABIL 610", "a whole number from 1 to 10 crore, not 1.5"),
        ("/bought 0 NABIL 610", "a whole number from 1 to 10 crore, not 0"),
        ("/net 100 wacc 500 200 days 600", "Type it like this"),
        ("/net 100 600 wacc 500 wacc 400", "Type it like this"),
        ("/payout 100", "What was declared"),
        ("/payout 100 NABIL", "no dividend of NABIL on record"),
        ("/report 2026", "in Bikram Sambat"),
        ("/price", "Which company?"),
        ("/nonsense", "“nonsense”. /help lists them"),
        ("/bougth 10 NABIL 610", "Did you mean /bought?"),
        ("/buy 10 NABIL 610", "Did you mean /bought, /paper?"),
    ],
)
async def test_a_line_that_is_unclear_stores_nothing_and_says_why(program, line, reason):
    assert reason in await program.say(line)
    assert program.count("ledger") == 0


async def test_price_takes_several_symbols_but_a_name_stays_whole(program):
    both, one = await program.say("/price nabil, HDL"), await program.say("/price nabil bank")

    assert both.index("Nabil Bank") < both.index("Himalayan Distillery")
    assert one.count("Nabil Bank") == 1


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("account Aama", "Aama"),
        ("account:aama", "aama"),
        ("account ma", "ma"),
        ("khata thulo dai ho yo", "thulo dai"),
        ("aama ko khata ho yo", "aama"),
        ("yo aamako khatama rakhnus", "aama"),
        ("यो आमाको खाता हो।", "आमा"),
        ("this is mum's account", "mum"),
        ("mero khata ho yo", None),
        ("mero khata ma", None),
        ("my account statement", None),
        ("my accounts", None),
    ],
)
def test_a_caption_names_an_account_or_none(text, name):
    assert take_account(text)[0] == name


@pytest.mark.parametrize(
    ("plain", "others"),
    [
        (
            "/net 100 NABIL 600 wacc 500 days 200",
            [
                "/net 100 NABIL 600 wacc 500 200 days",
                "/net 100 NABIL 600 500 wacc days 200",
                "/net 100 NABIL 600 200 din 500 wacc",
                "/net 100 NABIL 600 wacc 500 दिन २००",
                "/net 100 nabil bank Rs.600 wacc=500 200days",
                "/net wacc 500 days 200 100 NABIL 600",
            ],
        ),
        ("/cost 100 NABIL 500", ["/cost 100 nabil bank 500", "/cost 100 NABIL रु.५००"]),
        (
            "/payout 100 NABIL cash 5 bonus 10 price 545",
            [
                "/payout 100 NABIL 10% bonus 5% cash price 545",
                "/payout 10 % bonus 100 NABIL नगद ५% भाउ ५४५",
            ],
        ),
        ("/cost 1000 fund 9.5", ["/cost 1000 mutual fund 9.5", "/cost Rs 9.5 fund 1000 units"]),
        (
            "/net 100 600 wacc 500 days 548",
            ["/net 100 600 wacc 500 18 mahina", "/net 100 600 wacc 500 1 year 6 months"],
        ),
        ("/payout 100 rights 50", ["/payout 100 rights 2:1", "/payout 100 kitta 1:0.5 right"]),
        ("/report 2082", ["/report 82/83", "/report FY 2082/083", "/report last year"]),
        ("/calendar 2026-08-22", ["/calendar भोलि", "/calendar bholi", "/calendar Tomorrow"]),
    ],
)
async def test_other_ways_to_type_a_line_get_the_same_answer(program, plain, others):
    await program.say("/language english")
    answer = await program.say(plain)

    assert "Type it like this" not in answer
    assert {line: await program.say(line) for line in others} == dict.fromkeys(others, answer)


async def test_a_bad_figure_is_explained_in_nepali_alone(program):
    await program.say("/language nepali")

    for line in (
        "/bought 1.5 NABIL 610",
        "/sold 0 NABIL 610",
        "/cost 99 arba 500",
        "/cost 10 0",
        "/net 10 500 wacc 1.23456",
        "/net 10 500 days 1.5",
        "/afford 0 500",
        "/payout 10 bonus 9000",
        "/received dividend 0 NABIL",
        "/bought 10 NABIL 610 1926-08-21",
        f"/portfolio {'x' * 41}",
    ):
        answer = await program.say(line)
        assert "हुनुपर्छ" in answer or "जाँच्नुहोस्" in answer
        assert not any(letter.isascii() and letter.isalpha() for letter in answer)


async def test_the_language_follows_the_last_message_unless_pinned(program):
    program.options["anthropic_api_key"] = None
    assert "Units traded" in await program.say("/price NABIL")

    await program.say("नमस्ते")
    assert "कारोबार कित्ता" in await program.say("/price NABIL")
    await program.say("ke chha khabar")
    assert "Karobar kitta" in await program.say("/price NABIL")

    await program.say("/language english")
    assert "no language model" in await program.say("एउटा कविता लेख")
