"""An investor asks about brokers, in the demo market."""

import pytest

from tests.fakes.anthropic import calls, says

CAVEAT = "A broker is many clients."


@pytest.fixture(autouse=True)
def _demo(program):
    program.options |= {"market": "demo", "floorsheet_days": 10}


@pytest.mark.slow
async def test_a_week_comes_with_its_chart(bot):
    messages = await bot.command("floorsheet NABIL 1w")

    text = "\n".join(message.text for message in messages)
    assert "2026-08-17 to 2026-08-21, 5 days" in text
    assert all(part in text for part in ("Net buyers", "Net sellers", CAVEAT, "demo (made up)"))
    assert "⚠" not in text  # the made-up trades add up to the made-up prices' totals
    assert messages[-1].file


@pytest.mark.slow
async def test_each_way_of_asking(program):
    expected = {
        "/broker 58": "Broker 58 · Narayani Demo Securities\n2026-08-21",
        "/broker ५८ nabil 1w": "Narayani Demo Securities · NABIL\n2026-08-17 to",
        "/broker narayani 3 days": "2026-08-19 to 2026-08-21, 3 days",
        "/floorsheet NABIL 58 2026-08-20": "Narayani Demo Securities · NABIL\n2026-08-20",
        "/floorsheet": "By turnover",
        "/floorsheet 1w": "Net buyers (bought − sold)",
        "/broker 7": "I cannot find one broker “7”",
        "/broker 0": "I cannot find one broker “0”",
        "/broker k": "fits several",
        "/floorsheet NABIL 2026-01-05": "Mine run from 2026-08-12",
        "/floorsheet NABIL 2026-08-21 2026-08-20": "after its end",
        "/floorsheet NABIL 1w 1m": "Give only one period",
    }

    answers = {line: await program.say(line) for line in expected}

    assert {line: said for line, said in answers.items() if expected[line] not in said} == {}


@pytest.mark.parametrize("asked", [{}, {"symbol": "NABIL"}, {"broker": 58}], ids=str)
async def test_the_models_answer_carries_the_warnings_whatever_it_writes(program, model, asked):
    model.will(calls("get_broker_activity", start="2026-08-10", **asked), says("Here it is."))

    answer = await program.say("What do you make of the trading behind it?")

    assert "Left out, as I have no floorsheet: 2026-08-10, 2026-08-11." in answer
    assert CAVEAT in answer


async def test_the_markets_net_buyers_are_also_ranked_in_rupees(program, model):
    market = await program.call("get_broker_activity")
    buyers, sellers = market["net_buyers_in_rupees"], market["net_sellers_in_rupees"]
    own = (await program.call("get_broker_activity", broker=buyers[0]["broker"]))["broker_turnover"]
    net = own["bought_amount"] - own["sold_amount"]
    said = f"Broker {own['broker']} bought a net Rs {net:.2f}."
    model.will(calls("get_broker_activity"), says(said))

    answer = await program.say("What do you make of the trading behind it?")

    assert buyers[0]["net_amount"] == pytest.approx(net)
    for ranked, key, sign in (
        (buyers, "net_amount", 1),
        (sellers, "net_amount", -1),
        (market["net_buyers"], "net_quantity", 1),
    ):
        sizes = [sign * row[key] for row in ranked]
        assert sizes == sorted(filter(lambda size: size > 0, sizes), reverse=True) != []
    assert answer.startswith(said)
    assert "net rupees say more than net units" in answer
    assert "how_ranked" not in await program.call("get_broker_activity", symbol="NABIL")


async def test_the_markets_chart_has_the_cards_net_buyers_and_sellers(program, drawn):
    market = await program.call("get_broker_activity")
    await program.say("/floorsheet")

    ranked = [*market["net_buyers_in_rupees"], *reversed(market["net_sellers_in_rupees"])]
    assert [bar.size for bar in drawn[0].bars] == [row["net_amount"] for row in ranked]


async def test_a_securitys_chart_marks_the_broker_that_was_asked_about(program, drawn):
    own = await program.call("get_broker_activity", symbol="NABIL", broker=58)
    await program.say("/broker 58 NABIL")

    [marked] = [bar for bar in drawn[0].bars if bar.label.startswith("» 58")]
    assert marked.size == own["broker_position"]["net_quantity"]


@pytest.mark.parametrize("topic", ["lock-in", "हकप्रद", "merger", "agm"])
async def test_the_demo_has_news_on_each_topic_that_people_search_for(program, topic):
    assert "[Demo]" in await program.say(f"/news {topic}")
