"""With open access a visitor starts with one tap, under limits that a header cannot lift."""

import pytest

OPEN = "/api/sign-in/open"


async def statuses(site, *forwarded):
    found = []
    for chain in forwarded:
        browser = await site.browser()
        found.append((await browser.call("POST", OPEN, {}, {"X-Forwarded-For": chain}))[0])
    return found


async def test_a_private_bot_takes_no_visitor(site, program):
    assert await (await site.browser()).error(OPEN) == "invitation_only"
    assert program.count("users") == 0


async def test_a_visitor_is_in_until_the_bot_is_made_private(site, bot, program):
    program.options["access"] = "open"
    browser = await site.browser()

    await browser.post(OPEN)
    assert "Nabil" in await browser.say("/price NABIL")
    assert await browser.error(OPEN) == "other_account"

    program.options["access"] = "private"
    await bot.restart()
    await site.browser()
    assert await browser.user() is None


@pytest.mark.parametrize(
    ("proxies", "forwarded", "expected"),
    [
        ("", ["192.0.2.1", "192.0.2.2"], [200, 429]),
        ("127.0.0.1", ["192.0.2.1", "192.0.2.2", "192.0.2.9, 192.0.2.1"], [200, 200, 429]),
        ("127.0.0.1 10.0.0.0/8", ["192.0.2.1, 10.0.0.1", "::ffff:192.0.2.1"], [200, 429]),
        ("127.0.0.1", ["2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"], [200, 429, 200]),
        ("127.0.0.1", ["192.0.2.1, junk", "192.0.2.2, more junk"], [200, 429]),
    ],
)
async def test_only_listed_proxies_are_believed(site, program, proxies, forwarded, expected):
    program.options |= {"access": "open", "web_proxies": proxies, "web_new_accounts_per_address": 1}

    assert await statuses(site, *forwarded) == expected


async def test_the_days_limit_holds_for_all_addresses_and_then_lifts(site, program, clock):
    program.options |= {"access": "open", "web_proxies": "127.0.0.1", "web_new_accounts_per_day": 2}

    assert await statuses(site, "192.0.2.1", "192.0.2.2", "192.0.2.3") == [200, 200, 429]
    clock.advance(days=1)
    assert await statuses(site, "192.0.2.3") == [200]
