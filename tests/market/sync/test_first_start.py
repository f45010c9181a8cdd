"""A first start at which NEPSE fails."""

import asyncio

import pytest

from market.sync.single_flight import SingleFlight

LIST = "other/securities.json"


@pytest.fixture
def _data_sets(program, nepse, open_data):
    del program.options["anthropic_api_key"]
    open_data.publish(LIST, nepse.listings())
    open_data.publish_prices("NABIL", {"2026-08-19": (550, 10), "2026-08-20": (600, 9.09)})


@pytest.mark.usefixtures("_data_sets")
@pytest.mark.parametrize("failing", ["/", "/api/nots/"])
@pytest.mark.parametrize("asked", ["NABIL price", "nabil bank price", "/price NABIL"])
async def test_the_open_data_sets_give_a_dated_price(program, nepse, failing, asked):
    nepse.faults[failing] = "forbidden"

    answer = await program.say(asked)

    assert "Rs 600.00" in answer
    assert "nepse-data (open data set) · ⚠ stale: last known, 1 day old" in answer


@pytest.mark.usefixtures("_data_sets")
async def test_so_they_do_when_only_the_handshake_works(program, nepse):
    nepse.faults = dict.fromkeys(("today-price", "/company/list", "/security/"), "server_error")

    assert "Rs 600.00" in await program.say("NABIL price")


@pytest.mark.usefixtures("_data_sets")
async def test_so_they_do_while_nepse_hangs(program, nepse, monkeypatch):
    join = SingleFlight.join

    def with_no_patience_left_for_nepse(flights, name, start, patience):
        return join(flights, name, start, patience and (0 if name == "board" else patience))

    monkeypatch.setattr(SingleFlight, "join", with_no_patience_left_for_nepse)
    nepse.faults["/"] = hang = asyncio.Event()

    async with asyncio.timeout(40):
        answer = await program.say("/price NABIL")
    hang.set()

    assert "Rs 600.00" in answer


@pytest.mark.usefixtures("_data_sets")
async def test_nepses_own_list_takes_over_for_good(program, nepse, open_data, clock):
    nepse.faults["/"] = "server_error"
    assert "Nabil Bank Limited" in await program.say("/company NABIL")

    nepse.faults.clear()
    nepse.trade("NABIL", name="Nabil Renamed Limited")
    clock.advance(minutes=2)
    assert "Rs 612.30" in await program.say("NABIL price")

    nepse.faults["/"] = "server_error"
    clock.advance(days=1)
    assert "Nabil Renamed Limited" in await program.say("/company NABIL")
    assert open_data.requests.count(LIST) == 1


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("NABIL price", "no market data"),
        ("NABIL", "no market data"),
        ("how is the market today", "no market data"),
        ("nabil ko bhau kati ho", "bajar ko data chhaina"),
        ("नबिलको भाउ", "बजारको डाटा छैन"),
        ("write me a poem", "no language model"),
    ],
)
async def test_with_no_source_at_all_the_true_cause_is_given(program, nepse, asked, said):
    del program.options["anthropic_api_key"]
    nepse.faults["/"] = "server_error"

    assert said in await program.say(asked)
