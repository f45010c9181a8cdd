"""A user sees their devices, and a sign-in ends when it should."""

import json

from tests.harness import ASHA
from users.web.sign_ins import MOST_DEVICES


async def another_device(site, browser):
    return await (await site.browser()).use(await browser.new_link())


async def test_a_user_adds_lists_and_signs_out_a_device(site):
    phone = await site.member()
    laptop = await site.browser()
    laptop.headers["User-Agent"] = "Mozilla/5.0 (Windows NT 10.0) Chrome/140 Safari/537 Edg/140"
    await laptop.use(await phone.new_link())

    own, other = (await laptop.get("/api/devices"))["devices"]
    assert (own["name"], own["current"]) == ("Edge, Windows", True)
    assert (other["name"], other["current"]) == ("Chrome, Android", False)

    assert (await laptop.call("DELETE", f"/api/devices/{other['id']}"))[0] == 204
    assert (await phone.call("GET", "/api/chat"))[0] == 401
    assert await laptop.user()


async def test_a_device_that_is_signed_out_cannot_come_back_by_its_unused_link(site):
    own = await site.member()
    lost = await another_device(site, own)
    token = (await lost.new_link()).partition("=")[2]
    _, other = (await own.get("/api/devices"))["devices"]

    await own.call("DELETE", f"/api/devices/{other['id']}")

    assert await lost.error("/api/sign-in/link", token=token) == "link_expired"


async def test_nobody_signs_out_anothers_device(site):
    sita, ram = await site.member("Sita"), await site.member("Ram")
    [hers] = (await sita.get("/api/devices"))["devices"]

    assert (await ram.call("DELETE", f"/api/devices/{hers['id']}"))[0] == 404
    assert await sita.user()


async def test_signing_out_ends_a_copy_of_the_cookie_too(site):
    browser, copy = await site.member(), await site.browser()
    copy.cookie = browser.cookie

    await browser.post("/api/sign-out")

    assert (browser.cookie, await copy.user()) == ("", None)


async def test_a_block_ends_sign_ins_streams_and_links_for_good(site):
    browser = await site.member()
    user, token = await browser.user(), (await browser.new_link()).partition("=")[2]
    await browser.get("/api/chat")

    async with browser.request("GET", "/api/chat/stream?after=0") as stream:
        await site.set_role(user, "blocked")
        assert "signed_out" in await stream.text()

    await site.set_role(user, "member")
    assert await browser.user() is None
    assert await browser.error("/api/sign-in/link", token=token) == "link_expired"


async def test_an_export_lists_devices_without_hashes_and_deletion_ends_them(site, bot, program):
    browser = await site.asha()
    await browser.new_link()

    [export] = [shown for shown in await bot.command("export") if shown.file]
    [device] = json.loads(export.file)["tables"]["sign_ins"]
    assert (device["device"], "token_hash" in device) == ("Chrome, Android", False)

    await bot.tap((await bot.command("delete_my_data", ASHA))[0], "Approve")
    assert await browser.user() is None
    assert program.count("sign_ins") == program.count("sign_in_links") == 0


async def test_a_sign_in_lasts_while_it_is_used(site, clock):
    used, forgotten = await site.member(), await site.member()

    for _ in range(2):
        clock.advance(days=100)
        assert await used.user()

    assert await forgotten.user() is None


async def test_past_the_most_devices_the_longest_unused_goes(site, clock):
    first = latest = await site.member()
    for _ in range(MOST_DEVICES):
        clock.advance(seconds=1)
        latest = await another_device(site, latest)

    assert len((await latest.get("/api/devices"))["devices"]) == MOST_DEVICES
    assert await first.user() is None
