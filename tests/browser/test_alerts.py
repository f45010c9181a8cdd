"""Push, from the switch on the page to the notification.

Chromium can only subscribe at Google's service. So the test stands in for that one step, with a
subscription at the loopback service, and hands what that decrypts to the real service worker.
"""

import json

from playwright.async_api import expect

from tests.fakes.push import FakePush
from tests.fakes.server import until

STAND_IN = """{
  let current = null;
  PushManager.prototype.getSubscription = async () => current;
  PushManager.prototype.subscribe = async ({applicationServerKey}) => {
    const json = await subscribeOnLoopback(applicationServerKey);
    current = {toJSON: () => json, unsubscribe: async () => { current = null; }};
    return current;
  };
}"""
NOTIFICATIONS = """async () => {
  const worker = await navigator.serviceWorker.ready;
  for (;;) {
    const shown = await worker.getNotifications();
    if (shown.length) return shown.map(({title, body}) => [title, body]);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}"""


async def deliver(phone, push):
    tools, registrations = await phone.page.context.new_cdp_session(phone.page), []
    tools.on(
        "ServiceWorker.workerRegistrationUpdated",
        lambda e: registrations.extend(e["registrations"]),
    )
    await tools.send("ServiceWorker.enable")
    await until(lambda: registrations)
    worker = {"origin": phone.site.url, "registrationId": registrations[0]["registrationId"]}
    await tools.send("ServiceWorker.deliverPushMessage", worker | {"data": json.dumps(push)})


async def test_an_alert_reaches_the_lock_screen_without_its_figures(site, program, new_phone):
    async with FakePush() as service:
        program.options["web_push_hosts"] = service.host
        phone, subscribers = await new_phone(permissions=["notifications"]), []

        def subscribe(key):
            subscribers.append(service.subscribe(key))
            return subscribers[-1].json

        await phone.page.expose_function("subscribeOnLoopback", subscribe)
        await phone.page.add_init_script(STAND_IN)
        await phone.sign_in(await site.start())
        await phone.go_to("settings")
        await phone.page.get_by_label("Notify this device").check()
        await expect(phone.page.get_by_label("Show details")).to_be_enabled()
        await expect(phone.page.get_by_label("Show details")).not_to_be_checked()

        await phone.go_to("chat")
        await site.notify_the_operator("NABIL: at or above 620")
        [push] = await until(lambda: subscribers[0].shown)
        await deliver(phone, push)

        assert await phone.page.evaluate(NOTIFICATIONS) == [[push["title"], push["body"]]]
        assert "NABIL" not in push["body"]
        await expect(phone.replies.filter(has_text="Notice")).to_contain_text("NABIL")

        await phone.go_to("settings")
        await phone.page.get_by_label("Notify this device").uncheck()
        await until(lambda: program.sql("SELECT push_endpoint FROM sign_ins") == [(None,)])
