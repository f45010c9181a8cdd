"""The board, filled through nepsepy from the fake exchange."""

import asyncio
import ssl

import pytest
import trustme

from market import exchange
from tests.fakes.nepse import FAULTS, FakeNepse
from tests.shared import shared_json


async def price(program, symbol="NABIL"):
    return await program.call("get_stock_price", symbol=symbol)


async def test_after_the_close_the_closing_price_is_used_and_joins_the_history(program):
    quote = await price(program)

    assert (quote["price"], quote["change"], quote["volume"]) == (612.3, 12.3, 123456)
    assert (quote["date"], quote["as_of"], quote["stale"]) == ("2026-08-21", "close", False)
    assert program.sql("SELECT close FROM prices WHERE symbol = 'NABIL'") == [(612_3000,)]


async def test_while_open_the_last_trade_is_used_and_is_not_history(program, nepse, clock):
    nepse.state, nepse.as_of = "OPEN", "2026-08-21T12:22:25.746796"
    clock.set("2026-08-21T12:22:30")

    quote = await price(program)

    assert (quote["price"], quote["as_of"], quote["market"]) == (
        612.3,
        "12:22, during trading",
        "open",
    )
    assert program.count("prices") == 0


@pytest.mark.parametrize("state", ["OPEN", "CLOSE"])
async def test_an_index_ignores_the_fields_that_swap_meanings(program, nepse, state):
    nepse.state = state

    index = await program.call("get_index_value")

    assert (index["value"], index["change"]) == (2750.55, 12.5)


async def test_a_close_is_not_stale_over_a_weekend_or_a_holiday(program, nepse, clock):
    nepse.as_of = "2026-08-27T15:00:00"
    clock.set("2026-08-31T10:00")

    assert not (await price(program))["stale"]


async def test_before_the_open_an_empty_list_leaves_the_last_close(program, nepse, clock):
    await price(program)
    nepse.state, nepse.as_of = "Pre Open CLOSE", "2026-08-24T10:45:00"
    nepse.replies["/nepse-data/today-price"] = {"content": [], "totalPages": 0, "totalElements": 0}
    clock.set("2026-08-24T10:50")

    quote = await price(program)

    assert (quote["date"], quote["stale"], quote["market"]) == ("2026-08-21", False, "pre_open")


async def test_a_security_that_did_not_trade_has_its_own_older_date(program):
    quote = await price(program, "QUIET")

    assert (quote["price"], quote["date"], quote["age"]) == (410, "2026-08-10", "11 days")


async def test_every_page_is_read(program, nepse):
    nepse.largest_page = 3

    assert (await price(program, "FRESH"))["price"] == 330


@pytest.mark.parametrize("where", ["/authenticate/", "/market-open", "/today-price"])
@pytest.mark.parametrize("fault", FAULTS)
async def test_a_failure_leaves_the_last_known_figures_with_their_age(
    program, nepse, clock, where, fault
):
    await price(program)
    clock.set("2026-08-25T16:00")
    nepse.as_of = "2026-08-25T15:00:00"
    nepse.trade("NABIL", price=650)
    nepse.faults = {where: fault, "/security/": "server_error"}

    answer = await program.say("/price NABIL")

    assert "Rs 612.30" in answer
    assert answer.endswith("2026-08-21 (5 Bhadra 2083) · NEPSE · ⚠ stale: last known, 4 days old")
    nepse.faults.clear()
    clock.advance(minutes=2)
    assert (await price(program))["price"] == 650


async def test_an_exchange_that_hangs_is_not_waited_for(program, nepse, clock, monkeypatch):
    await price(program)
    monkeypatch.setattr(exchange, "PATIENCE_SECONDS", 0.1)
    nepse.faults["/"] = hang = asyncio.Event()
    clock.advance(days=4)

    assert (await price(program))["stale"]
    hang.set()


async def test_a_feed_that_froze_is_stale_however_often_it_answers(program, nepse, clock):
    nepse.state, nepse.as_of = "OPEN", "2026-08-21T11:30:00"
    clock.set("2026-08-21T12:15")
    assert "stale: last known, 45 minutes old" in await program.say("/price NABIL")

    nepse.state, nepse.as_of = "CLOSE", "2026-08-21T15:00:00"
    clock.set("2026-09-11T16:00")
    assert "stale: last known, 21 days old" in await program.say("/index")


async def test_a_lost_page_is_a_failure_and_not_a_smaller_market(program, nepse):
    nepse.replies["/nepse-data/today-price"] = {"content": [], "totalPages": 1, "totalElements": 8}

    await price(program)

    assert program.sql("SELECT error FROM sources WHERE name = 'prices'") == [
        ("only 0 of 8 rows arrived",)
    ]


async def test_prices_arrive_when_the_company_list_does_not(program, nepse):
    nepse.faults["/company/list"] = "html"

    assert (await price(program, "Nabil Bank"))["price"] == 612.3


async def test_a_long_run_renews_its_token_and_each_day_its_client(program, nepse, clock):
    async with program.assistant() as assistant:
        await assistant.services.exchange.refresh()
        nepse.expire_tokens()
        nepse.trade("NABIL", price=613)
        clock.advance(hours=1)
        await assistant.services.exchange.refresh()
        assert assistant.services.exchange.last_known.quotes["NABIL"].bar.close == 613
        assert nepse.requests.count("/api/authenticate/prove") == 1

        clock.advance(days=1)
        await assistant.services.exchange.refresh()
        assert nepse.requests.count("/api/authenticate/prove") == 2


async def test_an_unknown_certificate_is_refused_until_its_ca_is_named(program, tmp_path, clock):
    authority, secure = trustme.CA(), FakeNepse()
    secure.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(secure.tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    async with secure:
        program.options |= secure.settings()
        assert (await price(program))["error"] == "no_market_data"
        assert "MITRA_NEPSE_CA_FILE" in program.sql("SELECT error FROM sources")[0][0]

        program.options["nepse_ca_file"] = tmp_path / "ca.pem"
        clock.advance(minutes=2)
        assert (await price(program))["price"] == 612.3


async def test_stored_mode_asks_nothing(program, nepse, clock):
    await price(program)
    program.options["market"], nepse.requests = "stored", []
    clock.advance(days=7)

    assert (await price(program))["price"] == 612.3
    assert (await program.call("get_company_profile", symbol="NTC"))["sector"] == "Others"
    assert nepse.requests == []


async def test_the_demo_market_is_the_same_every_time_and_keeps_apart(program, nepse):
    program.options["market"] = "demo"
    first = await price(program)
    (program.home / "demo.db").unlink()

    assert await price(program) == first
    assert first["source"] == "demo (made up)"
    assert (nepse.requests, (program.home / "mitra.db").exists()) == ([], False)


async def test_nepses_recorded_replies_are_understood(program, nepse, clock):
    samples = shared_json("recorded/excerpts/samples_open_2026-04-02.json")
    nepse.replies = {
        "/nepse-data/market-open": samples["market-open"],
        "/nepse-data/today-price": samples["today-price"],
        "/security/131": samples["security/131 (POST, subset)"],
        "/company/list": shared_json("market/securities.json"),
        "/holiday/list": shared_json("market/holidays.json"),
    }
    clock.set("2026-04-02T12:23")
    assert (await price(program, "ACLBSL"))["price"] == 1019.2
    assert (await price(program, "NABIL"))["change"] == -2

    nepse.replies["/nepse-data/market-open"] = {
        "isOpen": "CLOSE",
        "asOf": "2026-11-24T15:00",
        "id": 80,
    }
    nepse.replies["/nepse-data/today-price"] = shared_json(
        "recorded/excerpts/today_price_closed_5rows.json"
    )
    nepse.replies["/nepse-index"] = shared_json("recorded/closed/indices.json")
    clock.set("2026-11-24T16:00")
    assert (await price(program, "API"))["change"] == 6.81
    index = await program.call("get_index_value")
    assert (index["value"], index["change"], index["date"]) == (2788.7, 1.54, "2026-04-24")


async def test_yesterdays_close_is_stale_when_only_the_status_answers(program, nepse, clock):
    await price(program)
    nepse.state, nepse.as_of = "OPEN", "2026-08-24T14:00:00"
    clock.set(nepse.as_of)
    nepse.faults = dict.fromkeys(("/today-price", "/nepse-index", "/security/"), "server_error")

    assert (await price(program))["stale"]
    assert (await program.call("get_index_value"))["stale"]


async def test_a_halt_is_not_the_close(program, nepse, clock):
    for state, time, value in (("CLOSE", "11:45", 2600), ("OPEN", "14:50", 2790)):
        nepse.state, nepse.as_of, nepse.index_value = state, f"2026-08-21T{time}:00", value
        clock.set(nepse.as_of)

        index = await program.call("get_index_value")

        assert (index["value"], index["as_of"]) == (value, f"{time}, during trading")
    assert program.count("prices") == 0


async def test_a_missing_description_does_not_cost_a_quiet_security_its_price(program, nepse):
    nepse.faults["/security/profile"] = "server_error"

    assert (await price(program, "QUIET"))["price"] == 410
