"""How a text is read into figures, dates and sentences."""

from datetime import date

import pytest

from agent.answer_check.reading.sentences import sentences_in, whole_sentences
from tests.agent.answer_check.conversation import TODAY


def clauses(text):
    return [clause for sentence in sentences_in(text) for clause in sentence.clauses]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Rs.545.50, up 3.5 (0.64%) on 38,251 units.", [545.5, 3.5, 0.64, 38251]),
        ("रु १,२३,४५६.७ र ४.१३ अर्बको कारोबार, २ प्रतिशत", [123456.7, 4.13e9, 2]),
        ("1 lakh 20 hajar, Rs 5, 7 kitta, **NPR1200**", [120000, 5, 7, 1200]),
        ("On 2026-08-21 (5 Bhadra 2083), 21 August 2026 and Aug 21, at 11:00", []),
        ("२०८३ भदौ ५ गते, आ.व. २०८२/८३, ५२ हप्ते, ३६५ दिन", []),
        ("1. NBF2 and GBILD86/87\n12) 52w low, 52-week, RSI (14), Q3, 200-day, 22 May", []),
        ("It may 25 be; it closed at 545. 30 days on", [25, 545]),
        ("about twelve hundred rupees, or five hundred and forty-five rupees", [1200, 545]),
        ("two point five percent, but one of the two banks", [2.5]),
        ("साढे सात सय रुपैयाँ, डेढ लाख, पाँच सय पैंतालीस रुपैयाँ, सात सय छ", [750, 150000, 545, 700]),
        ("barha sau, dui hajar tin saya rupaiya, das pratishat", [1200, 2300, 10]),
        ("one and a half lakh, or a thousand rupees", [150000, 1000]),
    ],
)
def test_figures_are_told_from_other_numbers(text, values):
    assert [float(f.value) for clause in clauses(text) for f in clause.figures] == values


@pytest.mark.parametrize(
    ("text", "signs"),
    [("-0.64% (+Rs 3, Rs -2)", [-1, 1, -1]), ("20-30%, 8+4%", [0] * 4), ("- 5%", [0])],
)
def test_a_dash_is_a_minus_only_where_it_joins_nothing(text, signs):
    assert [figure.sign for clause in clauses(text) for figure in clause.figures] == signs


@pytest.mark.parametrize(
    "text",
    [
        "2026-08-24",
        "24 Aug",
        "August 24, 2026",
        "8 Bhadra 2083",
        "२०८३ भदौ ८ गते",
        "२४ अगस्टमा",
        "2083-05-08",
    ],
)
def test_a_date_is_read_in_either_calendar(text):
    [written] = [day for clause in clauses(text) for day in clause.dates]

    assert written.near(TODAY) == date(2026, 8, 24)


@pytest.mark.parametrize(
    ("unfinished", "whole"),
    [
        ("It is at Rs. 612.", ""),
        ("It is Rs. 612.30. That", "It is Rs. 612.30. "),
        ("A\n2. B", "A\n"),
    ],
)
def test_a_sentence_is_whole_only_once_nothing_can_change_its_figure(unfinished, whole):
    assert whole_sentences(unfinished) == whole
