"""An application or an allotment is noted from a sentence, with no model."""

import pytest

from tests.agent.everyday.test_reading import line_for
from tests.fakes.open_data import offering


@pytest.fixture
def _an_open_ipo(open_data):
    notice = offering("Snow Rivers Limited", "4th - 8th Bhadra, 2083", "IPO to the general public")
    open_data.publish("ipo/upcoming.json", [notice])


@pytest.mark.usefixtures("_an_open_ipo")
@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("I applied for Snow Rivers IPO", "10"),
        ("maile snow ko ipo ma 30 kitta bhare", "30"),
        ("मैले Snow Rivers को आईपीओ भरें", "10"),
        ("I got 20 kitta in Snow Rivers Limited IPO", "20"),
        ("snow rivers ko ipo ma 10 kitta paryo", "10"),
        ("Snow Rivers को आईपीओमा २० कित्ता पर्यो", "20"),
    ],
)
async def test_a_sentence_ends_in_a_card(bot, text, units):
    [card] = await bot.say(text)

    assert "Snow Rivers" in card.text
    assert units in card.text
    assert len(card.buttons) == 2


@pytest.mark.usefixtures("_an_open_ipo")
async def test_a_name_that_is_not_found_is_chosen_from_the_open_ipos(bot):
    [asked] = await bot.say("स्नो रिभर्सको आईपीओमा २० कित्ता पर्यो")
    [card] = await bot.tap(asked, "Snow Rivers Limited")

    assert "Snow Rivers" in card.text
    assert "20" in card.text


@pytest.mark.parametrize(
    "text",
    [
        "I have not applied for Snow Rivers IPO",
        "have I applied for Snow Rivers IPO?",
        "snow ko ipo bharena",
        "buwa le snow ko ipo bhare",
        "snow ko ipo ma 10 kitta parena",
        "what if I got 10 kitta in Snow Rivers IPO",
        "I got 10 kitta in Snow Rivers IPO, should I sell",
        "I applied for a hydro IPO",
        "I applied for the IPO",
    ],
)
def test_a_denial_a_question_or_no_name_notes_nothing(text):
    assert line_for(text) in (None, "checklist")
