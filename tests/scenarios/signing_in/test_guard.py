"""What every route of the web chat checks and sets, and what it leaves alone."""

import pytest
from pydantic import ValidationError

from bots.web.settings import WebSettings
from tests.harness import ASHA, fetch, on

WRITES = [
    ("POST", "/api/chat/messages"),
    ("POST", "/api/chat/taps"),
    ("POST", "/api/sign-in/link"),
    ("POST", "/api/sign-in/open"),
    ("POST", "/api/sign-out"),
    ("POST", "/api/devices/link"),
    ("DELETE", "/api/devices/ab"),
    ("PUT", "/api/push"),
]


async def test_another_origin_can_neither_write_nor_stream(site):
    browser = await site.member()
    others = [{"Origin": o} for o in ("https://other.example", "http://127.0.0.1:1", "null")]
    others += [{"Sec-Fetch-Site": "same-site"}, {"Sec-Fetch-Site": "cross-site"}]
    requests = [(*write, headers) for write in WRITES for headers in (*others, {"Origin": ""})]
    requests += [("GET", "/api/chat/stream?after=0", headers) for headers in others]

    for method, path, headers in requests:
        status, body = await browser.call(method, path, headers=headers)
        assert (status, body["error"]) == (403, "wrong_origin"), (path, headers)

    assert (await browser.call("GET", "/", headers={"Sec-Fetch-Site": "cross-site"}))[0] == 200


async def test_the_page_errors_and_streams_all_carry_the_policy(site):
    member, stranger = await site.member(), await site.browser()
    await member.get("/api/chat")

    for browser, path in (
        (stranger, "/"),
        (stranger, "/api/chat"),
        (member, "/api/chat/stream?after=0"),
    ):
        async with browser.request("GET", path) as response:
            policy = response.headers["Content-Security-Policy"]
            assert "script-src 'self';" in policy
            assert "frame-ancestors 'none'" in policy
            assert response.headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("public", [False, True])
async def test_the_cookie_is_hidden_from_scripts_and_secure_off_loopback(site, program, public):
    if public:
        program.options["web_url"] = "https://mitra.example"

    response = (await site.member()).last

    [(name, cookie)] = response.cookies.items()
    assert (cookie["httponly"], cookie["samesite"], cookie["path"]) == (True, "Strict", "/")
    assert bool(cookie["secure"]) == name.startswith("__Host-") == public
    assert ("Strict-Transport-Security" in response.headers) == public
    assert response.headers["Cache-Control"] == "no-store"


@on("telegram by webhook", "slack over http")
async def test_webhooks_need_no_origin(site, bot, chat):
    await site.set_role(chat.user(ASHA), "member")

    assert "Nabil" in (await bot.command("price NABIL"))[0].text


async def test_beside_a_page_metrics_are_closed_even_to_this_machine(site, program):
    await site.member()

    for path in ("/metrics", "/%6detrics", "/metrics?x=1"):
        assert (await fetch(program.url + path))[0] == 404


async def test_a_token_opens_the_metrics(site, program):
    program.options["web_metrics_token"] = "a-metrics-token"
    browser = await site.browser()

    for given, status in (("", 404), ("Bearer ü", 404), ("Bearer a-metrics-token", 200)):
        assert (await browser.call("GET", "/metrics", headers={"Authorization": given}))[
            0
        ] == status


def test_the_address_is_written_as_a_browser_writes_an_origin():
    assert WebSettings(web_url="HTTPS://Mitra.Example:443/").web_url == "https://mitra.example"
    assert WebSettings(web_url="http://[::1]:8080").web_url == "http://[::1]:8080"


@pytest.mark.parametrize(
    "url", ["http://mitra.example", "https://a.example/chat", "https://me@a.example", "a.example"]
)
def test_an_address_that_cannot_work_is_refused(url):
    with pytest.raises(ValidationError, match="web_url"):
        WebSettings(web_url=url)
