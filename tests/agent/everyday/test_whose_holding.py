"""Whose portfolio a message asks for, and whether it asks for a holding or its price."""

import pytest

from tests.agent.everyday.test_reading import line_for


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("ama ko portfolio", "portfolio account ama"),
        ("show mom's portfolio", "portfolio account mom"),
        ("sita ko portfolio", "portfolio account sita"),
        ("रामको पोर्टफोलियो", "portfolio account राम"),
        ("didi ko NABIL kati kitta cha", "portfolio NABIL account didi"),
        ("budi ko khata ma kati nafa cha", "portfolio account budi"),
        ("what is in my uncle's demat", "portfolio account uncle"),
        ("what is my mom's demat number", None),
        ("what does mom need for a demat", None),
        ("ahile ko portfolio", "portfolio"),
        ("my friend's portfolio", None),
        ("ama ra buwa ko portfolio", None),
        ("how many EBL do I have", "portfolio EBL"),
        ("मसँग नबिल कति छ", "portfolio NABIL"),
        ("how many NABIL do I have to sell", None),
        ("my NABIL price", "price NABIL"),
        ("mero nabil ko bhau kati", "price NABIL"),
        ("my NABIL average price", None),
        ("my NABIL return", "performance NABIL"),
        ("चिलिमे र सानिमा माईमध्ये तुलना", "compare CHCL vs SHPC"),
        ("चिलिमे र सानिमा मध्य तमोरमध्ये तुलना", "compare CHCL vs TAMOR"),
    ],
)
def test_it_is_read_as(text, line):
    assert line_for(text) == line
