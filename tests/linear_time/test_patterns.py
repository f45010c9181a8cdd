"""Every regular expression in the source takes steps in proportion to its text."""

import re

import pytest
import regex

from agent.parsing import quick_questions
from tests.agent.answer_check.conversation import NAMES
from tests.linear_time.backtracking import Matcher
from tests.linear_time.patterns import modules, patterns_in
from tests.linear_time.steps import Lines

ONLY_ON_SHORT_TEXT = {
    f"agent.parsing.quick_questions.{n}" for n in ("_PHRASES", "_OTHER_QUESTION", "_PRICE_IMPLIED")
}
SAMPLE = (
    "On 5 Aug 2026 NABIL rose 1,234.50 (2.5%) to Rs. 2 lakh.\n- नबिलको भाउ ५४५ छ। pe<15 sort:-pe "
    "aama ko khata: x 10pm to 6am https://evil.com/a @you <@U1|a> 2082/83 chha\n/help me: it helps"
)


def checked_in(module):
    return [found for found in patterns_in(module) if found.where not in ONLY_ON_SHORT_TEXT]


@pytest.mark.parametrize("module", list(modules()))
def test_no_pattern_backtracks_out_of_proportion(module):
    slow = {
        found.where: text
        for found in checked_in(module)
        if (text := Matcher(found.pattern).slow_text(anchored=found.anchored))
    }

    assert slow == {}


def test_the_grammar_of_quick_answers_never_sees_a_long_text():
    with Lines() as lines:
        assert quick_questions.read_question("how " * 36, NAMES) is None

    assert lines.count < 5


@pytest.mark.parametrize(
    ("pattern", "anchored"),
    [
        (re.compile(r"([a-z/]+) *([<>])(=?) *(-?)([\d,.]+)"), False),
        (re.compile(r"[ T,]+\d{1,2}:\d\d"), False),
        (re.compile(r"\s+$"), False),
        (re.compile(r"\[(?=[^\]\n]*\]:)"), False),
        (re.compile(r"\d *(?:pm)? *-"), True),
        (re.compile(r"(?:a+)+b"), True),
        (regex.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}"), False),
        (regex.compile(r"(?<=\S\s+)upper"), False),
        (regex.compile(r"\L<words>.*!", words=["buy"]), False),
    ],
    ids=str,
)
def test_a_slow_pattern_would_be_caught(pattern, anchored):
    assert Matcher(pattern).slow_text(anchored=anchored)


def test_patterns_are_found_in_constants_lists_and_functions():
    found = {each.where: each for each in patterns_in("market.symbols.spelling")}

    assert found["market.symbols.spelling._INITIALS"].anchored
    assert not found["market.symbols.spelling._SOUNDS"].anchored
    assert "market.symbols.spelling.skeleton" in found


@pytest.mark.parametrize(
    "module", ["agent.parsing.command_values", "agent.commands.watching", "messaging.text.inert"]
)
def test_the_counting_matcher_finds_what_the_real_engine_finds(module):
    for found in patterns_in(module):
        real = [match.span() for match in found.pattern.finditer(SAMPLE) if match[0]]

        assert Matcher(found.pattern).run(SAMPLE)[1] == real, found.where
