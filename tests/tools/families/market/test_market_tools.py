"""Prices, companies and indices."""

import pytest

from market.symbols.indices import INDICES
from tests.fakes.nepse import Company


@pytest.mark.parametrize(
    ("asked", "symbol"),
    [
        ("nabil", "NABIL"),
        ("$nabil", "NABIL"),
        ("Nabil Bank Ltd.", "NABIL"),
        ("nepal bank", "NBL"),
        ("Nepal Telecom", "NTC"),
        ("nabil balanced fund", "NBF2"),
        ("FRESH", "FRESH"),
    ],
)
async def test_a_price_is_found_by_symbol_or_name(program, asked, symbol):
    assert (await program.call("get_stock_price", symbol=asked))["symbol"] == symbol


@pytest.mark.parametrize(
    ("asked", "error", "words"),
    [
        ("NABL", "unknown_symbol", "The nearest: NABIL (Nabil Bank Limited)"),
        ("Himalayan", "ambiguous", "HBL (Himalayan Bank Limited), HDL (Himalayan Distillery"),
        ("Apple", "foreign", "NEPSE only"),
        ("XQZW", "not_on_nepse", "NEPSE only"),
        ("?!", "not_on_nepse", "NEPSE only"),
        ("GONE", "delisted", "no longer listed"),
    ],
)
async def test_a_name_that_finds_no_price_says_what_to_try(program, asked, error, words):
    refusal = await program.call("get_stock_price", symbol=asked)

    assert refusal["error"] == error
    assert words in refusal["message"]


async def test_a_merged_companys_name_does_not_mean_its_debenture(program, nepse):
    nepse.companies["GFD88"] = Company(
        950,
        "GFD88",
        "Gone Finance Debenture 2088",
        1100,
        1100,
        instrument="Non-Convertible Debentures",
    )

    assert (await program.call("get_stock_price", symbol="Gone Finance"))["error"] == "delisted"


async def test_a_profile_has_the_exchanges_description_without_its_markup(program, nepse):
    nepse.trade("NABIL", description="<style>p{}</style><p>A&nbsp;bank.</p><p>Since 1984.</p>")

    profile = await program.call("get_company_profile", symbol="NABIL")

    assert profile["description"] == "A bank. Since 1984."
    assert (profile["sector"], profile["market_cap"]) == ("Commercial Banks", 165_321_000_000)


async def test_a_missing_description_is_built_and_a_missing_figure_is_unknown(program, nepse):
    nepse.trade("NBF2", shares=None)

    profile = await program.call("get_company_profile", symbol="NBF2")

    assert profile["description"].startswith("Nabil Balanced Fund-2 is on NEPSE's list as mutual")
    assert profile["market_cap"] is None
    assert "market_cap" in profile["unknown"]
    assert "Market cap: unknown" in await program.say("/company NBF2")


async def test_the_market_cap_is_worked_out_while_the_exchange_withholds_it(program, nepse, clock):
    nepse.state, nepse.as_of = "OPEN", "2026-08-21T12:00:00"
    clock.set(nepse.as_of)

    assert (await program.call("get_company_profile", symbol="NTC"))["market_cap"] == 880 * 27e7


async def test_all_17_indices_answer(program):
    async with program.terminal() as session:
        values = [(await session.call("get_index_value", {"index": name}))[0] for name in INDICES]

    assert len({outcome.payload["value"] for outcome in values}) == 17


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("Banking Sub-Index", "Banking index\n5,100.00"),
        ("non-life", "Non-life insurance index"),
        ("जलविद्युत", "जलविद्युत् परिसूचक"),
        ("NEPSE-50", "only proposed"),
        ("nifty", "no index “nifty”"),
    ],
)
async def test_an_index_is_found_however_it_is_spelled(program, asked, words):
    assert words in await program.say(f"/index {asked}")
