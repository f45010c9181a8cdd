"""Finding the guide's article for a question. The questions and their labels are model-written."""

import pytest

from config.files import read_toml
from tools.guide.articles import articles
from tools.guide.search import LONGEST_QUESTION, Found, search_guide
from tools.guide.terms import read_words, spellings


@pytest.mark.parametrize(
    ("question", "article"),
    [
        ("What does P/E mean?", "pe"),
        ("WACC भनेको के हो?", "wacc"),
        ("wacc vaneko k ho", "wacc"),
        ("meroshare ma wacc kasari garne", "edis"),
        ("मेरोसेयरबाट आईपीओ कसरी भर्ने?", "apply_ipo"),
        ("why was my ipo application rejected", "ipo_rejected"),
        ("qatar bata ipo kasari bharne", "migrant_quota"),
        ("how do I load colateral", "collateral"),
        ("how much is the broker comission", "trading_fees"),
        ("डिम्याटको नवीकरण कसरी गर्ने", "renewal"),
        ("बुबाको मृत्युपछि नामसारी", "inheritance"),
        ("how do I calculate my WACC", "edis"),
        ("dividend aayena", "unpaid_dividend"),
    ],
)
def test_a_plain_question_finds_its_article(question, article):
    found = search_guide(question)

    assert (found.articles[0], found.confident) == (article, True)


@pytest.mark.parametrize(
    "question",
    [
        "",
        "how do I cook momo",
        "what is a debenture",
        "how to add a nominee to my demat",
        "how to invest in gold",
        "how to renew passport",
        "margin loan kasari line",
        "सुनको भाउ कसरी तय हुन्छ",
        "what is pe" + " " * LONGEST_QUESTION,
    ],
)
def test_a_question_that_no_article_answers_gets_none(question):
    assert search_guide(question) == Found()


@pytest.mark.parametrize(
    "question",
    [
        "NABIL eps",
        "nica ko book close kahile ho",
        "how much is the pe of ADBL",
        "mero wacc kati ho",
        "how is nepse",
        "should I apply for the ipo",
        "aaja kun ipo khuleko chha",
        "mero edis garna baki chha?",
    ],
)
def test_a_question_about_a_company_or_the_news_is_never_confident(question):
    assert not search_guide(question).confident


def test_a_question_on_two_subjects_gets_both_articles():
    found = search_guide("बोनस र हकप्रदमा के फरक छ?")

    assert (set(found.articles), found.confident) == ({"bonus", "rights"}, False)


def test_each_spelling_is_read_as_the_term_that_lists_it():
    data = read_toml("guide/terms.toml")
    listed = {
        phrase.strip(): term
        for term, phrases in (data["terms"] | data["broad_terms"]).items()
        for phrase in phrases.split(",")
    }
    listed |= dict.fromkeys(data["filler"].split(), "filler")

    read = {phrase: [word.term for word in read_words(phrase)] for phrase in listed}

    assert {phrase: terms for phrase, terms in read.items() if terms != [listed[phrase]]} == {}


def test_articles_are_asked_for_only_by_terms_that_have_spellings():
    data = read_toml("guide/terms.toml")
    used = {term for article in articles().values() for terms in article.asked_as for term in terms}

    assert used <= {*data["terms"], *data["broad_terms"]}


def test_the_usual_spellings_of_a_word_are_one():
    assert spellings("chha bhayo सेयर") == spellings("xa vayo शेयर")
