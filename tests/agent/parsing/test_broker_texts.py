"""Reading brokers' texts, and dropping their client."""

import json
from datetime import date
from decimal import Decimal

import pytest

from agent.intake.client_details import without_client
from agent.parsing.broker_texts import is_from_a_broker, read_texts
from messaging.events import Address, Conversation, Message
from tests.shared import shared

TODAY = date(2026, 8, 21)
A = (
    "BNo.58 Purchased on 2026-08-20 2077123456 (NABIL 1,000 kitta @ 545,NTC 5 kitta @ 880.5)"
    " - BAmt.5,495.44"
)
B = "GITA KARKI bought NABIL,10@545;sold NTC,5@880;On 05/04 Bill No8384-17 .Pay Rs 5495.44.BNo 58"


def cleaned(text, quoted=""):
    conversation = Conversation(address=Address(platform="p", chat="1"), user="p:1")
    message = Message(conversation=conversation, text=text, quoted=quoted)
    return without_client(message, TODAY, 4000)


def test_the_sample_texts_give_their_trades():
    for line in shared("broker-sms.jsonl").read_text(encoding="utf-8").splitlines():
        sample = json.loads(line)
        [text] = read_texts(cleaned(sample["text"]).text, TODAY)
        assert [tuple(trade) for trade in text.trades] == [
            (t["side"], t["symbol"], t["quantity"], Decimal(str(t["rate"])))
            for t in sample["trades"]
        ]


@pytest.mark.parametrize(
    "text",
    [
        A,
        A.lower(),
        A.replace(" ", "\n"),
        A.replace(" ", "\u00a0"),
        A.replace(" @ ", "@").replace(" kitta", "kitta"),
        A.replace("BNo.58", "BNo 58:").replace("BAmt.", "BAmt: Rs. "),
        A.replace("2026-08-20", "2083/05/04"),
        A.replace("2077123456 ", "").replace(",NTC", ", NTC"),
        A.replace("@ ", "@ Rs. "),
        f"[20/08/2026, 16:02] Broker: {A} Thank you.",
    ],
)
def test_small_variations_read_the_same(text):
    [read] = read_texts(cleaned(text).text, TODAY)

    assert (read.day, read.broker, read.payable) == (date(2026, 8, 20), 58, Decimal("5495.44"))
    assert read.trades == (("buy", "NABIL", 1000, 545), ("buy", "NTC", 5, Decimal("880.5")))


@pytest.mark.parametrize("between", ["\n", " ", "\n\n"])
def test_several_texts_keep_their_own_figures(between):
    alone = [*read_texts(B, TODAY), *read_texts(A, TODAY)]

    assert read_texts(cleaned(between.join([B, A, B, A])).text, TODAY) == alone * 2
    assert alone[0].day == date(2026, 8, 20)


@pytest.mark.parametrize("whole", [A, B])
def test_a_text_cut_anywhere_gives_all_its_trades_or_none_and_never_its_client(whole):
    [complete] = read_texts(whole, TODAY)
    for end in range(36, len(whole)):
        message = cleaned(whole[:end], quoted=whole[:end])
        assert "GITA" not in message.model_dump_json()
        assert "207712" not in message.model_dump_json()
        for text in filter(None, read_texts(message.text, TODAY)):
            assert (text.trades, text.day) == (complete.trades, complete.day)


@pytest.mark.parametrize("damage", [("5 kitta", "five kitta"), ("880.5", "?"), ("08-20", "13-40")])
def test_a_partly_understood_text_is_left_out_whole(damage):
    texts = read_texts(cleaned(f"{A.replace(*damage)}\n{B}").text, TODAY)

    assert texts == [None, *read_texts(B, TODAY)]


@pytest.mark.parametrize(
    "text",
    [
        "/bought NABIL,10@500",
        "I bought NABIL,10@500",
        "/sold on 2026-08-20 NABIL 10 kitta @ 500",
        "what does BNo 58 mean?",
    ],
)
def test_a_users_own_words_are_left_alone(text):
    assert not is_from_a_broker(text)
