"""Each figure and date is judged against the facts of its own subject."""

import pytest

from agent.answer_check.check import before_any_objection, without_objections
from agent.answer_check.reading.sentences import whole_sentences
from tests.agent.answer_check.conversation import (
    DIVIDENDS,
    EBL,
    HISTORY,
    MARKET,
    NABIL,
    PORTFOLIO,
    check_of,
    objections,
    result,
)

RESULTS = (NABIL, EBL, DIVIDENDS, HISTORY, MARKET, PORTFOLIO)

# Each true answer has a twin with one fault.
TWINS = {
    "subject": [
        (
            "NABIL closed at Rs 612.30 and EBL at Rs 791.",
            "NABIL closed at Rs 791 and EBL at Rs 612.30.",
        ),
        (
            "NABIL and EBL closed at Rs 612.30 and Rs 791.",
            "NABIL and NTC closed at Rs 612.30 and Rs 791.",
        ),
        ("Rs 791 for Everest Bank.", "Rs 791 for Nabil Bank."),
        ("नबिलको मूल्य रु ६१२.३० छ।", "एभरेष्टको मूल्य रु ६१२.३० छ।"),
        (
            "**EBL**\n- Price: Rs 791\n\n**NABIL**\n- Price: Rs 612.30",
            "**EBL**\n- Price: Rs 612.30\n\n**NABIL**",
        ),
        (
            "```\n      NABIL EBL\nPrice 612.3 791\n```",
            "```\n      NABIL EBL\nPrice 791 612.3\n```",
        ),
        (
            "| Share | Price |\n|---|---|\n| EBL | 791 |",
            "| Share | Price |\n|---|---|\n| NABIL | 791 |",
        ),
        ("Hydropower fell 0.83%.", "Banking fell 0.83%."),
        ("Your portfolio is worth Rs 98,765.40.", "Your portfolio is worth Rs 67,353."),
        ("CHCL lost 6.12% while NEPSE gained 2.84%.", "NEPSE lost 6.12% while CHCL gained 2.84%."),
    ],
    "measure": [
        ("NABIL's 52-week high is Rs 688.", "NABIL is trading at Rs 688."),
        ("NABIL's 52-week high is Rs 688.", "NABIL's 52-week high is Rs 621.40."),
        ("NABIL: high Rs 621.40, low Rs 608.20", "NABIL: high Rs 608.20, low Rs 621.40"),
        ("NABIL fell from Rs 617 to Rs 612.30.", "NABIL aaja Rs 617 ma banda bhayo."),
        ("EBL le 7% bonus ra 13% nagad diyo.", "EBL le 13% bonus ra 7% nagad diyo."),
        ("EBL: 20% (बोनस 7%, नगद 13%)", "EBL: 20% (बोनस 13%, नगद 7%)"),
        ("NABIL को दिनको हाई रु 621.40 हो।", "NABIL को दिनको हाई रु 688 हो।"),
        ("EBL paid 4.5% cash for 2080/81.", "EBL paid 4.5% cash for 2081/82."),
        ("CHCL's 50-day average is Rs 481.62.", "CHCL's 50-day average is Rs 476.15."),
        ("CHCL is down 6.12% in 6 months.", "CHCL is down 6.12% today."),
        ("You put in Rs 90,112.50.", "You put in Rs 98,765.40."),
        ("You lost Rs 312.60 today.", "Your total loss is Rs 312.60."),
    ],
    "direction": [
        ("NABIL fell Rs 4.70 (0.76%).", "NABIL rose Rs 4.70 (0.76%)."),
        ("NABIL: -0.76%", "NABIL: +0.76%"),
        ("EBL 1.15% uklera banda bhayo.", "NABIL 0.76% uklera banda bhayo."),
        ("चिलिमे ६.१२% घट्यो।", "चिलिमे ६.१२% बढ्यो।"),
        ("NTC ma Rs 467.50 ghata chha.", "NTC ma Rs 467.50 nafa chha."),
        ("74 rose and 203 fell.", "203 rose and 74 fell."),
        ("NABIL fell today, to Rs 612.30.", "NABIL rose today, to Rs 612.30."),
    ],
    "date": [
        ("EBL's book close was on 12 October 2025.", "EBL's book close was on 12 November 2025."),
        ("EBL को बुक क्लोज २६ असोज २०८२ मा थियो।", "EBL को बुक क्लोज २६ कात्तिक २०८२ मा थियो।"),
        (
            "EBL closed at Rs 791 on 21 Aug (5 Bhadra).",
            "EBL closed at Rs 791 on 21 Aug (6 Bhadra).",
        ),
        ("EBL closed at Rs 791 on Friday 21 Aug.", "EBL closed at Rs 791 on Thursday 21 Aug."),
        ("EBL closed at Rs 791 on 21 Aug.", "EBL closed at Rs 791 on 20 Aug."),
    ],
    "rounding and words": [
        ("NABIL is at about six hundred rupees.", "NABIL is at about twelve hundred rupees."),
        ("नबिल करिब छ सय रुपैयाँमा छ।", "नबिल साढे सात सय रुपैयाँमा छ।"),
        ("Turnover was Rs 3.87 arba.", "Turnover was Rs 3.87 crore."),
        ("About 1,20,000 NABIL units traded.", "About 2,20,000 NABIL units traded."),
        ("NABIL is at Rs 612.", "NABIL is at Rs 621."),
        ("You hold thirty-six shares of NTC.", "You hold sixty-three shares of NTC."),
        ("हातमा करिब नौ हजार रुपैयाँ छ।", "हातमा करिब पच्चीस हजार रुपैयाँ छ।"),
    ],
    "sum": [
        (
            "EBL gave 7% bonus and 13% cash, 20% in all.",
            "EBL gave 7% bonus and 13% cash, 23% in all.",
        ),
        (
            "EBL is at Rs 791, so 5% lower is Rs 751.45.",
            "EBL is at Rs 791, so 5% lower is Rs 741.45.",
        ),
        (
            "Your 110 NABIL at Rs 612.30, sold at Rs 650 if it gets there, make Rs 71,500.",
            "Your 110 NABIL would make Rs 71,900.",
        ),
        (
            "NABIL is at Rs 612.30 and EBL at Rs 791, Rs 178.70 more.",
            "NABIL is at Rs 612.30 and EBL at Rs 791, Rs 187.70 more.",
        ),
    ],
    "rule": [
        ("The daily circuit is 15%.", "The daily circuit is 10%."),
        ("The circuit was 10% before April.", "The circuit was 12% before April."),
        (
            "Broker commission is 0.36% up to Rs 50,000.",
            "Broker commission is 0.6% up to Rs 50,000.",
        ),
        ("SEBON शुल्क ०.०१५% र DP शुल्क रु २५ लाग्छ।", "SEBON शुल्क ०.०१५% र DP शुल्क रु ५० लाग्छ।"),
        ("Long-term capital gains tax is 7.5%.", "Long-term capital gains tax is 10%."),
        ("Dividend ma 5% tax lagchha.", "Dividend ma 15% tax lagchha."),
    ],
    "teaching": [
        ("CHCL's RSI is 41.37; under 30 is called oversold.", "CHCL's RSI is 30."),
        ("Say NABIL falls to Rs 480.", "Say NABIL closed at Rs 480 today."),
        ("If EBL reaches Rs 850, I can tell you.", "EBL reached Rs 850."),
        ("Missing EDIS costs a penalty of 20%.", "NABIL is up 20% this year."),
    ],
}
PAIRS = [pytest.param(*pair, id=kind) for kind, pairs in TWINS.items() for pair in pairs]


@pytest.mark.parametrize(("true", "faulty"), PAIRS)
def test_a_true_answer_passes_and_its_faulty_twin_does_not(true, faulty):
    check = check_of(*RESULTS)

    assert check.judge(true).unsupported == []
    assert check.judge(faulty).unsupported


def test_an_objection_names_the_clause_and_the_facts_that_it_conflicts_with():
    [objection] = objections("A quiet day, and NABIL closed at Rs 791.", NABIL, EBL)

    assert objection == (
        "“and NABIL closed at Rs 791.”: Rs 791 is not what this clause makes it. "
        "In the results, EBL's price is 791; NABIL's price is 612.3"
    )


def test_the_users_figures_may_be_summed_but_do_not_set_a_price():
    question = "I have 200 NABIL and want 100 more. Is it at 640?"

    assert objections("You would have 300 units.", NABIL, question=question) == []
    assert objections("Yes, NABIL closed at Rs 640.", NABIL, question=question)


def test_a_result_may_be_rounded_up_to_whole_units_and_used_again():
    needed = result("calculate", {"expression": "100*(800-700)/(700-612.3)"}, result=114.0251)
    cost = result("calculate", {"expression": "115*612.3"}, result=70414.5)
    question = "100 NABIL at 800, how many more for an average of 700?"

    assert objections("115 kitta, Rs 70,414.50.", NABIL, needed, cost, question=question) == []


@pytest.mark.parametrize(
    ("question", "text", "passes"),
    [
        ("what is a P/E ratio?", "A price of Rs 480 over an EPS of Rs 16 is a P/E of 30.", True),
        ("पीई भनेको के हो?", "भाउ रु ४८० र EPS १६ भए पीई ३० हुन्छ।", True),
        ("what is a BOID?", "16 अङ्कको BOID, T+2 मा, top 5", True),
        ("what is a P/E ratio?", "NABIL's P/E is 31.", False),
        ("नबिलको पीई राम्रो हो?", "यसको पीई ३१ छ।", False),
        ("is chilime cheap?", "It is Rs 311.", False),
        ("was nepse higher last year?", "It was 2,999.", False),
    ],
)
def test_with_no_lookup_only_teaching_passes(question, text, passes):
    assert (objections(text, question=question) == []) == passes


@pytest.mark.parametrize(
    ("passes", "held"),
    [
        ("It is at Rs. 612.30. That is all! ", "It was Rs 612.39 once. Then it rose. "),
        ("भाउ रु. ६१२.३० छ। ", "कारोबार ६१२.३० करोड भयो। त्यति हो। "),
        ("1. **Rs 612.30.** Good\n", "2. Rs 612 lakh\n3. More\n"),
        ("Here it is. ", "Buy NABIL now. It is Rs 612.30. "),
    ],
)
def test_wherever_a_draft_has_got_to_only_checked_sentences_show(passes, held):
    text, check, shown = passes + held, check_of(NABIL), []
    for length in range(len(text) + 1):
        sentences = whole_sentences(text[:length])
        shown.append(before_any_objection(sentences, check.judge(sentences)))

    assert all(passes.startswith(part) for part in shown)
    assert shown[-1] == passes
    assert shown == sorted(shown, key=len)


@pytest.mark.parametrize(
    ("text", "sound"),
    [
        ("It is at Rs 612.30. It rose 0.76%.\nThat is all.", "It is at Rs 612.30. \nThat is all."),
        (
            "NABIL:\n- Price: Rs 612.30\n- EPS: Rs 44\n- Low: 608.20",
            "NABIL:\n- Price: Rs 612.30\n- Low: 608.20",
        ),
        ("It is at Rs 612.30.\n\nAlso:\n- EPS: Rs 44", "It is at Rs 612.30."),
    ],
)
def test_cutting_out_what_is_wrong_leaves_the_sound_sentences(text, sound):
    assert without_objections(text, check_of(NABIL).judge(text)) == sound
