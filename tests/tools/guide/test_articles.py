"""The guide's articles."""

from datetime import date
from string import Formatter

import pytest
import regex

from agent.commands import COMMANDS
from config.files import read_toml
from market.rules import load_rules
from messaging.replies import MAX_ACTION_BYTES
from messaging.words import LANGUAGES, Words
from tools.families.guide import ArticleText
from tools.guide.articles import articles, topics
from tools.guide.buttons import article_button


def text_on(day, article_id, home):
    return ArticleText.of(articles()[article_id], load_rules(home), day, Words()).text


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_every_article_with_the_same_rates_and_figures(language):
    def figures(template):
        placeholders = {name for _, name, _, _ in Formatter().parse(template) if name}
        return placeholders, sorted(regex.findall(r"\d+(?:[.,]\d+)*%?", template))

    assert read_toml(f"guide/{language}.toml").keys() == articles().keys()
    for article in articles().values():
        assert figures(article.template(language)) == figures(article.template("en")), article.id


def test_every_article_has_a_source_and_links_that_open():
    assert not articles().keys() & topics()
    for article in articles().values():
        assert article.sources
        for other in (article.id, *article.see_also):
            assert len(article_button(Words(), other).action) <= MAX_ACTION_BYTES


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_commands_that_articles_name_exist(language):
    text = " ".join(article.template(language) for article in articles().values())

    assert set(regex.findall(r"\{slash\}(\w+)", text)) <= COMMANDS.keys()


def test_an_article_gives_the_rate_in_force_on_the_day(tmp_path):
    assert "at most 10%" in text_on(date(2026, 4, 19), "circuit", tmp_path)
    assert "at most 15%" in text_on(date(2026, 4, 20), "circuit", tmp_path)


def test_an_operators_rule_changes_the_article(tmp_path):
    (tmp_path / "rules.toml").write_text("[[dividend_tax]]\nfrom = 2026-01-01\npercent = 6.5")

    assert "Dividend tax is 6.5%" in text_on(date(2026, 8, 21), "dividend", tmp_path)


def test_unconfirmed_tax_rates_are_marked(tmp_path):
    assert "rates are unconfirmed" not in text_on(date(2026, 9, 21), "gains_tax", tmp_path)
    assert "rates are unconfirmed" in text_on(date(2026, 9, 22), "gains_tax", tmp_path)
