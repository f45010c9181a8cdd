"""A command that cannot run says what is wrong, asks for just that, and takes a short answer."""

import pytest

from tests.fakes.anthropic import says


@pytest.mark.parametrize(
    ("line", "question"),
    [
        ("/price", "Which company?"),
        ("/chart 1y", "Which company?"),
        ("/bought 10 NABIL", "10 units of NABIL: at what price"),
        ("/sold NABIL at 600", "How many units of NABIL?"),
        ("/bought 10 610", "Which company?"),
        ("/received dividend NABIL", "How many rupees from NABIL"),
        ("/received 5 NABIL", "What did you receive"),
        ("/paper 10 NABIL 610", "buy or sell?"),
        ("/afford NABIL", "How many rupees"),
        ("/average 100 buy 50 at 500", "average cost"),
        ("/target 100 wacc 500", "What profit"),
        ("/timezone", "Which city"),
    ],
)
async def test_only_what_is_missing_is_asked_for(program, line, question):
    answer = await program.say(line)

    assert question in answer
    assert len(answer.splitlines()) == 1


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("/bought 10 NABIL for 6100", "the total or the price of one unit"),
        ("/bought 10 NABIL 610 620", "what each number is for: 10, 610, 620"),
        ("/bought 10 NABIL 610 hijo aaja", "only one date"),
        ("/received merger 100 NBB", "/received merger 100 NBB 43 NABIL"),
        ("/average 100 wacc 600 buy 50 target 550 at 500", "only one of these: buy, target"),
        ("/paper cancel soon", "“soon” is not an order's number"),
        ("/undo x", "I did not understand “x”"),
        ("/screen page:101", "The page can be at most 100."),
        ("/company " + "a" * 81, "The name is too long: at most 80"),
    ],
)
async def test_a_fault_is_named(program, line, fault):
    assert fault in await program.say(line)


async def test_an_argument_is_refused_in_the_users_language(program):
    await program.say("/language nepali")

    assert await program.say("/news page:0") == "पृष्ठ कम्तीमा 1 हुनुपर्छ।"


@pytest.mark.parametrize(
    ("messages", "whole"),
    [
        (["/price", "nabil bank"], "/price NABIL"),
        (["/cost", "100", "500"], "/cost 100 500"),
        (["/cost 100", "NABIL"], "/cost 100 NABIL"),
        (["/cost at 500", "100 kitta"], "/cost 100 500"),
        (["/afford NABIL", "2 lakh"], "/afford 2 lakh NABIL"),
        (["/payout 100 NABIL", "bonus 10% cash 5%"], "/payout 100 NABIL bonus 10 cash 5"),
        (["/average", "100", "600", "buy 50", "500"], "/average 100 wacc 600 buy 50 at 500"),
        (["/target", "100", "Rs 500", "20%"], "/target 100 wacc 500 profit 20%"),
    ],
)
async def test_short_answers_give_what_the_whole_line_gives(program, messages, whole):
    *_, answer = [await program.say(message) for message in messages]

    assert answer == await program.say(whole)


@pytest.mark.parametrize(
    ("messages", "account"),
    [
        (["/bought 10 NABIL", "610"], "main"),
        (["/bought", "NABIL", "१०", "610 ma"], "main"),
        (["/bought NABIL at 610", "10"], "main"),
        (["/bought 10 NABIL hijo account aama", "Rs 610"], "aama"),
        (["/bought 10 NABIL", "0", "610"], "main"),
        (["/bought 10 NABIL", "610", "620"], "main"),
        (["/received 10 NABIL", "ipo", "610"], "main"),
    ],
)
async def test_a_trade_is_completed_and_recorded_once(program, model, messages, account):
    model.brain = says("From the model.")
    for message in messages:
        await program.say(message)

    assert program.sql("select quantity / 1e4, price / 1e4, account from ledger") == [
        (10, 610, account)
    ]


@pytest.mark.parametrize("between", ["/price EBL", "/new", "why did banks fall?"])
async def test_a_question_is_closed_by_whatever_comes_next(program, model, between):
    model.brain = says("From the model.")
    await program.say("/bought 10 NABIL")
    await program.say(between)

    await program.say("610")

    assert program.count("ledger") == 0


async def test_a_late_or_unfitting_answer_or_someone_elses_records_nothing(program, model, clock):
    model.brain = says("From the model.")
    for answer, user, minutes in (("20 kitta", "me", 0), ("610", "other", 0), ("610", "me", 6)):
        await program.say("/bought 10 NABIL")
        clock.advance(minutes=minutes)
        await program.say(answer, user=user)

    assert program.count("ledger") == 0
