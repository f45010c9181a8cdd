"""A slow line, a dropped one, and a server that dies."""

import asyncio

from playwright.async_api import expect

from tests.fakes.anthropic import says
from tests.fakes.server import until
from tests.portfolio.exports import WACC, as_csv

KEPT_PATHS = """async () => {
  const kept = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
  const requests = await Promise.all(kept.map((cache) => cache.keys()));
  return requests.flat().map(({url}) => new URL(url).pathname);
}"""


async def can_open_offline(phone):
    await phone.page.evaluate("navigator.serviceWorker.ready.then(() => {})")


async def test_the_first_visit_is_light_installable_and_keeps_nothing_private(phone, network):
    await expect(phone.page.get_by_role("button", name="NABIL's price")).to_be_visible()
    await can_open_offline(phone)
    assert 20_000 < network.bytes_down < 150_000

    tools = await phone.page.context.new_cdp_session(phone.page)
    errors = (await tools.send("Page.getInstallabilityErrors"))["installabilityErrors"]
    assert {error["errorId"] for error in errors} <= {"in-incognito"}

    await phone.page.reload()
    await phone.is_in_the_chat()
    chart = await phone.ask("/chart NABIL")
    await expect(chart.get_by_role("img")).to_have_js_property("naturalWidth", 1080)
    kept = await phone.page.evaluate(KEPT_PATHS)
    assert [path for path in kept if not path.startswith("/static/")] == ["/"]


async def test_what_is_written_with_no_connection_survives_a_reload_and_is_sent_once(
    phone, network
):
    await can_open_offline(phone)
    network.loses_answer_to = b"POST /api/chat/messages"
    await phone.send("/bought 10 NABIL 500")  # which arrives, though the phone cannot know it
    await expect(phone.unsent).to_contain_text("Waiting for a connection")
    await phone.attach("wacc.csv", as_csv(WACC))
    await phone.send("")
    await expect(phone.page.locator("#connection")).to_contain_text("No connection")

    await phone.page.reload()
    await expect(phone.unsent).to_contain_text(["/bought 10 NABIL 500", "wacc.csv"])
    await phone.send("/price NTC")
    second_tab = await phone.new_tab()
    await second_tab.page.goto(phone.site.url)
    await expect(second_tab.unsent).to_have_count(3)
    network.come_back()

    for tab in (phone, second_tab):
        await tab.page.bring_to_front()
        await expect(tab.replies.last).to_contain_text("Nepal Doorsanchar")
        await expect(tab.unsent).to_have_count(0)
        await expect(tab.sent).to_contain_text(["/bought 10 NABIL 500", "wacc.csv", "/price NTC"])
        await expect(tab.page.locator("#messages li")).to_have_count(6)
        await expect(tab.page.locator("#connection")).to_be_empty()


async def test_an_answer_outlives_a_dropped_line_and_a_killed_server(phone, site, network, model):
    go_on, never = asyncio.Event(), asyncio.Event()
    model.will(says("The first answer.", gate=go_on))
    await phone.send("tell me more, please")
    await until(lambda: len(model.requests) == 1)
    network.go_down()
    go_on.set()
    await expect(phone.page.locator("#connection")).to_contain_text("No connection")
    network.come_back()
    await expect(phone.replies).to_contain_text(["The first answer."])

    model.will(says("Lost with the process.", gate=never), says("The second answer."))
    await phone.send("once more, please")
    await until(lambda: len(model.requests) == 2)
    await site.kill()
    await phone.send("/price NABIL")
    await expect(phone.unsent).to_contain_text("Waiting for a connection")
    await site.start()

    await expect(phone.replies).to_contain_text(
        ["The first answer.", "The second answer.", "Nabil Bank"]
    )
    await expect(phone.page.locator("#messages li")).to_have_count(6)
    await expect(phone.unsent).to_have_count(0)


async def test_a_message_that_is_turned_away_says_so_and_can_be_sent_again(
    site, program, new_phone
):
    program.limits["messages_per_minute"] = 1
    phone = await new_phone()
    await phone.sign_in(await site.start())
    await phone.ask("/market")
    await phone.send("/price NABIL")
    await expect(phone.unsent).to_contain_text("Not sent. Too much at once.")

    await site.kill()
    await phone.send("/price NTC")
    await phone.button("remove", phone.unsent.filter(has_text="NTC")).click()
    program.limits["messages_per_minute"] = 1000
    await site.start()
    await phone.page.reload()
    await phone.button("try_again").click()

    await expect(phone.replies.last).to_contain_text("Nabil Bank")
    await expect(phone.page.locator("#chat-content .from-user")).to_have_count(2)
