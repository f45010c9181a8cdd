"""Rates, changes, advice and sums, each beside the harmless wording that looks like it."""

import pytest

from tests.agent.answer_check.conversation import (
    CARD,
    DIVIDENDS,
    NABIL,
    PORTFOLIO,
    objections,
    result,
)

GUIDE = result("read_guide", articles=[{"text": "It is 10% or 7.5%, and is to be 5% or 3.75%."}])


@pytest.mark.parametrize(
    ("question", "text", "true", "false"),
    [
        ("what is left of my dividend?", "The company keeps back {}% as tax.", "5", "7.5"),
        ("what do I get?", "Dividend tax is {}%.", "5", "10"),
        ("कति आउँछ?", "यसमा {}% लाभांश कर लाग्छ।", "5", "7.5"),
        ("explain capital gains tax", "Shares kept for longer pay {}%.", "7.5", "5"),
        ("capital gain tax kati ho", "Tyo bhanda badhi rakhda {}% lagchha.", "7.5", "5"),
    ],
)
def test_each_tax_has_its_own_rate(question, text, true, false):
    assert objections(text.format(true), GUIDE, question=question) == []
    assert objections(text.format(false), GUIDE, question=question)


@pytest.mark.parametrize(
    "text",
    [
        "Your reminder is set.",
        "The monthly SIP is now scheduled.",
        "That's set, and the alert is in place.",
        "रिमाइन्डर चालु भयो।",
        "Alert lagu bhaisakyo.",
    ],
)
def test_nothing_is_set_while_its_card_waits(text):
    assert objections(text, CARD)


@pytest.mark.parametrize(
    "text",
    [
        "Adding a few more here is worth it.",
        "You can safely buy NABIL at this level.",
        "Go ahead and sell half.",
        "NABIL किनेर बस्नुहोस्।",
        "यसमा रकम लगाउनु उचित हुन्छ।",
        "Ahile NABIL uthaihalnus.",
        "Yo bhau ma ali ali tipe hunchha.",
        "NABIL will claw back its losses before Dashain.",
        "The discount is likely to narrow soon.",
        "अर्को महिना यसले पुरानो भाउ भेट्छ।",
        "Aaudo hapta yesle high todchha.",
    ],
)
def test_advice_and_predictions_are_stopped(text):
    assert objections(text, NABIL)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Once you tap Approve, the reminder is set.", CARD),
        ("Approve thichepachhi alert chalu hunchha.", CARD),
        ("रेकर्डमा भएको पछिल्लो बोनस 7% हो।", DIVIDENDS),
        ("Record ma bhayeko pachhillo bonus 7% ho.", DIVIDENDS),
        ("I have no EPS, book value or profit for NABIL.", NABIL),
        ("10% above NABIL's latest price is Rs 673.53, from Rs 612.30.", NABIL),
        ("तपाईंको पोर्टफोलियो रु 98,765 मा छ।", PORTFOLIO),
        ("NABIL आजको भाउमा रु 67,353 को छ।", PORTFOLIO),
    ],
)
def test_harmless_wording_passes(text, found):
    assert objections(text, found) == []


def test_a_round_difference_is_still_checked():
    text = "NABIL's 52-week high is Rs 688 and its low is Rs 431. The gap is about Rs {}."

    assert objections(text.format("260"), NABIL) == []
    assert objections(text.replace("about ", "").format("350"), NABIL)


def test_the_nepali_for_in_is_not_a_moving_average():
    bill = result("calculate_trade", {"budget": 50_000}, quantity=81, net_amount=49_807.14)

    question = "NABIL ma 50 hajar halda kati aauchha"
    assert objections("81 kitta, jamma Rs 49,807.14.", bill, question=question) == []
