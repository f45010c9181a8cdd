"""Finds the articles that answer a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from messaging.words import LANGUAGES
from tools.guide.articles import Article, articles
from tools.guide.terms import FILLER, Word, is_broad, read_words

LONGEST_QUESTION = 300
MOST_ARTICLES = 3
_NOT_A_HOW_TO = frozenset(["advice", "current"])
"""The terms of a question that asks for an opinion or for news, which no article has."""


@dataclass(frozen=True)
class Found:
    """The ids of the articles that fit a question, best first."""

    articles: tuple[str, ...] = ()
    confident: bool = False
    """Whether the first fits better than any other, and covers what the question speaks of."""


@dataclass(frozen=True)
class _Fit:
    """How well one article fits a question."""

    article: str
    weight: int
    """Of the terms that it was asked by: 1 for a broad term, and 2 for any other."""
    by_a_narrow_term: bool
    uncovered: int
    """How many of the question's words it has nothing on."""

    @property
    def score(self) -> float:
        """A stray word counts for less against a narrow term, which settles the subject."""
        return self.weight - self.uncovered * (0.6 if self.by_a_narrow_term else 1)


def search_guide(question: str) -> Found:
    """An article's id finds that article. A question over the length limit finds none."""
    if question in articles():
        return Found((question,), confident=True)
    if len(question) > LONGEST_QUESTION:
        return Found()
    words = {word for word in read_words(question) if word.term != FILLER}
    terms = {word.term for word in words if word.term}
    fits = [fit for article in articles().values() if (fit := _fit(article, terms, words))]
    fits = sorted((fit for fit in fits if fit.score > 0), key=lambda fit: -fit.score)
    confident = _is_clear(fits) and _asks_to_be_taught(terms)
    return Found(tuple(fit.article for fit in fits[:MOST_ARTICLES]), confident)


def _fit(article: Article, terms: set[str], words: set[Word]) -> _Fit | None:
    matched = [asked for asked in article.asked_as if asked <= terms]
    if not matched:
        return None
    weight = max(sum(1 if is_broad(term) else 2 for term in asked) for asked in matched)
    is_narrow = any(not is_broad(term) for asked in matched for term in asked)
    uncovered = {word.term or word.spelling for word in words} - _covered_by(article.id)
    if "elsewhere" in uncovered:
        return None
    return _Fit(article.id, weight, is_narrow, len(uncovered))


def _is_clear(fits: Sequence[_Fit]) -> bool:
    """A question that names its subject by several terms may have one stray word."""
    if not fits or (len(fits) > 1 and fits[1].score == fits[0].score):
        return False
    return fits[0].uncovered <= (1 if fits[0].weight > 3 else 0)


def _asks_to_be_taught(terms: set[str]) -> bool:
    """One's own WACC or dividend, with nothing else asked, is a figure and not a lesson."""
    wants_own_figure = "own" in terms and len(terms - {"own", "how_much"}) == 1
    return not wants_own_figure and not terms & _NOT_A_HOW_TO


def index_guide() -> None:
    """Reads and indexes every article now, which the first search would otherwise do."""
    for article_id in articles():
        _covered_by(article_id)


@cache
def _covered_by(article_id: str) -> frozenset[str]:
    """The terms that an article is asked by, and the terms and words of its text."""
    article = articles()[article_id]
    text = " ".join(f"{article.title(each)} {article.template(each)}" for each in LANGUAGES)
    used = {word.term or word.spelling for word in read_words(text) if not word.spelling.isdigit()}
    return frozenset(used.union(*article.asked_as, ["how", "how_much", "own"]) - _NOT_A_HOW_TO)
