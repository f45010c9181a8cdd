"""Who may use the bot."""

import pytest

from tests.fakes import slack
from tests.fakes.anthropic import calls, repeats_results, says
from tests.fakes.telegram import GROUP
from tests.harness import ASHA, BIKASH, on


@pytest.fixture(autouse=True)
def _private_by_default(program):
    del program.options["access"]


@on("telegram")
async def test_with_no_admin_a_stranger_is_told_the_id_to_give_the_operator(bot, program, model):
    [refusal] = await bot.say("hello")
    assert model.requests == []
    assert program.count("users") == 0

    assert refusal.text.endswith(f"give whoever runs it your id: telegram:{ASHA}")
    assert not refusal.buttons
    assert (await program.shell("users", "allow", f"telegram:{ASHA}"))[0] == 0

    model.will(says("Welcome."))
    [answer] = await bot.say("explain")
    assert answer.text == "Welcome."


@on("slack")
async def test_a_slack_guest_can_ask_for_access_too(bot, program, chat):
    chat.profiles[f"U{BIKASH}"] = {"is_restricted": True}
    await program.shell("users", "admin", chat.user(ASHA))
    [offer] = await bot.say("hello", BIKASH)
    [card] = [shown for shown in await bot.tap(offer, "Request access", BIKASH) if shown.buttons]

    await bot.tap(card, "Let in")

    assert "Let in by" in card.text
    assert "NEPSE index" in (await bot.command("index", BIKASH))[0].text


@on("telegram")
async def test_an_admin_admits_and_blocks_from_a_card(bot, program):
    await program.shell("users", "admin", ASHA)

    [card] = await bot.command(f"allow {BIKASH}")
    assert f"telegram:{BIKASH} will be a member" in card.text
    assert "private" in (await bot.command("index", BIKASH))[0].text
    await bot.tap(card, "Approve")
    assert "NEPSE index" in (await bot.command("index", BIKASH))[0].text

    [card] = await bot.command(f"block {BIKASH}")
    await bot.tap(card, "Approve")
    assert await bot.command("index", BIKASH) == []
    _, listed, _ = await program.shell("users", "list")
    assert listed.split() == [f"telegram:{ASHA}", "admin", f"telegram:{BIKASH}", "blocked"]


async def test_a_member_cannot_admit_anyone(bot, program):
    program.options["access"] = "open"

    [answer] = await bot.command(f"admin {bot.chat.user(ASHA)}")

    assert "do not have permission" in answer.text
    assert program.count("approvals") == 0


@on("telegram")
async def test_an_admin_demoted_after_the_card_was_shown_cannot_use_it(bot, program):
    await program.shell("users", "admin", ASHA)
    [card] = await bot.command(f"admin {BIKASH}")
    await program.change("UPDATE users SET role = 'member'")

    await bot.tap(card, "Approve")

    assert "Not done" in card.text
    assert program.count("users") == 1


@on("telegram")
async def test_someone_blocked_after_the_card_was_shown_cannot_use_it(bot, program, model):
    program.options["access"] = "open"
    model.will(calls("record_trade", side="buy", symbol="NTC", quantity=1, price=880), says("Ok."))
    _, card = await bot.say("I bought one")
    await program.shell("users", "block", ASHA)

    await bot.tap(card, "Approve")

    assert program.count("ledger") == 0


@on("telegram")
async def test_a_block_outlasts_the_deletion_of_the_users_data(bot, program):
    program.options["access"] = "open"
    await program.shell("users", "block", ASHA)

    assert (await program.call("delete_my_data", user=f"telegram:{ASHA}", yes=True))["deleted"]

    assert program.count("users") == 0
    assert await bot.command("index") == []


@on("slack")
@pytest.mark.parametrize(
    ("profile", "admitted"),
    [
        ({}, True),
        ({"is_restricted": True}, False),
        ({"is_ultra_restricted": True}, False),
        ({"is_stranger": True}, False),
        ({"team_id": "T99"}, False),
    ],
)
async def test_the_workspaces_members_are_admitted_and_its_guests_are_not(
    bot, chat, profile, admitted
):
    chat.profiles[f"U{ASHA}"] = profile

    [answer] = await bot.command("index")

    assert ("NEPSE index" if admitted else "This bot is private") in answer.text


@on("slack")
async def test_a_failed_membership_check_admits_nobody_and_is_tried_again(bot, chat):
    chat.profiles[f"U{ASHA}"] = {"is_restricted": True}
    chat.faults["users.info"] = [slack.Declined("ratelimited", 0.01)] * 8

    [answer] = await bot.command("index")

    assert "This bot is private" in answer.text


@on("telegram")
async def test_an_anonymous_admin_has_no_private_data_and_gets_no_card(bot, program, model):
    program.options["access"] = "open"
    anonymous = {"group": True, "sender_chat": {"id": GROUP, "type": "supergroup"}}
    model.will(
        calls("record_trade", side="buy", symbol="NTC", quantity=1, price=880), repeats_results
    )

    [price] = await bot.say("/price NABIL", 1087968824, **anonymous)
    [holdings] = await bot.say("/portfolio", 1087968824, **anonymous)
    [trade] = await bot.say("we bought one", 1087968824, **anonymous)

    assert "612.30" in price.text
    assert "Ask again as yourself" in holdings.text
    assert "Ask again as yourself" in trade.text
    assert program.count("approvals") == 0
