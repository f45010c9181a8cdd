"""A code to a confirmed address signs its user in again, and tells a stranger nothing."""

import re

import pytest

from tests.fakes.server import until

ADDRESS = "Sita@example.com"
MAIL, CODE = "/api/sign-in/mail", "/api/sign-in/code"


@pytest.fixture
async def sita(mail, site, program):
    user = await (await site.member()).user()
    await program.change("INSERT INTO mailboxes (user_id, address) VALUES (?, ?)", user, ADDRESS)
    return user


async def ask(browser, mail, address=ADDRESS):
    before = len(mail.letters)
    _, asked = await browser.post(MAIL, address=address)
    await until(lambda: len(mail.letters) > before)
    return {"attempt": asked["attempt"], "code": re.search(r"\d{8}", mail.letters[-1].text)[0]}


async def test_a_code_signs_in_once_however_it_is_typed(sita, site, mail):
    browser, other = await site.browser(), await site.browser()
    given = await ask(browser, mail, " sita@EXAMPLE.com ")
    typed = " ".join(given["code"]).translate(str.maketrans("0123456789", "०१२३४५६७८९"))

    await browser.post(CODE, attempt=given["attempt"], code=typed)

    assert (await browser.user(), mail.letters[0].recipients) == (sita, [ADDRESS])
    assert given["code"] not in mail.letters[0]["Subject"]
    assert await other.error(CODE, **given) == "wrong_code"


@pytest.mark.parametrize("fate", ["guessed at", "old", "address removed", "another attempt"])
async def test_a_code_stops_working(sita, site, mail, program, fate):
    browser = await site.browser()
    given = await ask(browser, mail)
    if fate == "guessed at":
        for _ in range(5):
            assert await browser.error(CODE, **given | {"code": "1"}) == "wrong_code"
    elif fate == "old":
        program.clock.advance(minutes=10)
    elif fate == "address removed":
        await program.change("DELETE FROM mailboxes")
    else:
        given["attempt"] = (await browser.post(MAIL, address="x@example.com"))[1]["attempt"]

    assert await browser.error(CODE, **given) == "wrong_code"


async def test_known_and_unknown_addresses_are_answered_alike(sita, site, mail, program):
    browser = await site.browser()
    await program.change("UPDATE mailboxes SET unproved_address = 'nobody@example.com'")

    async def answers(address):
        each = [await browser.post(MAIL, address=address) for _ in range(6)]
        return [(status, len(str(body))) for status, body in each]

    unknown, known = await answers("nobody@example.com"), await answers(ADDRESS)

    assert unknown == known
    assert [status for status, _ in known] == [202] * 5 + [429]
    await until(lambda: len(mail.letters) == 5)
    assert {letter["To"] for letter in mail.letters} == {ADDRESS}


async def test_a_code_does_not_switch_accounts_unasked(sita, site, mail):
    browser = await site.member("Ram")
    given = await ask(browser, mail)

    assert await browser.error(CODE, **given) == "other_account"
    await browser.post(CODE, **given, switch=True)
    assert await browser.user() == sita


async def test_a_blocked_user_is_mailed_nothing_and_a_bad_address_is_named(sita, site, program):
    browser = await site.browser()
    await site.set_role(sita, "blocked")

    assert (await browser.post(MAIL, address=ADDRESS))[0] == 202
    assert program.count("sign_in_codes") == 0
    assert await browser.error(MAIL, address="a@b.c\nBcc: d@e.f") == "bad_address"


async def test_without_mail_no_code_is_offered(site):
    browser = await site.browser()

    assert not (await browser.get("/api/session"))["mail"]
    assert await browser.error(MAIL, address=ADDRESS) == "no_mail"
