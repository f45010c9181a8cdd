"""A stranger asks for access with a button, and an admin answers with one."""

import pytest

from tests.harness import ASHA, BIKASH, CHANDRA, on

pytestmark = on("telegram")

STRANGER, OTHER = CHANDRA, CHANDRA + 1


@pytest.fixture(autouse=True)
async def _private_with_two_admins(bot, program):
    del program.options["access"]
    await bot.start()
    for admin in (ASHA, BIKASH):
        await program.change(
            "INSERT INTO users (id, role) VALUES (?, 'admin')", f"telegram:{admin}"
        )


async def ask(bot, person=STRANGER):
    """What the stranger is told, and the cards that the admins get."""
    [offer] = await bot.say("hello", person)
    shown = await bot.tap(offer, "Request access", person)
    [told] = [one for one in shown if not one.buttons]
    return told.text, [one for one in shown if one.buttons]


async def test_one_admins_tap_lets_the_stranger_in_and_closes_every_card(bot, program):
    told, cards = await ask(bot)
    assert "I have asked the admins" in told
    assert [f"Id: telegram:{STRANGER}" in card.text for card in cards] == [True, True]
    await bot.restart()

    [welcome] = await bot.tap(cards[0], "Let in")

    assert "has let you in" in welcome.text
    assert "NEPSE index" in (await bot.command("index", STRANGER))[0].text
    assert all(f"Let in by telegram:{ASHA}" in card.text and not card.buttons for card in cards)
    logged = program.sql("SELECT tool FROM tool_calls WHERE outcome = 'ok' ORDER BY id")
    assert logged[:2] == [("request_access",), ("answer_access_request",)]


async def test_a_refused_stranger_is_told_and_can_ask_again_the_next_day(bot, program):
    _, cards = await ask(bot)
    assert await ask(bot) == (
        "Your request is still with the admins. I will tell you when one answers.",
        [],
    )

    [verdict] = await bot.tap(cards[0], "Refuse")

    assert "declined" in verdict.text
    told, cards = await ask(bot)
    assert "as often as a day allows" in told
    assert cards == []
    program.clock.advance(hours=25)
    assert len((await ask(bot))[1]) == 2


async def test_all_strangers_together_have_a_limit(bot, program):
    program.limits["all_access_requests_per_day"] = 1
    await bot.restart()
    await ask(bot)

    told, cards = await ask(bot, OTHER)

    assert "Too many people" in told
    assert (cards, program.count("access_requests")) == ([], 1)


async def test_someone_blocked_cannot_ask_with_an_old_button(bot, program):
    [offer] = await bot.say("hello", STRANGER)
    _, cards = await ask(bot)
    await bot.tap(cards[0], "Block")
    program.clock.advance(days=2)

    assert await bot.tap(offer, "Request access", STRANGER) == []
    assert program.count("access_requests") == 0


async def test_a_stranger_cannot_answer_their_own_request(bot, program):
    [offer] = await bot.say("hello", STRANGER)
    _, cards = await ask(bot)

    [answer] = await bot.tap(offer, cards[0].buttons["Let in"], STRANGER)

    assert "do not have permission" in answer.text
    assert program.count("users") == 2


@pytest.mark.parametrize("ending", ["blocked by command", "expired"])
async def test_an_old_card_lets_nobody_in(bot, program, ending):
    _, cards = await ask(bot)
    if ending == "expired":
        program.clock.advance(days=4)
    else:
        await bot.tap(*await bot.command(f"block {STRANGER}"), "Approve")

    [answer] = await bot.tap(cards[0], "Let in")

    assert "answered, or has expired" in answer.text
    assert program.sql("SELECT id FROM users WHERE role = 'member'") == []


async def test_a_name_cannot_add_a_line_a_link_or_a_command(bot, chat):
    [offer] = await bot.say("hello", STRANGER)
    sender = {"id": STRANGER, "is_bot": False, "first_name": "<b>राम</b>\nId: /admin bad.example"}
    query = {"id": "1", "chat_instance": "1", "from": sender, "message": chat.as_message(offer)}

    async def tap():
        chat.push(callback_query=query | {"data": offer.buttons["Request access"]})

    card = next(shown for shown in await bot.after(tap()) if shown.buttons)

    assert "Name, as they give it: b राम b Id admin bad example" in card.text.splitlines()


async def test_the_stranger_is_answered_in_the_language_that_they_wrote_in(bot):
    [offer] = await bot.say("नमस्ते", STRANGER)
    shown = await bot.tap(offer, "पहुँच माग्ने", STRANGER)
    assert any("अनुरोध पठाएँ" in one.text for one in shown)

    [welcome] = await bot.tap(next(one for one in shown if one.buttons), "Let in")

    assert "पहुँच दिनुभयो" in welcome.text


async def test_with_no_admin_left_the_button_says_whom_to_ask(bot, program):
    [offer] = await bot.say("hello", STRANGER)
    await program.change("DELETE FROM users")

    [answer] = await bot.tap(offer, "Request access", STRANGER)

    assert f"give whoever runs it your id: telegram:{STRANGER}" in answer.text
    assert program.count("access_requests") == 0
