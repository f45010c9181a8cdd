"""An answer may give a screen's bounds and counts, but not as any share's figures."""

import pytest

from tests.agent.answer_check.conversation import objections, result

WHERE = [
    {"figure": "below_high_percent", "max": 6},
    {"figure": "pe", "min": 11, "max": 18},
    {"figure": "price", "max": 850},
    {"figure": "change_percent", "max": -2},
]
MATCH = {
    "symbol": "NABIL",
    "price": 612.3,
    "change_percent": -3.41,
    "pe": 16.42,
    "below_high_percent": 4.05,
    "volume": 9000,
}
SCREEN = result("screen_stocks", {"where": WHERE}, total=37, screened=263, matches=[MATCH])


@pytest.mark.parametrize(
    ("true", "faulty"),
    [
        ("I screened 263 shares today.", "I screened 264 shares today."),
        ("आज 263 सेयर जाँचिए।", "आज 263 कित्ता जाँचिए।"),
        ("Aja 37 share ma yo milyo.", "Aja NABIL ko 37 share kinbech bhayo."),
        ("37 shares passed today.", "Volume was 263 shares."),
        ("These are within 6% of their high:", "These are within 7% of their high:"),
        ("हाईबाट 6% भित्र रहेका सेयर:", "NABIL हाईबाट 6% तल छ।"),
        ("37 ota high ko 6% bhitra chhan.", "Sabai ko dividend 6% bhanda badhi chha."),
        ("NABIL is within 6% of its high.", "EBL is within 6% of its high."),
        ("All are less than 6% below their high.", "NABIL passed. It is 6% below its high."),
        ("NABIL has a P/E under 18.", "NABIL has a P/E of 18."),
        ("Their prices are under Rs 850 today.", "NABIL closed at Rs 850."),
        ("All fell more than 2% today.", "All rose more than 2% today."),
    ],
)
def test_a_true_answer_passes_and_its_faulty_twin_does_not(true, faulty):
    assert objections(true, SCREEN) == []
    assert objections(faulty, SCREEN)


@pytest.mark.parametrize(
    "screen",
    [
        ("screen_stocks", {"where": WHERE}, {"status": "error"}),
        result("screen_stocks", {"where": [{"figure": "no longer known", "max": 6}]}),
    ],
)
def test_a_screen_that_cannot_be_run_has_no_bounds(screen):
    assert objections("NABIL is within 6% of its high.", screen, result("x", **MATCH))
