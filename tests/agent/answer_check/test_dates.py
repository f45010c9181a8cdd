"""Dates that a result gives only by way of another fact."""

import pytest

from tests.agent.answer_check.conversation import NABIL, objections, result

HISTORY = result(
    "get_price_history",
    symbol="CHCL",
    highest_close=533,
    highest_close_date="2026-03-22",
    lowest_close=458,
    lowest_close_date="2026-06-10",
    below_highest_close_percent=11.58,
    above_lowest_close_percent=2.9,
)
PERFORMANCE = result(
    "get_performance",
    contributors=[{"symbol": "EBL", "gain": 702}],
    since_index_begins={"start": "2025-07-23", "same_cash_in_nepse": {"return_percent": -11.59}},
)


@pytest.mark.parametrize(
    ("true", "faulty"),
    [
        ("CHCL March 22 ko Rs 533 bhanda 11.58% tala chha.", "CHCL March 22 ma Rs 458 low thiyo."),
        ("CHCL June 10 ko Rs 458 bhanda 2.9% mathi chha.", "CHCL's high was on 10 June."),
        ("I have NEPSE only from 23 July 2025.", "I have NEPSE only from 24 July 2025."),
        ("नेप्से 2025-07-23 देखि मात्र छ।", "You bought EBL on 23 July 2025."),
        ("NABIL's previous close was Rs 617 on 20 Aug.", "NABIL's close was Rs 617 on 19 Aug."),
        ("NABIL's previous close was Rs 617 on 20 Aug.", "NABIL closed at Rs 612.30 on 20 Aug."),
    ],
)
def test_a_true_date_passes_and_its_faulty_twin_does_not(true, faulty):
    assert objections(true, NABIL, HISTORY, PERFORMANCE) == []
    assert objections(faulty, NABIL, HISTORY, PERFORMANCE)
