"""Recording trades, and the portfolio that follows."""

import pytest

BUY = {"side": "buy", "symbol": "NABIL", "quantity": 10, "price": 610}


@pytest.mark.parametrize(
    ("odd", "warning"),
    [
        ({"date": "2026-08-24"}, "in the future"),
        ({"date": "2026-08-16"}, "not due to trade"),
        ({"price": 61}, "traded between 600.00 and 612.30"),
        ({"price": 6100, "date": "2026-08-25"}, "far from the close of 612.30"),
    ],
)
async def test_an_odd_trade_is_warned_of_and_recorded(program, odd, warning):
    asked = await program.call("record_trade", **BUY | odd)
    recorded = await program.call("record_trade", **BUY | odd, yes=True)

    assert warning in " ".join(asked["card"])
    assert warning in " ".join(recorded["warnings"])
    assert program.count("ledger") == 1


async def test_an_ordinary_trade_has_no_warning(program):
    assert (await program.call("record_trade", **BUY, yes=True))["warnings"] == []


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        (["/bought 10 NABIL 610", "/sold 10 NABIL 610"], "before their purchase had settled"),
        (["/bought 10 NABIL 600 hijo", "/sold 5 NABIL 610"], "before their purchase had settled"),
        (["/bought 10 NABIL 610 2026-08-19", "/bought 5 NABIL 610", "/sold 10 NABIL 610"], None),
        (["/received bonus 5 NABIL"], "you held none"),
        (["/bought 10 NABIL 610", "/received bonus 11 NABIL"], "more than the 10 units"),
        (["/bought 10 NABIL 610", "/received dividend 100 NABIL"], None),
        (["/received dividend 100 NABIL"], "no units recorded"),
        (["/received ipo 10 NABIL 1000"], "If that is the total"),
        (["/received ipo 10 NABIL 820"], None),
        (["/bought 10 NABIL 610", "/received merger 10 NABIL 5 NABIL"], "on both sides"),
    ],
)
async def test_what_cannot_quite_have_happened_is_warned_of(program, lines, warning):
    *_, answer = [await program.say(line) for line in lines]

    assert (warning in answer) if warning else ("⚠" not in answer)
    assert "Recorded" in answer


async def test_a_back_dated_sale_cannot_take_what_a_later_sale_needs(program):
    await program.say("/bought 10 NABIL 610 2026-08-03")
    await program.say("/sold 8 NABIL 610 2026-08-20")

    assert "has 2 free to sell" in await program.say("/sold 3 NABIL 610 2026-08-10")
    assert "has 0 free to sell" in await program.say("/sold 1 NABIL 610 2026-08-02")


async def test_the_portfolio_adds_up_accounts_and_never_counts_a_gap_as_zero(program):
    for line in (
        "10 NABIL 610",
        "7 GONE 100",
        "5 NABIL 610 account new:Aama",
        "100 NBF2 9.9 खाता aama",
    ):
        await program.say(f"/bought {line}")

    everything = await program.call("get_portfolio")
    hers = await program.call("get_portfolio", account="AAMA")

    held = {holding["symbol"]: holding["quantity"] for holding in everything["holdings"]}
    assert held == {"NABIL": 15, "NBF2": 100, "GONE": 7}
    assert (everything["market_value"], everything["unpriced"]) == (10171.5, ["GONE"])
    assert everything["unrealised_gain"] == pytest.approx(10171.5 - everything["invested"])
    assert everything["invested_in_unpriced"] == 735.11
    assert hers["market_value"] == 4048.5
    assert (await program.call("get_portfolio", user="another"))["holdings"] == []
