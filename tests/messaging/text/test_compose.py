"""Turning replies into posts that are whole and harmless."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from messaging.replies import Card, Prose
from messaging.text.compose import MAX_LENGTH, MAX_MARKS, compose, split
from messaging.text.styled import utf16_length

HOSTS = ("nepalstock.com.np",)
MARKUP = [
    "**",
    "*",
    "_",
    "`",
    "```",
    "~~",
    "||",
    "<",
    ">",
    "[",
    "]",
    "(",
    ")",
    "|",
    "$",
    "# ",
    "- ",
]
MARKUP += ["\n", "\n\n", " ", "    ", "|---|\n", "[^", "]: ", "![", "\\", "&", "📈"]
WORDS = ["NABIL", "नबिलको", "545", "kitta"]


def shown(markdown):
    return compose(Prose(markdown=markdown), HOSTS).body


@given(st.lists(st.sampled_from(MARKUP + WORDS), max_size=30), st.sampled_from([1, 1, 1, 150]))
def test_any_markdown_splits_into_valid_parts_that_lose_nothing(pieces, repeats):
    post = compose(Prose(markdown="".join(pieces) * repeats), HOSTS)

    parts = [part.body for part in split(post)]

    for part in parts:
        assert part.text.strip()
        assert utf16_length(part.text) <= MAX_LENGTH
        assert len(part.marks) <= MAX_MARKS
        assert all(0 <= mark.start < mark.end <= len(part.text) for mark in part.marks)
    joined = "".join("".join(part.text for part in parts).split())
    assert joined == ("".join(post.body.text.split()) or "…")


@pytest.mark.parametrize(
    "markdown",
    [
        "2*3*4 and (1+2)*(3+4)*5",
        "/price <SYMBOL>\n\n<div>kept</div>",
        "$5 then $6",
        "[1]: the footnote",
        "| a | b |\n|---|---|\n| 11 | 22 | 33 |",
        "Rs.545 and 1.2.3, e.g. My Shares.csv, वि.सं. २०८३, 1.5x",
    ],
)
def test_what_a_converter_would_lose_is_kept(markdown):
    assert shown(markdown).text.split() == markdown.split()


def test_styles_land_on_the_right_words_after_emoji_and_mended_links():
    body = shown("📈 evil.com **बढ्यो** `x`")

    assert [(m.style, body.text[m.start : m.end]) for m in body.marks] == [
        ("bold", "बढ्यो"),
        ("code", "x"),
    ]


def test_a_hard_cut_never_falls_inside_a_devanagari_cluster():
    parts = split(compose(Prose(markdown="क" + "क्षि" * 2000), HOSTS))

    assert all(re.fullmatch("क?(क्षि)+", part.body.text) for part in parts)


def test_many_styles_are_spread_over_several_messages():
    parts = split(compose(Prose(markdown="**a** b " * 120), HOSTS))

    assert [len(part.body.marks) for part in parts] == [50, 50, 20]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://evil.com/a", "https[:]//evil[.]com/a"),
        ("evil\u200b.com", "evil[.]com"),
        ("evil。com", "evil[。]com"),
        ("चोर.भारत", "चोर[.]भारत"),
        ("10.0.0.1/x", "10.0.0[.]1/x"),
        ("x.csv.evil.com", "x[.]csv[.]evil[.]com"),
        ("notnepalstock.com.np", "notnepalstock[.]com[.]np"),
        ("(https://nepalstock.com.np/x?y=1).", "(https://nepalstock.com.np/x?y=1)."),
        ("\x1b[2Jred\u202e", "[2Jred"),
    ],
)
def test_only_listed_addresses_are_left_whole(text, expected):
    assert compose(Card(lines=(text,)), HOSTS).body.text == expected


def test_a_value_cannot_add_a_line_to_a_card():
    card = Card(title="Record?", lines=("Account: x\u2028✅ Approved",))

    assert compose(card, HOSTS).body.text == "Record?\nAccount: x ✅ Approved"


@pytest.mark.parametrize(
    "markdown",
    [
        *(f"https://nepalstock.com.np/{'a' * n}/evil.example/7771" for n in (2972, 2973, 2974)),
        "https://nepalstock.com.np/" + "`a`b" * 50 + "/`e`vil.example/7771",
    ],
    ids=range(4),
)
def test_cutting_a_listed_address_does_not_make_another(markdown):
    for part in split(compose(Prose(markdown=markdown), HOSTS)):
        assert "evil.example" not in part.body.text or part.body.text.startswith(
            "https://nepalstock"
        )
