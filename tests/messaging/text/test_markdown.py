"""How the model's Markdown is laid out as styled text."""

import pytest

from messaging.text.markdown import read_markdown


def styles(markdown):
    styled = read_markdown(markdown)
    return [(mark.style, styled.text[mark.start : mark.end], mark.url) for mark in styled.marks]


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("# Banks\nTwo rose.\n\nOne fell.", "Banks\nTwo rose.\n\nOne fell."),
        ("Top:\n- a\n  - b\n* c", "Top:\n• a\n  • b\n• c"),
        ("3. NABIL\n7) EBL", "3. NABIL\n7. EBL"),
        ("545.", "545."),
        ("> Be\n> careful\n\n---\n```py\n1 < 2\n```", "Be\ncareful\n\n————————\n1 < 2"),
        ("| Name | **Rs** |\n|-|-:|\n| NABIL | 545 |", "Name  | Rs\n------+----\nNABIL | 545"),
        ("**2*3*4** \ue000 a||b||", "2*3*4 \ue000 a||b||"),
    ],
)
def test_layout(markdown, text):
    assert read_markdown(markdown).text == text


def test_each_style_covers_its_own_words():
    assert styles("## A *b*\n~~c~~ [d](https://a.co) ![e](https://b.co) [](https://c.co)") == [
        ("bold", "A b", ""),
        ("italic", "b", ""),
        ("strikethrough", "c", ""),
        ("link", "d", "https://a.co"),
        ("link", "e", "https://b.co"),
        ("link", "https://c.co", "https://c.co"),
    ]


def test_bold_inside_bold_is_one_style():
    assert styles("**" * 200 + "a" + "**" * 200) == [("bold", "a", "")]


@pytest.mark.parametrize(
    "markdown",
    [
        "> " * 50 + "NABIL",
        '[a](https://a.co "a title")',
        "|a" * 300 + "\n" + "|-" * 300 + "\nb" * 300,
    ],
    ids=["too deep", "a link's title", "a huge table"],
)
def test_what_cannot_be_laid_out_is_shown_as_it_was_written(markdown):
    assert read_markdown(markdown).text == markdown


def test_one_long_cell_does_not_widen_every_row():
    markdown = "a|b\n-|-\n" + "x" * 2000 + "|y\n" + "c|d\n" * 100

    assert len(read_markdown(markdown).text) < 3 * len(markdown)
