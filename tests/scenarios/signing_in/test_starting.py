"""The operator's commands for the web chat."""

import asyncio
import tomllib

import aiohttp
import pytest

from bots.web.checkup import check_web
from tests.demo_prices import demo_price
from tests.harness import NOWHERE
from tests.scenarios.signing_in.conftest import Browser


@pytest.mark.slow
@pytest.mark.sqlite
async def test_web_needs_nothing_and_keeps_the_demo_apart(program, chat):
    program.options |= chat.settings()
    program.options |= {"nepse_url": NOWHERE, "anthropic_api_key": None, "access": "private"}
    process = await program.spawn("web", stdout=asyncio.subprocess.PIPE)
    try:
        link = (await process.stdout.readline()).decode()
        _, invitation, _ = await program.shell("users", "invite", "Sita")
        program.options["web_url"] = program.url
        async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
            operator = await Browser(program, session).use(link)
            sita = await Browser(program, session).use(invitation)
            assert (await operator.get("/api/session"))["account"]["admin"]
            assert "made up" in await sita.say("/price NABIL")
            del program.options["web_url"]
            status, again, _ = await program.shell("web")
            program.options["web_url"] = program.url
            assert await (await Browser(program, session).use(again)).user() == "web:operator"
    finally:
        process.terminate()

    assert (await process.wait(), status) == (0, 0)
    assert link.startswith(f"{program.url}/#signin=")
    assert not chat.connected, "the demo must answer nobody on another platform"
    assert [program.count(table) for table in ("users", "securities", "sign_ins")] == [0, 0, 0]


@pytest.mark.slow
@pytest.mark.sqlite
async def test_the_terminals_greeting_leads_to_the_same_account(program):
    program.options |= {"market": "demo", "anthropic_api_key": None, "access": "private"}
    _, greeting, _ = await program.shell("chat", typed=f"/bought 10 NABIL {demo_price('NABIL')}\n")
    assert "nepse-mitra web --user local:me" in greeting

    process = await program.spawn("web", "--user", "local:me", stdout=asyncio.subprocess.PIPE)
    try:
        link = (await process.stdout.readline()).decode()
        program.options["web_url"] = program.url
        async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
            browser = await Browser(program, session).use(link)
            assert "NABIL: 10" in await browser.say("/portfolio")
    finally:
        process.terminate()
    assert await process.wait() == 0


@pytest.mark.slow
async def test_invite_makes_a_new_member_or_a_new_link_for_a_known_one(site, program):
    await site.browser()
    _, link, _ = await program.shell("users", "invite", "Sita")
    user = await (await (await site.browser()).use(link)).user()

    _, namesakes, hint = await program.shell("users", "invite", "sita")
    _, again, _ = await program.shell("users", "invite", user)

    assert f"users invite {user}" in hint
    assert await (await (await site.browser()).use(namesakes)).user() != user
    assert await (await (await site.browser()).use(again)).user() == user
    assert [user, "member", "Sita"] in map(str.split, (await program.shell("users"))[1].split("\n"))
    status, printed, said = await program.shell("users", "invite", "telegram:7")
    assert (status, printed, "users allow telegram:7" in said) == (2, "", True)


@pytest.mark.slow
async def test_setup_asks_for_the_address_last_and_again_if_it_is_bad(program):
    program.options["anthropic_api_key"] = None
    typed = "\n\n\nhttp://mitra.example\nhttps://Mitra.example/\n"

    _, said, _ = await program.shell("setup", typed=typed)

    assert "must begin with https://" in said
    saved = tomllib.loads((program.home / "settings.toml").read_text())
    assert saved == {"web_url": "https://mitra.example"}


async def test_doctor_asks_the_page_as_a_browser_would(site, bot, program, nepse):
    async def verdict(**changes):
        settings = program.settings.model_copy(update=changes)
        return await anext(check_web(settings, running=True))

    await site.browser()
    assert (await verdict()).level == "ok"

    await bot.stop()
    assert "cannot be reached" in (await verdict()).text

    program.options["web_url"] = "https://old.example"
    await site.browser()
    assert "refuses its own page" in (await verdict(web_url=program.url)).text


async def test_doctor_warns_that_visitors_behind_an_unlisted_proxy_share_a_limit(program):
    async def levels():
        return [finding.level async for finding in check_web(program.settings, running=False)]

    program.options["web_url"] = "https://mitra.example"
    assert "warn" in await levels()
    program.options["web_proxies"] = "127.0.0.1"
    assert "warn" not in await levels()
