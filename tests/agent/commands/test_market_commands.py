"""Commands about the market, as people type them."""

import pytest


@pytest.mark.usefixtures("real_market")
@pytest.mark.parametrize(
    ("line", "the_same"),
    [
        ("dividend>10 bank", "banks dividend>10"),
        ("turnover>2 lakh life insurance", "life insurance turnover>200000"),
    ],
)
async def test_a_screens_sector_may_follow_its_conditions(program, line, the_same):
    found = await program.say(f"/screen {line}")

    assert int(found.split()[0]) > 0
    assert found == await program.say(f"/screen {the_same}")


@pytest.mark.usefixtures("real_market")
async def test_insurance_is_both_of_its_sectors(program):
    both, life, non_life = [
        int((await program.say(f"/screen {sector}")).split()[0])
        for sector in ("insurance", "life insurance", "non life")
    ]

    assert both == life + non_life > life


async def test_a_fund_is_not_put_in_its_sponsors_sector(program):
    assert (await program.call("get_company_profile", symbol="NBF2"))["sector"] == "Mutual Fund"


async def test_an_index_has_no_closing_price_in_nepali(program):
    assert "अन्तिम मूल्य" in await program.say("नबिलको भाउ")
    assert "मूल्य" not in await program.say("नेप्से कति छ")


@pytest.mark.parametrize(("word", "day"), [("भोलि", "2026-08-22"), ("Parsi", "2026-08-23")])
async def test_the_calendar_looks_ahead_by_a_word(program, word, day):
    assert day in await program.say(f"/calendar {word}")
