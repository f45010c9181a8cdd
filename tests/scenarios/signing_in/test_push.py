"""Alerts reach a device by push, and wait in the chat whatever becomes of the push."""

import pytest
from aiohttp import web

from bots.web.push import hosts, sending
from config.settings import Settings
from messaging.replies import plain
from tests.fakes.push import FakePush
from tests.fakes.server import until

PUSH = "/api/push"


@pytest.fixture
async def push(program, monkeypatch):
    monkeypatch.setattr(sending, "POLL_SECONDS", 0.02)
    async with FakePush() as fake:
        program.options["web_push_hosts"] = fake.host
        yield fake


async def subscribe(browser, push, **choice):
    device = push.subscribe((await browser.get(PUSH))["key"])
    assert (await browser.call("PUT", PUSH, {"subscription": device.json} | choice))[0] == 204
    return device


async def notify(site, browser, text="NABIL: you hold 7,771 units"):
    """Returns once the notice is in the chat."""
    notices = "SELECT count(*) FROM web_messages WHERE is_notice"
    before = site.program.sql(notices)
    async with site.notifier.addressing(await browser.user()) as context:
        context.turn.say(plain(text))
    await until(lambda: site.program.sql(notices) != before)


def nothing_is_due(program):
    return lambda: not program.sql("SELECT 1 FROM sign_ins WHERE push_due_at IS NOT NULL")


def has_failed(program, times):
    return lambda: program.sql("SELECT push_failures FROM sign_ins") == [(times,)]


async def test_a_price_alert_is_pushed_and_waits_in_the_chat(push, site, clock, nepse):
    browser = await site.member()
    device = await subscribe(browser, push, show_details=True)
    await browser.say("/alert NABIL above 620")

    nepse.state, nepse.as_of = "OPEN", "2026-08-24T11:10:00"
    nepse.trade("NABIL", price=621, previous=612.3)
    clock.set("2026-08-24 11:10")
    await site.bot.assistant.services.exchange.refresh()

    [shown] = await until(lambda: device.shown)
    assert shown["body"].startswith("🔔 NABIL: at or above 620\n621.00")
    assert (await browser.get("/api/chat"))["messages"][-1]["notice"]


async def test_a_lock_screen_shows_figures_only_where_the_user_asked(push, site):
    phone = await site.member()
    laptop = await (await site.browser()).use(await phone.new_link())
    bystander = await subscribe(await site.member("Ram"), push, show_details=True)
    plainly, fully = await subscribe(phone, push), await subscribe(laptop, push, show_details=True)

    await notify(site, phone)
    await until(nothing_is_due(site.program))

    assert [each["body"] for each in plainly.shown] == ["A notice is waiting in your chat."]
    assert [each["body"] for each in fully.shown] == ["NABIL: you hold 7,771 units"]
    assert bystander.shown == []


async def test_a_long_notice_in_nepali_fits(push, site):
    browser = await site.member()
    await browser.say("/language nepali")
    device = await subscribe(browser, push, show_details=True)

    await notify(site, browser, "कित्ता 1,234 " * 200)

    [shown] = await until(lambda: device.shown)
    assert shown["language"] == "ne"
    assert set(shown["body"].split()) == {"कित्ता", "1,234", "…"}


async def test_a_failed_push_is_tried_again_after_a_restart_with_the_same_key(push, site, bot):
    browser = await site.member()
    device = await subscribe(browser, push)
    push.faults = [web.Response(status=429, headers={"Retry-After": "120"})]
    await notify(site, browser)
    await until(has_failed(site.program, 1))
    site.program.clock.advance(seconds=119)
    await notify(site, browser)
    assert push.requests == 1

    await bot.restart()
    site.program.clock.advance(seconds=1)

    [shown] = await until(lambda: device.shown)
    assert shown["body"] == "2 notices are waiting in your chat."


async def test_a_service_that_keeps_failing_is_given_up_on(push, site, program):
    browser = await site.member()
    await subscribe(browser, push)
    push.faults = [web.Response(status=503) for _ in range(20)]
    await notify(site, browser)

    for failures in range(1, sending.MOST_FAILURES):
        await until(has_failed(program, failures))
        program.clock.advance(hours=1)

    await until(nothing_is_due(program))
    assert push.requests == sending.MOST_FAILURES
    assert (await browser.get("/api/chat"))["messages"][-1]["notice"]


async def test_no_push_is_sent_or_left_with_its_service_in_quiet_hours(push, site, program, clock):
    browser = await site.member()
    await browser.say("/quiet 17:00-07:00")
    device = await subscribe(browser, push)
    await notify(site, browser)
    await until(nothing_is_due(program))
    assert device.shown[0]["ttl"] == 3600

    push.faults = [web.Response(status=500)]
    await notify(site, browser)
    await until(has_failed(program, 1))
    retry = program.sql("SELECT push_due_at FROM sign_ins")
    clock.advance(hours=2)
    await until(lambda: program.sql("SELECT push_due_at FROM sign_ins") != retry)
    assert push.requests == 2

    clock.set("2026-08-22 07:00")
    await until(lambda: len(device.shown) == 2)


async def test_a_hanging_service_holds_up_no_chat_and_no_other(push, site, program, monkeypatch):
    monkeypatch.setattr(sending, "AT_ONCE_FOR_A_SERVICE", 1)
    async with FakePush() as slow:
        program.options["web_push_hosts"] += f",{slow.host}"
        slow.gate.clear()
        first, second, third = [await site.member() for _ in range(3)]
        stuck = [await subscribe(first, slow), await subscribe(second, slow)]
        device = await subscribe(third, push)

        await notify(site, first)
        await until(lambda: slow.requests)  # or one push could tell of both of her notices
        for browser in (second, third, first):
            await notify(site, browser)

        await until(lambda: device.shown)
        assert "Nabil" in await first.say("/price NABIL")
        assert slow.requests == 1
        slow.gate.set()
        await until(nothing_is_due(program))
        assert [len(each.shown) for each in stuck] == [2, 1]


@pytest.mark.parametrize(("status", "is_kept"), [(307, True), (404, False), (410, False)])
async def test_no_redirect_is_followed_and_a_dead_subscription_goes(push, site, status, is_kept):
    browser = await site.member()
    device = await subscribe(browser, push)
    push.faults = [web.Response(status=status, headers={"Location": device.endpoint})]

    await notify(site, browser)
    await until(nothing_is_due(site.program))

    assert push.requests == 1
    assert (await browser.get(PUSH))["subscribed"] == is_kept


@pytest.mark.parametrize("ending", ["turned off", "signed out", "unlisted"])
async def test_a_subscription_ends(push, site, bot, program, ending):
    browser = await site.member()
    other = await (await site.browser()).use(await browser.new_link())
    await subscribe(other, push)
    if ending == "turned off":
        await other.call("DELETE", PUSH)
    elif ending == "signed out":
        await other.post("/api/sign-out")
    else:
        program.options["web_push_hosts"] = ""
        earlier = site.notifier
        await bot.restart()
        await until(lambda: site.notifier is not earlier)
        await site.browser()

    await notify(site, browser)
    await until(nothing_is_due(program))

    assert push.requests == 0
    assert program.sql("SELECT 1 FROM sign_ins WHERE push_endpoint IS NOT NULL") == []


async def test_a_subscription_that_cannot_be_used_is_refused(push, site):
    browser = await site.member()
    good = push.subscribe("").json
    async with FakePush() as unlisted:
        elsewhere = unlisted.subscribe("").json

    for subscription, error in [
        (elsewhere, "unknown_push_service"),
        (good | {"keys": good["keys"] | {"p256dh": "B" + "A" * 86}}, "bad_request"),
        (good | {"keys": good["keys"] | {"auth": "short"}}, "bad_request"),
        (good | {"keys": good["keys"] | {"auth": 5}}, "bad_request"),
    ]:
        assert (await browser.call("PUT", PUSH, {"subscription": subscription}))[1][
            "error"
        ] == error


def test_only_known_and_listed_hosts_are_allowed():
    settings = Settings(_env_file=None, web_push_hosts="push.example, *.own.example:8443")
    allowed = [
        "https://fcm.googleapis.com/fcm/send/a:b",
        "https://web.push.apple.com/a",
        "https://wns2-sg2p.notify.windows.com/w/?token=a%2b",
        "https://push.example/a",
        "https://a.own.example:8443/a",
    ]
    refused = [
        "http://push.example/a",
        "https://push.example:444/a",
        "https://push.example.other.example/a",
        "https://push.example@other.example/a",
        "https://push.example\\@other.example/a",
        "https://other.example/push.example",
        "https://notown.example:8443/a",
        "https://push.example/a\n",
    ]

    assert [url for url in allowed + refused if hosts.is_allowed(url, settings)] == allowed
