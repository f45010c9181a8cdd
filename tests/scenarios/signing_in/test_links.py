"""A link signs one browser in, once, and is seen by nobody but its user."""

import asyncio
import json

import pytest

from store.tables import metadata
from tests.fakes.anthropic import says
from tests.harness import ASHA, BIKASH, on
from tests.scenarios.signing_in.conftest import token_of

LINK = "/api/sign-in/link"


def everything_stored(program):
    return repr([program.sql(f"SELECT * FROM {table.name}") for table in metadata.sorted_tables])


async def test_opening_and_previewing_a_link_do_not_spend_it(site):
    link, browser = await site.invite("सीता"), await site.browser()

    await browser.get("/")
    _, preview = await browser.post(f"{LINK}/preview", token=token_of(link))

    assert (preview["account"]["name"], await browser.user()) == ("सीता", None)
    await browser.use(link)
    assert await browser.user() == preview["account"]["user"]
    assert "Nabil" in await browser.say("/price NABIL")


async def test_of_many_who_use_one_link_at_once_only_one_gets_in(site):
    token, browsers = token_of(await site.invite()), [await site.browser() for _ in range(6)]

    answers = await asyncio.gather(*(each.post(LINK, token=token) for each in browsers))

    assert sorted(status for status, _ in answers) == [200, 410, 410, 410, 410, 410]


async def test_a_link_expires(site, clock):
    first, second, browser = await site.invite(), await site.invite(), await site.browser()
    clock.advance(days=3, seconds=-1)
    await (await site.browser()).use(first)

    clock.advance(seconds=1)

    assert await browser.error(LINK, token=token_of(second)) == "link_expired"


async def test_someone_elses_link_switches_only_when_the_user_agrees(site):
    browser, link = await site.member("Sita"), await site.invite("Ram")
    sita, old = await browser.user(), await site.browser()
    old.cookie = browser.cookie

    assert await browser.error(LINK, token=token_of(link)) == "other_account"
    assert await browser.user() == sita

    await browser.use(link, switch=True)
    assert await browser.user() not in (sita, None)
    assert await old.user() is None


async def test_a_tab_left_open_cannot_write_as_whoever_signed_in_later(site):
    browser = await site.member("Sita")
    browser.headers["X-Mitra-User"] = await browser.user()
    await browser.use(await site.invite("Ram"), switch=True)

    assert await browser.error("/api/chat/messages", key="k" * 8, text="hi") == "signed_out"
    await browser.post("/api/sign-out")
    assert await browser.user() is not None


@on("telegram", "slack")
async def test_web_gives_the_same_user_and_data(site, bot, chat):
    browser = await site.asha()
    await bot.command("bought 7771 NTC 880")

    assert await browser.user() == chat.user(ASHA)
    assert "7,771" in await browser.say("/portfolio")


@on("telegram", "slack")
async def test_a_group_is_given_no_link(site, bot, chat, program):
    await site.set_role(chat.user(ASHA), "admin")

    shown = await bot.command("web", group=True) + await bot.command("invite Sita", group=True)

    assert ["in a direct chat" in each.text for each in shown] == [True, True]
    assert program.count("sign_in_links") == 0


async def test_no_token_is_stored_or_reaches_the_model_even_if_pasted(site, bot, program, model):
    browser = await site.asha()
    link, _ = await bot.command("web")
    model.brain = says("It is a link.")

    await bot.say(f"why will {link.links[0]} not open?")
    await browser.say(f"and why not {link.links[0]} here?")

    assert len(model.requests) == 2
    for secret in (token_of(link.text), browser.cookie.partition("=")[2]):
        assert secret not in everything_stored(program) + json.dumps(model.requests)
    await (await site.browser()).use(link.text)


async def test_the_web_chat_puts_no_link_among_its_stored_messages(site, program):
    browser = await site.asha("admin")

    for line in ("/web", "/invite Sita"):
        assert "Open Settings, then Devices" in await browser.say(line)
    assert program.count("sign_in_links") == 0


async def test_without_a_web_chat_the_command_says_so(bot):
    [answer] = await bot.command("web")

    assert "no web chat" in answer.text


@on("telegram", "slack")
async def test_an_admin_invites_from_the_chat_after_approving(site, bot, chat, program):
    await site.set_role(chat.user(ASHA), "admin")
    [card] = await bot.command("invite Sita Rai")
    assert program.count("sign_in_links") == 0

    [invitation] = await bot.tap(card, "Approve")

    account = (await (await (await site.browser()).use(invitation.text)).get("/api/session"))[
        "account"
    ]
    assert (account["name"], account["admin"]) == ("Sita Rai", False)
    assert account["user"] in card.text
    assert token_of(invitation.text) not in everything_stored(program)


async def test_only_an_admin_invites(site, bot, chat, program):
    await site.set_role(chat.user(BIKASH), "member")
    member, admin = await site.member(), await site.asha("admin")

    [refused] = await bot.command("invite Ram", BIKASH)
    assert (refused.buttons, program.count("user_names")) == ({}, 1)
    assert await member.error("/api/invitations", name="Ram") == "not_admin"

    for name in ("", "x" * 41, "a\u202eb"):
        assert await admin.error("/api/invitations", name=name) == "bad_request"
    _, made = await admin.post("/api/invitations", name="Sita")
    newcomer = await (await site.browser()).use(made["url"])
    assert await newcomer.user() not in (await member.user(), await admin.user())


async def test_bad_bodies_are_refused_with_their_cause(site):
    browser = await site.browser()

    for body, status in [
        (b"{", 400),
        (b"[]", 400),
        (b'{"token": 5}', 400),
        (b'{"token": "\\ud800"}', 400),
        (b'{"token": "\\u0000"}', 410),
        (b'{"token": "a", "language": "fr"}', 400),
        (b" " * 9000, 413),
    ]:
        found, answer = await browser.call("POST", LINK, data=body)
        assert (found, bool(answer["detail"])) == (status, True), body


@pytest.mark.parametrize("language", ["ne", None])
async def test_a_newcomer_is_answered_in_the_language_of_their_page(site, language):
    browser = await (await site.browser()).use(await site.invite(), language=language)

    assert ("नमस्ते" in await browser.say("/start")) == (language == "ne")


@pytest.mark.parametrize("words", ["send me the web chat link", "वेब च्याटको लिङ्क पठाउनुहोस्"])
async def test_everyday_words_offer_the_link(site, bot, chat, words):
    await site.set_role(chat.user(ASHA), "member")
    [card] = await bot.say(words)

    [link] = await bot.tap(card, next(iter(card.buttons)))

    assert await (await (await site.browser()).use(link.text)).user() == chat.user(ASHA)
