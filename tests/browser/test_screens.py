"""Every screen, in each language and theme, checked by axe-core.

MITRA_TEST_SCREENSHOTS names a folder in which to save a picture of each.
"""

import asyncio
import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from messaging.words import LANGUAGES
from tests.browser.phone import DESKTOP
from tests.demo_prices import demo_price
from tests.fakes.anthropic import says
from tests.shared import require

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
SCREENSHOTS = os.environ.get("MITRA_TEST_SCREENSHOTS")

VIOLATIONS = """async () => {
  const rules = {"target-size": {enabled: true}};
  const {violations} = await axe.run({rules, resultTypes: ["violations"], preload: false});
  return violations.flatMap(({id, nodes}) => nodes.map(({target}) => `${id}: ${target}`));
}"""
TOO_WIDE = """() => [...document.querySelectorAll("body, #gate, .page, #chat-scroller, .sheet")]
  .filter((part) => part.scrollWidth > part.clientWidth)
  .map((part) => `too wide: ${part.id || part.tagName}`)"""


async def signing_in(phone, link):
    page = phone.page
    await page.goto(phone.site.url)
    await page.locator(f"#gate button[lang={phone.language}]").click()
    await expect(phone.button("start")).to_be_visible()
    yield "welcome"
    await phone.button("by_mail").click()
    await page.get_by_label(phone.words("address")).fill("sita@example.org")
    yield "address"
    await phone.button("send_code").click()
    await expect(phone.button("new_code")).to_be_visible()
    yield "code"
    await page.reload()
    await phone.button("have_link").click()
    await page.get_by_label(phone.words("paste_link")).fill("hello")
    await phone.button("next").click()
    yield "paste"
    await page.goto(link)
    await expect(phone.button("sign_in")).to_be_visible()
    yield "link"
    await phone.button("sign_in").click()


async def chatting(phone, model):
    page = phone.page
    await expect(page.locator(".example").first).to_be_visible()
    yield "empty"
    await phone.ask(f"/language {phone.language}")
    await phone.ask(f"/bought 120 NABIL {demo_price('NABIL')}")
    await phone.ask("/price NABIL")
    yield "price"
    chart = (await phone.ask("/chart NABIL")).get_by_role("img")
    await expect(chart).to_have_js_property("naturalWidth", 1080)
    yield "chart"
    await chart.click()
    yield "viewer"
    await phone.button("close").click()
    await expect((await phone.ask("/export")).get_by_role("link")).to_be_visible()
    yield "download"
    await phone.ask("/delete_my_data")
    yield "approval"
    await phone.button("cards.deny").click()
    await expect(phone.button("cards.deny")).to_have_count(0)
    await phone.reply_to(phone.site.notify_the_operator("🔔 NABIL: at or above 430"))
    go_on = asyncio.Event()
    table = "| Kind | Paid in |\n|---|---|\n| Bonus | shares |\n| Dividend | cash |"
    model.will(
        says(f"A bonus is **not** cash.\n\n{table}\n\nThat is all of it.", pauses={"all": go_on})
    )
    await phone.send("tell me more, please")
    await expect(page.locator("#draft")).to_contain_text("A bonus")
    yield "writing"
    go_on.set()
    await expect(page.locator("#draft")).to_be_hidden()
    await phone.attach("My Shares Values.csv", b"a,b")
    await phone.box.fill("/p")
    await expect(page.get_by_role("listbox")).to_be_visible()
    yield "suggestions"
    await page.locator("#attachments button").click()
    await phone.box.fill("")


async def looking_around(phone, network):
    page = phone.page
    await phone.ask("/watch NTC")
    await phone.go_to("home")
    await expect(page.locator("#home-cards .working")).to_have_count(0)
    yield "home"
    await page.locator("#home-cards .card").last.scroll_into_view_if_needed()
    yield "home-end"
    await phone.go_to("settings")
    await expect(phone.button("sign_out")).to_be_visible()
    yield "settings"
    await phone.button("more_delete").scroll_into_view_if_needed()
    yield "settings-end"
    for name in ("add_device", "invite", "sign_out"):
        await phone.button(name).click()
        await expect(phone.dialog).to_be_visible()
        yield name
        await page.keyboard.press("Escape")
    await phone.go_to("chat")
    network.go_down()
    await phone.send("/market")
    await expect(page.locator("#connection")).not_to_be_empty()
    yield "offline"


async def faults_of(page, name):
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(await asyncio.to_thread(AXE.read_text, encoding="utf-8"))
    await page.evaluate("document.fonts.ready.then(() => {})")
    found = await page.evaluate(TOO_WIDE)
    for theme in ("dark", "light"):
        await page.emulate_media(color_scheme=theme)
        await expect(page.locator("html")).to_have_attribute("data-theme", theme)
        if SCREENSHOTS:
            await page.screenshot(path=Path(SCREENSHOTS, f"{theme}-{name}.png"))
        found += [f"{theme}: {violation}" for violation in await page.evaluate(VIOLATIONS)]
    return [f"{name}: {fault}" for fault in found]


@pytest.mark.parametrize(
    ("language", "size"), [*((each, "phone") for each in LANGUAGES), ("en", "desktop")]
)
async def test_every_screen_is_accessible_and_fits(
    language, size, site, network, mail, model, new_phone
):
    require(AXE.exists(), "Node.js and `make peers`")
    site.program.options["access"] = "open"
    link, phone = await site.start(), await new_phone(**DESKTOP if size == "desktop" else {})
    phone.language, faults = language, []

    for tour in (signing_in(phone, link), chatting(phone, model), looking_around(phone, network)):
        async for screen in tour:
            await expect(phone.page.locator("html")).to_have_attribute("lang", language)
            faults += await faults_of(phone.page, f"{size}-{language}-{screen}")

    assert faults == []
