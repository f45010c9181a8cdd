"""How newcomers put things: one test for each kind of message."""

import pytest

from agent.everyday.reader import reader
from tests.agent.everyday.test_reading import line_for
from tests.market.listed import real_names


def offered(text):
    return [each.line for each in reader().nearest(text, reader().terms(text, real_names()))]


def after_nabil(text):
    sure = reader().read(text, reader().terms(text, real_names()), "NABIL")
    return sure and sure.line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("break even for 100 NABIL bought at 420", "cost 100 NABIL 420"),
        ("what is my break even if I buy 100 NABIL at 420", "cost 100 NABIL 420"),
        ("break even NABIL 100 at 550", "cost 100 NABIL 550"),
        ("profit on 500 UPPER bought at 190 sold at 210", "net 500 UPPER 210 wacc 190"),
        ("UPPER 500 kitta 190 ma kineko 210 ma beche nafa kati", "net 500 UPPER 210 wacc 190"),
        ("break even for my 100 NABIL", None),
        ("bought 500 UPPER 190 sold 210 profit", None),
    ],
)
def test_a_sum_on_a_trade_is_worked_out_and_not_recorded(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("mero 2019 ma kineko NICA 150 kitta cha, rate yaad chaina", "hold 150 NICA"),
        ("नबिल २०७२ सालमा किनेको हो", "hold NABIL"),
        ("मैले २०७२ सालमा नबिलको ५०० कित्ता ४५० मा किनेको थिएँ", "hold 500 NABIL 450"),
        ("I bought 100 NABIL in 2019", "hold 100 NABIL"),
        ("NICA 10 kitta 2019 ma kine", "bought 10 NICA 2019"),
        ("2050 ma kine NICA 10 kitta", "bought 10 NICA 2050"),
        ("NABIL 2080 sal ko chart", "chart NABIL 2080"),
    ],
)
def test_a_year_is_told_from_a_price(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("aama ko lagi pani Jhalak ko ipo bhare", "applied jhalak account aama"),
        ("maile Jhalak Cement ma 10 kitta apply gare", "applied 10 jhalak cement"),
        ("Jhalak ma aama lai paryo", "allotted jhalak account aama"),
        ("aama lai Jhalak ko ipo parena", "allotted not jhalak account aama"),
        ("Sita ko lagi Jhalak ko ipo bhare", None),
        ("mero ra aama ko Jhalak ko ipo bhare", None),
        ("mobile ma 10 kitta apply gare", None),
        ("aama lai Jhalak ko ipo parena?", None),
    ],
)
def test_an_ipo_is_noted_in_the_right_account(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("aama ko account thapnus", "accounts"),
        ("shrimati ko khata banaunu", "accounts"),
        ("budi ko account pani rakhna cha", "accounts"),
        ("aama ko bank account banaunu", None),
    ],
)
def test_adding_a_relatives_account_opens_the_accounts(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("वार्षिक प्रतिफल कति भयो?", "performance"),
        ("kati nafa bhayo", "portfolio"),
        ("mero portfolio le NEPSE bhanda ramro garyo?", "performance"),
        ("yesko barsik pratifal kati", "history NABIL 1y"),
    ],
)
def test_ones_own_results_are_not_those_of_the_last_company(text, line):
    assert after_nabil(text) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("ipo bharna k k chahincha", "guide apply_ipo"),
        ("kati paisa lagcha ipo bharna", "guide apply_ipo"),
        ("ma student ho, IPO bharna man cha, k k chaincha?", "guide apply_ipo"),
        ("लाभांशमा कति कर लाग्छ?", "guide dividend"),
        ("बोनस सेयरमा कर लाग्छ?", "guide bonus"),
        ("mero dividend ma kati tax katyo", None),
    ],
)
def test_what_an_ipo_takes_and_the_tax_on_dividends_come_from_the_guide(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("मसँग नबिल बैंकको ५०० कित्ता छ", "hold 500 NABIL"),
        ("ma sanga GBIME 150 kitta cha", "hold 150 GBIME"),
        ("मलाई नबिलबाट १४२५ रुपैयाँ लाभांश आयो", "received dividend 1425 NABIL"),
        ("I have 100 NABIL shares, what now", None),
        ("I got 10 bonus from NABIL", None),
    ],
)
def test_a_holding_or_a_dividend_is_offered_for_the_record(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("म्युचुअल फण्डहरू देखाउनुहोस्", "nav"),
        ("upcoming mutual funds list", None),
    ],
)
def test_funds_are_listed(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("compare NABIL, NICA and ADBL", "compare NABIL vs NICA vs ADBL"),
        ("compare NABIL and EBL price", "history NABIL vs EBL"),
        ("compare NABIL and EBL over 6 months", "history NABIL vs EBL 6m"),
        ("compare NABIL with nepse", "history NABIL vs NEPSE"),
    ],
)
def test_compare_gives_ratios_unless_prices_are_meant(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("NABIL 6 month chart with bollinger bands and 50 day EMA", "chart NABIL 6m bb ema50"),
        ("NABIL weekly chart with rsi", None),
    ],
)
def test_a_chart_takes_a_period_with_its_indicators(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    "text",
    [
        "I sold 100 NABIL at 500 in 2019",
        "I bought 10 NABIL at 500 last month",
        "buwa le 10 kitta NABIL 500 ma kineko",
        "sathi ko lagi Jhalak ko ipo bhare",
    ],
)
def test_no_button_offers_a_record_that_drops_the_time_or_the_person(text):
    assert not {line.split()[0] for line in offered(text)} & {"bought", "sold", "applied"}
