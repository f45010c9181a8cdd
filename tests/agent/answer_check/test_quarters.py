"""A report's figure must be given to its own quarter."""

import pytest

from tests.agent.answer_check.conversation import DATED, objections, result


def row(report, profit, eps):
    return {"report": report, "audited": False, "profit_year_to_date": profit, "eps": eps}


PROFILE = result(
    "get_company_profile",
    symbol="NABIL",
    price=612.3,
    eps=29.71,
    report="2082/83 Q3",
    trend=[
        row("2082/83 Q3", 3_340_000_000, 29.71),
        row("2082/83 Q2", 2_270_000_000, 26.38),
        row("2081/82 Q3", 2_910_000_000, 24.15),
    ],
    **DATED,
)
COMPARED = result(
    "get_fundamentals",
    companies=[
        {"symbol": "NABIL", "report": "2082/83 Q3", "profit": 3.34e9, "profit_year_before": 2.91e9}
    ],
)


@pytest.mark.parametrize(
    "text",
    [
        "NABIL's EPS was Rs {} in Q2 and Rs {} in Q3.",
        "NABIL's EPS rose from Rs {} in Q2 to Rs {} in Q3.",
        "In the second quarter, NABIL's EPS was Rs {}. In the third quarter, it was Rs {}.",
        "NABIL's EPS:\n- 2082/83 Q2: Rs {}\n- 2082/83 Q3: Rs {}",
        "| Report | EPS |\n| --- | --- |\n| 2082/83 Q2 | {} |\n| 2082/83 Q3 | {} |",
        "नबिलको ईपीएस दोस्रो त्रैमासमा रु {} र तेस्रो त्रैमासमा रु {} थियो।",
        "NABIL ko EPS dosro quarter ma Rs {} ra tesro quarter ma Rs {} thiyo.",
    ],
)
def test_two_quarters_figures_cannot_be_swapped(text):
    assert objections(text.format("26.38", "29.71"), PROFILE) == []
    assert len(objections(text.format("29.71", "26.38"), PROFILE)) == 2


@pytest.mark.parametrize("source", [PROFILE, COMPARED])
def test_the_same_quarter_of_two_years_cannot_be_swapped(source):
    text = "NABIL's profit was Rs {} arba in Q3 of 2082/83, against Rs {} arba in 2081/82 Q3."
    assert objections(text.format("3.34", "2.91"), source) == []
    assert len(objections(text.format("2.91", "3.34"), source)) == 2


@pytest.mark.parametrize(
    "text",
    [
        "NABIL reported a Q3 profit of Rs 3.34 arba.",
        "NABIL's EPS in Q3 was Rs 29.71, up from Rs 26.38.",
        "In Q3, NABIL's EPS rose from Rs 26.38 to Rs 29.71.",
        "NABIL's EPS was Rs 26.38 and Rs 29.71 in Q2 and Q3 respectively.",
        "NABIL's EPS was Rs 26.38 and Rs 29.71 in Q2 and Q3.",
        "In Q2 and Q3, NABIL's EPS was Rs 26.38 and Rs 29.71.",
        "NABIL's EPS is Rs 29.71, higher than in Q2.",
        "Since Q2, NABIL's EPS has risen to Rs 29.71.",
        "Compared with Q2, NABIL's EPS is up at Rs 29.71.",
        "After its Q2 report, NABIL's price is Rs 612.30.",
        "तेस्रो त्रैमासमा नबिलको ईपीएस रु 26.38 बाट बढेर रु 29.71 पुग्यो।",
    ],
)
def test_true_sentences_pass(text):
    assert objections(text, PROFILE) == []


def test_the_objection_names_the_right_report():
    [objection] = objections("NABIL's EPS in Q3 was Rs 26.38.", PROFILE)
    assert "26.38 in the report of 2082/83 Q2" in objection


def test_a_report_is_no_source_for_news_that_it_lacks():
    assert len(objections("NABIL's EPS was Rs 29.71, and its bad loans rose.", PROFILE)) == 1
