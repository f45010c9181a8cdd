"""What an investor does in the chat."""

import asyncio
import json

from playwright.async_api import expect

from tests.browser.phone import DESKTOP
from tests.demo_prices import demo_price
from tests.fakes.anthropic import calls, says
from tests.portfolio.exports import VALUES, as_csv
from tests.portfolio.screens import PORTFOLIO, draw, reads


async def test_a_question_a_chart_an_approval_an_import_and_a_reload(phone, model):
    page = phone.page
    await expect(page.get_by_text("Demo market: every figure is made up")).to_be_visible()
    price = await phone.reply_to(page.get_by_role("button", name="NABIL's price").click())
    await expect(price.get_by_role("heading")).to_have_text("NABIL · Nabil Bank Limited")

    chart = await phone.reply_to(phone.button("steps.chart", price).click())
    await chart.get_by_role("img").click()
    await expect(phone.dialog.get_by_role("img")).to_have_js_property("naturalWidth", 1080)
    await page.keyboard.press("Escape")

    model.will(
        calls("record_trade", side="buy", symbol="NTC", quantity=10, price=demo_price("NTC")),
        says("See the card."),
    )
    await phone.send("please note down what we discussed")
    card = phone.replies.filter(has_text="10 units ×").first
    await phone.button("cards.approve", card).click()
    await expect(card).to_contain_text("Approved")
    await expect(phone.button("cards.deny")).to_have_count(0)

    await phone.attach("shares.csv", as_csv(VALUES))
    preview = await phone.ask("")
    await expect(phone.sent.last).to_contain_text("shares.csv")
    await phone.button("cards.approve", preview).click()
    await expect(preview).to_contain_text("Approved")

    exported = await phone.ask("/export")
    async with page.expect_download() as downloading:
        await exported.get_by_role("link").click()
    assert "NTC" in json.dumps(json.loads((await (await downloading.value).path()).read_bytes()))

    before = await page.locator("#messages li").all_text_contents()
    await phone.box.fill("half a thou")
    await page.reload()
    await expect(page.locator("#messages li")).to_have_text(before)
    await expect(phone.box).to_have_value("half a thou")
    await expect(phone.replies.last).to_be_in_viewport()

    await phone.go_to("home")
    market, portfolio, *_ = await page.locator("#home-cards .card").all()
    await expect(market).to_contain_text("NEPSE index")
    await expect(portfolio).to_contain_text("NTC")
    await expect(portfolio).to_contain_text("NABIL")


async def test_an_answer_is_shown_as_it_is_written_and_can_be_stopped(phone, model):
    page, never, go_on = phone.page, asyncio.Event(), asyncio.Event()
    answer = "A bonus is paid in shares. It is not cash. The price is **adjusted** for it."
    model.will(says(answer, pauses={"It is not": go_on}), says(answer, pauses={"It is not": never}))

    await phone.send("tell me more, please")
    await expect(page.locator("#draft")).to_contain_text("A bonus is paid in shares.")
    await expect(phone.replies).to_have_count(0)
    go_on.set()
    await expect(phone.replies.locator("strong")).to_have_text("adjusted")
    await expect(page.locator("#draft")).to_be_hidden()
    await expect(page.get_by_role("log")).to_contain_text("The price is adjusted for it.")

    await phone.send("once more, please")
    await expect(page.locator("#draft")).to_contain_text("A bonus is paid in shares.")
    stopped = await phone.reply_to(phone.button("stop").click())
    await expect(stopped).not_to_contain_text("adjusted")
    await expect(phone.button("stop")).to_be_hidden()
    never.set()


async def test_writing_with_a_keyboard_suggestions_and_files(phone, model):
    page = phone.page
    await expect(page.get_by_role("button", name="NABIL's price")).to_be_visible()
    await phone.box.press_sequentially("/pri")
    await expect(page.get_by_role("option").first).to_contain_text("/price")
    await phone.box.press("Tab")
    await phone.box.press_sequentially("nab")
    await phone.box.press("ArrowDown")
    await phone.box.press("Enter")
    await expect(phone.box).to_have_value("/price NABIL ")
    await expect(await phone.reply_to(phone.box.press("Enter"))).to_contain_text("Nabil Bank")

    markup = "<b>bold</b> & <img src=x>"
    model.will(says(f"You wrote `{markup}` to me."))
    await expect(await phone.ask(markup)).to_contain_text(markup)
    await expect(phone.sent.last).to_contain_text(markup)
    await expect(page.locator("#messages b, #messages img")).to_have_count(0)

    await phone.attach("huge.csv", bytes(6 * 2**20))
    await expect(page.locator("#toasts")).to_contain_text("huge.csv is too large")
    await phone.attach("small.csv", b"a,b")
    await page.get_by_role("button", name="Remove small.csv").click()
    await expect(page.locator("#attachments")).to_be_hidden()


async def test_a_pasted_screenshot_is_read_once_the_user_agrees(phone, model, program):
    model.will(reads(PORTFOLIO))
    await phone.paste_picture(draw())
    await expect(phone.page.locator("#attachments li")).to_have_text(["image.png"])
    notice = await phone.ask("")
    await expect(notice).to_contain_text("go to Anthropic")
    assert (model.requests, program.count("web_uploads")) == ([], 0)

    card = await phone.reply_to(phone.button("pictures.read_it", notice).click())
    again = await phone.reply_to(phone.button("pictures.read_it", notice).click())

    await expect(card).to_contain_text("NABIL: 0 → 100")
    await expect(again).to_contain_text("no longer waiting")
    assert len(model.requests) == 1


async def test_all_of_it_can_be_done_with_a_keyboard_alone(site, new_phone):
    link, phone = await site.start(), await new_phone(**DESKTOP)
    page, keyboard = phone.page, phone.page.keyboard
    await page.goto(link)
    await phone.press_by_keyboard(phone.button("sign_in"))
    await phone.is_in_the_chat()
    await expect(phone.box).to_be_focused()

    await keyboard.type("/chart NABIL")
    chart = (await phone.reply_to(keyboard.press("Enter"))).locator(".chart")
    await phone.press_by_keyboard(chart, by="Shift+Tab")
    await expect(phone.dialog).to_be_visible()
    await keyboard.press("Escape")
    await expect(chart).to_be_focused()

    await phone.press_by_keyboard(page.locator("#settings-tab"), by="Shift+Tab")
    card = await phone.reply_to(phone.press_by_keyboard(phone.button("more_delete")))
    await phone.press_by_keyboard(phone.button("cards.deny", card))
    await expect(phone.button("cards.deny")).to_have_count(0)
    await expect(card.locator(".card")).to_be_focused()


async def test_earlier_messages_load_above_without_moving_the_reader(phone):
    for number in range(1, 18):
        await phone.ask(f"/cost {number}0 NABIL 500")
    await phone.page.reload()
    await expect(phone.sent).to_have_count(15)
    await phone.page.locator("#chat-scroller").evaluate("(chat) => chat.scrollTo(0, 0)")

    await phone.button("earlier").click()

    await expect(phone.sent).to_contain_text([f"/cost {number}0 " for number in range(1, 18)])
    await expect(phone.sent.nth(2)).to_be_in_viewport()
    await expect(phone.button("earlier")).to_be_hidden()
    await phone.button("to_end").click()
    await expect(phone.replies.last).to_be_in_viewport()
