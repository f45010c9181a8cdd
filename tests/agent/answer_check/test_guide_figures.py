"""Answers that draw on the guide."""

import pytest

from messaging.words import LANGUAGES, Words
from tests.agent.answer_check.conversation import CALENDAR, TODAY, objections, result
from tools.families.guide import ArticleText
from tools.guide.articles import articles


def text_of(article_id, language="en"):
    return ArticleText.of(articles()[article_id], CALENDAR.rules, TODAY, Words(language))


def reading(article):
    return result("read_guide", articles=[article.model_dump(mode="json")])


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_answer_may_repeat_any_article_and_cite_it(language):
    for article_id in articles():
        article = text_of(article_id, language)
        answer = f"{article.text}\n\n{article.card(Words(language)).footer[0]}"

        assert objections(answer, reading(article), question=article.title) == []


def test_the_guides_fee_may_be_given_in_a_talk_about_a_company():
    answer = "Renew before you sell NABIL. Both accounts cost Rs 150."

    assert objections(answer, reading(text_of("renewal")), question="can I sell NABIL?") == []


@pytest.mark.parametrize(
    ("answer", "article_id"),
    [
        ("NABIL's price is Rs 500.", "pe"),
        ("NABIL's EPS is Rs 25.", "pe"),
        ("NABIL's P/E is 20.", "pe"),
        ("NABIL gave a 10% bonus.", "bonus"),
    ],
)
def test_an_example_in_the_guide_is_no_source_for_a_companys_figure(answer, article_id):
    assert objections(answer, reading(text_of(article_id)), question="explain it for NABIL")


@pytest.mark.parametrize(
    ("answer", "article_id"),
    [("Renewing both costs Rs 250.", "renewal"), ("The close-out is 30% of the sale.", "edis")],
)
def test_a_fee_that_the_guide_does_not_give_is_stopped(answer, article_id):
    assert objections(answer, reading(text_of(article_id)))


def test_an_answer_from_the_guide_may_have_an_example_of_its_own():
    answer = "Say you sell shares for Rs 50,000. A 20% close-out is then Rs 10,000."

    assert objections(answer, reading(text_of("close_out"))) == []
