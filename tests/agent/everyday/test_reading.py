"""What a plain message is read as."""

from pathlib import Path

import pytest

from agent.commands import COMMANDS
from agent.everyday.intents import OPEN, listed_under, load_examples, load_intents, tables
from agent.everyday.lexicon import spelling_key
from agent.everyday.reader import LONGEST, reader
from agent.everyday.slots import SLOTS, slots_in
from messaging.words import catalogue
from tests import everyday
from tests.market.listed import real_names
from tests.shared import shared

_FOUND_BY_CODE = {"name", "number", "period", "date", "fiscal_year", "calendar_year", "question"}


def line_for(text):
    sure = reader().read(text, reader().terms(text, real_names()))
    return sure and sure.line


@pytest.mark.parametrize(
    "file",
    [
        lambda: shared("everyday.jsonl"),
        lambda: Path(__file__).with_name("unseen_messages.jsonl"),
        lambda: Path(__file__).with_name("unseen_messages_of_every_kind.jsonl"),
        lambda: Path(__file__).with_name("more_unseen_messages_of_every_kind.jsonl"),
    ],
    ids=["168", "270", "300", "300 more"],
)
def test_three_in_four_unseen_messages_are_right_and_at_most_one_in_a_hundred_misread(file):
    messages = everyday.load(file())

    right, misread = everyday.shares(messages, [everyday.judge(m)[0] for m in messages])

    assert right >= 0.75
    assert misread <= 0.01


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("500 ma 10 kitta NABIL kine", "bought 10 NABIL 500"),
        ("हिजो चिलिमे ५ सय कित्ता रु ४९५.५० मा बेचें", "sold 500 CHCL 495.50 yesterday"),
        ("bought 1,000 EBL at Rs.1,200 on 2083-05-05", "bought 1000 EBL 1200 2083-05-05"),
        ("how much if I sell 100 NTC at 900, wacc 700", "net 100 NTC 900 wacc 700"),
        ("nabil ma stoploss 450 rakhdeu", "alert NABIL below 450"),
        ("tell me when NEPSE goes above 3000", "alert NEPSE above 3000"),
        ("prime bank ko 6 mahina ko chart", "chart PCBL 6m"),
        ("garima ko bonus kati", "dividends GBBL"),
        ("सानिमा माईको लाभांश", "dividends SHPC"),
        ("my tax for last year", "report last year"),
        ("bholi bajar khulxa?", "calendar tomorrow"),
        ("what is the P/E of EBL", "company EBL"),
        ("what is P/E", "guide pe"),
        ("NABIL vs EBL", "history NABIL vs EBL"),
        ("nabil ra ebl ko pe tulana gara", "compare NABIL vs EBL"),
        ("एभरेस्ट बैंकको त्रैमासिक नाफा", "company EBL chart"),
        ("RAWA ko lock in kahile sakinchha", "news RAWA lock in"),
        ("send NABIL AGM pdf", "attachment NABIL AGM"),
        ("what is nepse's all-time high?", "ath"),
        ("NABIL highest ever", "ath NABIL"),
        ("send the file of NABIL book close notice", "attachment NABIL book close"),
        ("NABIL q4 report", "company NABIL chart"),
        ("my return vs nepse this year", "performance ytd"),
        ("mero nabil ko karobar", "ledger NABIL"),
        ("how many accounts do I have", "accounts"),
        ("which accounts have applied for SARBTM", "checklist SARBTM"),
        ("I applied for 10 kitta SARBTM", "applied 10 SARBTM"),
        ("is there a web link", "web"),
        ("hi, show my portfolio", "portfolio"),
        ("I bought 10 NABIL at 500, add it to my portfolio", "bought 10 NABIL 500"),
        ("my p&l", "portfolio"),
        ("my NABIL", "portfolio NABIL"),
        ("मेरो नबिल कति छ", "portfolio NABIL"),
        ("how many EBL shares do I have", "portfolio EBL"),
        ("my NABIL trades", "ledger NABIL"),
        ("my EBL dividends last year", "dividends mine EBL last year"),
        ("what did I receive from Nabil in dividends last year?", "dividends mine NABIL last year"),
        ("एनएमबी सुलभ फन्डको लाभांश", "dividends एनएमबी सुलभ फन्ड"),
        ("SEF fund ko nav", "nav SEF"),
        ("NABIL SEF fund chart", "chart NABIL vs SEF"),
        ("NABIL ko promoter holding kati cha", "compare NABIL"),
        ("what is the NPL of NABIL", "compare NABIL"),
        ("API ले हालै कुनै सूचना निकालेको छ?", "news API"),
        ("which stocks hit upper circuit today", "screen limit:up"),
        ("aama sanga 40 kitta HDL cha, wacc 1500", "hold 40 HDL wacc 1500 account aama"),
        ("rename account main to buwa", "accounts rename main to buwa"),
        ("main khata ko naam kanchi ma phernus", "accounts rename main to kanchi"),
        ("आमा खाताको नाम ममी मा फेर्नुस्", "accounts rename आमा to ममी"),
        ("rename ama to mummy", "accounts rename ama to mummy"),
        ("merge ama into aama", "accounts merge ama to aama"),
        ("बुबालाई बुवा खातामा गाभ्नुस्", "accounts merge बुबा to बुवा"),
    ],
)
def test_a_message_becomes_a_command_line(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    "text",
    [
        "I bought 10 NABIL for 5000",
        "I bought 10 NABIL at 500 last week",
        "I bought 10 NABIL at $5",
        "I bought 10 NABIL at -500",
        "I bought twenty five NABIL at 500",
        "I bought 10 NABIL at 500 and 20 EBL at 600",
        "I did not buy 10 NABIL at 500",
        "buwa le 10 kitta NABIL 500 ma kinyo",
        "Ramesh bought 10 NABIL at 500",
        "रामले नबिल १० कित्ता ५०० मा किन्यो",
        "bought 10 NABIL, 5000 total",
        "buy 10 NABIL at 500",
        "I paid 500 for NABIL",
        "bought 10 NABIL at 500 in account aama",
        "NABIL chart and dividend",
        "xyzzy dividend",
        "compare NABIL, xyzzy and EBL",
        "alert me when NABIL falls 5% from here",
        "remove my NABIL alert at 600",
        "NABIL return since January",
        "mail my portfolio to me",
        "should I sell my NABIL",
        "why is my NABIL down",
        "do not merge account ama into aama",
        "aama khata ma ama lai gabha",
        "merge accounts ama, buwa and didi",
        "merge NABIL and EBL",
        "nabil promoter 100 kitta 300 ma kine",
        "nabil promoter ko chart",
        "my friend holds 40 HDL at wacc 1500",
        "what is a merger",
        "what is nepse today and alert me when NABIL hits 600",
        "top brokers and NABIL news",
        "NABIL news and price",
        "how much is my sip worth",
        "am I beating FD",
        "was I allotted 10 kitta SARBTM",
        "SARBTM ipo ko barema bujhna paryo",
        "I applied 100 units in NABIL auction",
        "can I use tms on my laptop",
        "portfolio " + "please " * LONGEST,
    ],
)
def test_what_is_unclear_is_not_acted_on(text):
    assert line_for(text) is None


@pytest.mark.parametrize("spellings", ["chha cha xa छ", "bhayo vayo भयो", "barsa barsha वर्ष"])
def test_spellings_that_sound_alike_share_a_key(spellings):
    assert len({spelling_key(word) for word in spellings.split()}) == 1


def test_every_intent_has_examples_and_names_what_exists():
    intents = load_intents()
    concepts = {name for table in tables() for name in table.get("words", {})} | _FOUND_BY_CODE

    assert {intent for _, intent in load_examples()} == {OPEN, *(i.name for i in intents.values())}
    assert listed_under("not_bare") <= COMMANDS.keys()
    for name, intent in intents.items():
        assert intent.forbidden.union(*intent.needs) <= concepts, name
        for line in intent.run:
            command = line.split()[0]
            assert command in COMMANDS
            assert slots_in(line).keys() <= SLOTS.keys()
            assert command in ("guide", "start") or f"readings.{intent.label}" in catalogue("en")
