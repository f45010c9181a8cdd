"""Signing in and out, and what one user can see of another."""

import re

from playwright.async_api import expect

from tests.demo_prices import demo_price
from tests.fakes.server import until


async def test_a_link_is_spent_by_a_tap_and_not_by_opening_it(site, new_phone):
    link, preview, phone = await site.start(), await new_phone(), await new_phone()
    await preview.page.goto(site.url)
    await expect(preview.page.get_by_text("This chat is private")).to_be_visible()
    await expect(preview.button("start")).to_have_count(0)
    await preview.page.goto(link)
    await expect(preview.button("sign_in")).to_be_visible()
    assert "signin" not in preview.page.url

    await phone.page.goto(site.url)
    await phone.button("have_link").click()
    await phone.page.get_by_label("Paste your sign-in link").fill(f"Here it is: {link}")
    await phone.button("next").click()
    await phone.button("sign_in").click()
    await phone.is_in_the_chat()
    assert await phone.page.evaluate("document.cookie") == ""

    await preview.button("sign_in").click()
    await expect(preview.page.get_by_text("That link has been used")).to_be_visible()


async def test_a_second_device_sees_all_and_a_second_user_nothing(phone, new_phone):
    await phone.ask(f"/bought 137 NABIL {demo_price('NABIL')}")
    chart = await (await phone.ask("/chart NABIL")).get_by_role("img").get_attribute("src")
    laptop, sita = await new_phone(), await new_phone()
    await laptop.sign_in(await phone.link_for_another_device())
    await sita.sign_in(await phone.invite("Sita"))

    await phone.ask("/watch NTC")
    await expect(laptop.sent).to_contain_text(["/bought 137", "/chart NABIL", "/watch NTC"])
    assert (await laptop.status_of(chart), await sita.status_of(chart)) == (200, 404)
    await expect(sita.page.get_by_role("heading", name="Namaste!")).to_be_visible()
    await sita.go_to("home")
    await expect(sita.page.locator("#home-cards .working")).to_have_count(0)
    await expect(sita.page.locator("#home-cards .card").nth(1)).not_to_contain_text("137")
    await expect(sita.page.locator("#messages li")).to_have_count(0)

    await phone.go_to("settings")
    await expect(phone.page.locator("#devices li")).to_have_count(2)
    await phone.button("sign_out").last.click()
    await phone.button("sign_out", phone.dialog).click()
    await expect(laptop.page.get_by_text("You have been signed out.")).to_be_visible()
    assert "bought 137" not in await laptop.page.content()

    await sita.go_to("settings")
    await expect(sita.button("invite")).to_be_hidden()
    await sita.button("more_delete").click()
    await sita.button("cards.approve").click()
    gate = sita.page.locator("#gate")
    await expect(gate).to_contain_text("Your data has been deleted. You are signed out.")
    await expect(gate).not_to_contain_text("Delete all your data?")


async def test_an_unsent_message_is_never_sent_as_the_next_user(phone):
    link, tab = await phone.invite("Sita"), await phone.new_tab()
    await phone.page.route("**/api/chat/messages", lambda route: route.abort())
    # With a silent stream, this tab does not hear that it has been signed out.
    await phone.page.add_init_script("EventSource = class extends EventTarget { close() {} }")
    await phone.page.reload()
    await phone.is_in_the_chat()
    await phone.send("/bought 137 NABIL 500")
    await expect(phone.unsent).to_contain_text("Waiting for a connection")
    await phone.box.fill("half a secret")

    await tab.page.goto(link)
    await tab.button("sign_in").click()
    await tab.button("switch", tab.dialog).click()
    await tab.is_in_the_chat()
    await phone.page.unroute("**/api/chat/messages")
    await expect(phone.page.get_by_text("You have been signed out.")).to_be_visible()

    await tab.page.reload()
    await tab.is_in_the_chat()
    await expect(tab.box).to_be_empty()
    await tab.ask("/market")
    await expect(tab.sent).to_contain_text(["/market"])
    await expect(tab.sent).to_have_count(1)


async def test_a_visitor_starts_with_a_tap_and_comes_back_by_mail(site, program, mail, new_phone):
    program.options["access"] = "open"
    await site.start()
    phone = await new_phone()
    await phone.page.goto(site.url)
    await phone.button("start").click()
    await phone.is_in_the_chat()
    await phone.ask("/email sita@example.org")
    await until(lambda: mail.letters)
    await phone.ask(re.search(r"/email \S+", mail.letters.pop().text)[0])

    await phone.go_to("settings")
    await phone.button("sign_out").click()
    await phone.button("sign_out", phone.dialog).click()
    await phone.button("by_mail").click()
    await phone.page.get_by_label(phone.words("address")).fill("sita@example.org")
    await phone.button("send_code").click()
    await until(lambda: mail.letters)
    await phone.page.get_by_label("The code").fill("1")
    await phone.button("sign_in").click()
    await expect(phone.page.get_by_text("That code is wrong")).to_be_visible()
    await phone.page.get_by_label("The code").fill(
        re.search(r"\d{4} ?\d{4}", mail.letters[0].text)[0]
    )
    await phone.button("sign_in").click()

    await expect(phone.sent.first).to_contain_text("/email sita@example.org")
