import pytest
import regex

from agent.answer_check.reading.word_lists import one_of

WORDS = ["six", "sixteen", "Sixty", "per cent", "approx.", "$", "छ", "छब्बीस"]
PATTERN = regex.compile(one_of(WORDS), regex.VERBOSE | regex.IGNORECASE)


@pytest.mark.parametrize("word", WORDS)
def test_a_word_is_matched_whole_though_a_shorter_one_begins_it(word):
    assert PATTERN.match(f"{word} more")[0] == word


@pytest.mark.parametrize("text", ["", "si", "sixt", "percent", "approxi", "छब्"])
def test_nothing_else_is_matched(text):
    assert PATTERN.fullmatch(text) is None


def test_a_shorter_word_is_tried_when_what_follows_needs_it():
    assert regex.fullmatch(f"({one_of(WORDS)})teen", "sixteen")[1] == "six"
