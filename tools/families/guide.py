"""Reading the guide for new investors."""

import datetime as dt
from typing import Annotated, ClassVar

from pydantic import BaseModel, Field

from market.rules import Rules
from messaging.replies import Button, Card
from messaging.words import Words, catalogue
from tools.context import Public
from tools.definition import Risk, tool
from tools.guide.articles import Article, articles, topics
from tools.guide.buttons import article_button, contents_button, topic_button
from tools.guide.rates import rates_on
from tools.guide.search import LONGEST_QUESTION, search_guide
from tools.results import Result


class ArticleText(BaseModel):
    """An article in the reader's language, with the day's rates filled in."""

    general: ClassVar[bool] = True

    id: str
    title: str
    text: str
    source: str
    as_of: dt.date

    @classmethod
    def of(cls, article: Article, rules: Rules, today: dt.date, words: Words) -> "ArticleText":
        text = article.template(words.language).format_map(rates_on(today, rules, words))
        known = catalogue(words.language)
        return cls(
            id=article.id,
            title=article.title(words.language),
            text="\n".join(filter(None, text.splitlines())),
            source=", ".join(known.get(f"guide_sources.{s}", s) for s in article.sources),
            as_of=article.gathered,
        )

    def card(self, words: Words) -> Card:
        article = articles()[self.id]
        only_defines = article.sources == ("definition",)
        return Card(
            title=self.title,
            lines=tuple(self.text.splitlines()),
            footer=(
                words("guide.source", sources=self.source, day=self.as_of),
                words("guide.model_written" if only_defines else "guide.confirm"),
            ),
        )


class GuideArticles(Result):
    """The articles that fit a question, best first."""

    articles: list[ArticleText]
    first_answers_it: bool

    def card(self, words: Words) -> Card:
        if self.first_answers_it:
            return self.articles[0].card(words)
        line = words("guide.nearest" if self.articles else "guide.none")
        return Card(title=words("guide.title"), lines=(line,))

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        if not self.articles:
            return tuple(topic_button(words, topic) for topic in topics())
        found = tuple(article.id for article in self.articles)
        offered = articles()[found[0]].see_also if self.first_answers_it else found
        return (*(article_button(words, each) for each in offered), contents_button(words))


@tool(Risk.LOW)
async def read_guide(
    context: Public,
    question: Annotated[
        str, Field(min_length=1, max_length=LONGEST_QUESTION, description="A few words")
    ],
) -> GuideArticles:
    """Articles of the guide for investors in Nepal, each with its source and date.

    Use it for what a term means and how a thing is done: demat, MeroShare, CRN, TMS, renewal,
    IPOs, WACC and EDIS, collateral, fees, tax, book close, dividends, rights, SIP, transfers,
    passwords and scams. Do not use it for a company's figures or dates. It needs one subject, with
    no company's name, such as "how to renew demat".
    """
    found = search_guide(question)
    rules = context.exchange.last_known.calendar.rules
    texts = [
        ArticleText.of(articles()[each], rules, context.today, context.words)
        for each in found.articles
    ]
    return GuideArticles(articles=texts, first_answers_it=found.confident)
