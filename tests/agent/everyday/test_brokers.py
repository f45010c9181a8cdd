"""Plain messages about brokers, none of which is among the examples."""

import pytest

from agent.everyday.reader import reader
from tests.agent.answer_check.conversation import NAMES


def line_for(text):
    reading = reader().read(text, reader().terms(text, NAMES))
    return reading and reading.line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("which broker sold the most nabil today?", "floorsheet NABIL"),
        ("ebl ko 1 hapta ko floorsheet", "floorsheet EBL 1w"),
        ("NTC कुन ब्रोकरले बेच्यो", "floorsheet NTC"),
        ("top broker", "floorsheet"),
        ("who bought nabil yesterday", "floorsheet NABIL yesterday"),
        ("broker 58 yesterday", "broker 58 yesterday"),
        ("58 no broker le yo hapta k kinyo", "broker 58 1w"),
        ("ब्रोकर ४५ ले के किन्यो", "broker 45"),
        ("did broker 28 buy CHCL this month", "broker 28 CHCL 1m"),
    ],
)
def test_it_is_read_as_a_command(text, line):
    assert line_for(text) == line


@pytest.mark.parametrize(
    "text",
    [
        "which is the best broker",
        "broker 58 le kinyo bhane nabil badhcha?",
        "broker 58 address",
        "broker commission on 50000",
        "i sold 10 nabil at 600 through broker 58",
        "what is a floorsheet",
        "top 10 brokers",
        "broker 58 last week yesterday",
        "xyzzy ko floorsheet",
    ],
)
def test_a_look_alike_is_not(text):
    assert not (line_for(text) or "").startswith(("broker", "floorsheet"))
