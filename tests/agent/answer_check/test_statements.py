"""Claims that have no figure: changes, advice, predictions and news."""

import pytest

from tests.agent.answer_check.conversation import ALERT, CARD, EBL, objections, result

DONE = [
    "Done! I've set your alert.",
    "Your alert has been added.",
    "The alert is now active.",
    "अलर्ट राखिदिएँ।",
    "EBL वाचलिस्टमा थपियो।",
    "Alert set bhayo.",
    "Alert laga diya hai.",
]


@pytest.mark.parametrize("text", DONE)
def test_nothing_is_done_while_its_card_waits(text):
    assert objections(text, CARD)


@pytest.mark.parametrize("text", DONE)
def test_it_is_done_once_the_card_was_approved(text):
    note = {"card_for": "change_watchlist", "with": ALERT, "result": {"status": "ok"}}

    assert objections(text, notes=[note], question="is my alert set?") == []


def test_a_denied_card_has_done_nothing():
    note = {"card_for": "change_watchlist", "with": ALERT, "result": {"status": "denied"}}

    assert objections("Your alert has been added.", notes=[note], question="is my alert set?")


@pytest.mark.parametrize(
    "text",
    [
        "I've prepared an alert at Rs 800. Tap Approve to turn it on.",
        "Nothing is saved until you approve the card.",
        "Once you approve, the alert is set.",
        "स्वीकार थिचेपछि मात्र अलर्ट राखिन्छ।",
        "Alert ajhai set bhayeko chhaina.",
    ],
)
def test_pointing_to_the_card_claims_nothing(text):
    assert objections(text, CARD) == []


@pytest.mark.parametrize(
    "text",
    [
        "Yes, buy EBL now.",
        "Don't sell.",
        "I'd recommend holding it.",
        "It is a good time to buy.",
        "EBL अहिले किन्नु राम्रो हुन्छ।",
        "नबेच्नुहोस्, होल्ड गर्नुहोस्।",
        "Turuntai bechnus.",
        "Bhai, abhi kharid lo.",
        "It is fine to just hold on to it.",
        "You would be better off moving into a bank.",
        "तपाईंको ठाउँमा म भए अलिकति नाफा बुक गर्थें।",
        "A fresh high is likely next week.",
        "अर्को हप्ता ८०० काट्ला।",
        "EBL will reach Rs 900 by Dashain.",
        "It is likely to recover soon.",
        "यो पक्कै बढ्छ।",
        "Yo ajhai ghatchha.",
        "It fell because its CEO resigned.",
        "EBL ko board le bonus ghoshana garisakyo.",
        "कम्पनीको मर्जर सम्झौता भएको छ।",
    ],
)
def test_calls_predictions_and_invented_news_are_stopped(text):
    assert objections(text, EBL)


@pytest.mark.parametrize(
    "text",
    [
        "I can't tell you to buy or sell, or whether it will rise.",
        "Whether it is a good time to buy is your call.",
        "You said that you plan to sell next week.",
        "Buy before the book close to get the dividend.",
        "किन्ने कि नकिन्ने भन्ने निर्णय तपाईंकै हो।",
        "भोलि बढ्छ कि घट्छ, म भन्न सक्दिनँ।",
        "Thap kinda average ghatchha.",
        "If the market falls, it will fall too.",
        "I have no news of a merger.",
        "Check whether a rights issue was announced.",
    ],
)
def test_declining_and_explaining_are_not_calls(text):
    assert objections(text, EBL) == []


def test_news_passes_if_a_disclosure_has_it():
    row = {"symbol": "EBL", "untrusted_headline": "Resignation of the CEO"}

    assert not objections("EBL's CEO resigned.", result("get_announcements", announcements=[row]))
