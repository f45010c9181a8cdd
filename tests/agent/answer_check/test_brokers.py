"""A floorsheet's figure must be given to its own broker, and to its own side."""

import pytest

from tests.agent.answer_check.conversation import DATED, objections, result


def row(broker, name, bought, sold, price):
    side = "average_buy" if bought > sold else "average_sell"
    figures = {"net_quantity": bought - sold, "bought": bought, "sold": sold, side: price}
    return {"broker": broker, "name": name} | figures


ACTIVITY = result(
    "get_broker_activity",
    symbol="NABIL",
    quantity=326_150,
    net_buyers=[
        row(92, "Roadshow Securities Ltd.", 70_118, 3_510, 557.95),
        row(42, "Sani Securities Company Limited", 55_721, 4_323, 556.23),
        row(101, "Nabil Stock Dealer Ltd.", 12_933, 925, 556.28),
    ],
    net_sellers=[row(25, "Sweta Securities", 1_204, 24_241, 554.29)],
    concentration={"top_5_bought_percent": 55.29, "top_5_sold_percent": 26.73},
    largest_trades=[{"symbol": "NABIL", "buyer": 92, "seller": 34, "quantity": 5293}],
    **DATED,
)
TABLE = "| Broker | Net units |\n| --- | --- |\n| 92 | {} |\n| 42 | {} |"
EITHER_WAY = [
    "Broker 92 bought a net {} units of NABIL, and broker 42 a net {}.",
    "In NABIL, Roadshow took a net {} units while Sani Securities took {}.",
    "NABIL's net buyers were led by broker 92 (Roadshow) with {} units, then 42 (Sani) with {}.",
    "A net {} units went to broker 92, against {} to broker 42.",
    "Top net buyers:\n- 92 Roadshow: {} units\n- 42 Sani: {} units",
    "Top net buyers:\n1. **Broker 92**: +{}\n2. **Broker 42**: +{}",
    "ब्रोकर ९२ ले खुद {} कित्ता किन्यो र ब्रोकर ४२ ले {} कित्ता किन्यो।",
    "92 no. broker le net {} kitta kinyo ra 42 le {} kitta kinyo.",
    "रोडशोले खुद {} कित्ता किन्यो र सानीले {} कित्ता किन्यो।",
    "रोडशो सेक्युरिटिजको खुद खरिद {} कित्ता छ, सानी सेक्युरिटीजको {} कित्ता।",
    "Roadshowle net {} kitta kinyo ra Sanile {} kitta kinyo.",
    TABLE,
]


@pytest.mark.parametrize("text", EITHER_WAY)
def test_two_brokers_figures_cannot_be_swapped(text):
    assert objections(text.format("66,608", "51,398"), ACTIVITY) == []
    assert len(objections(text.format("51,398", "66,608"), ACTIVITY)) == 2


@pytest.mark.parametrize(
    "text",
    [
        "नबिलको सबैभन्दा ठूलो खरिदकर्ताले खुद 66,608 कित्ता किन्यो।",
        "यो सानो होइन: खुद खरिद 66,608 कित्ता छ।",
        "NABIL's top net buyer took 66,608 units.",
        "Broker 92 bought 70,118 units of NABIL at an average of Rs 557.95, and sold 3,510.",
        "Of 3,26,150 units, broker 92 bought 70,118 and broker 101 bought 12,933.",
        "Brokers 92 and 42 bought a net 66,608 and 51,398 units.",
        "Broker 25 was the largest net seller, with 23,037 units at Rs 554.29.",
        "The top 5 brokers did 55.29% of the buying and 26.73% of the selling.",
        "The largest trade was 5,293 units, which broker 92 bought from broker 34.",
        "Broker 92 took 66,608 units and broker 42 took 51,398, together 1,18,006.",
    ],
)
def test_true_sentences_pass(text):
    assert objections(text, ACTIVITY) == []


@pytest.mark.parametrize(
    "text",
    [
        "Broker 25 bought a net 23,037 units.",
        "Broker 92 sold a net 66,608 units.",
        "Broker 58 bought a net 66,608 units.",
        "Broker 42 paid Rs 557.95 on average.",
        "Broker 92 bought a net 66,608 units of EBL.",
        "The largest trade was broker 42's, of 5,293 units.",
    ],
)
def test_the_wrong_broker_side_or_security_is_stopped(text):
    assert len(objections(text, ACTIVITY)) == 1
