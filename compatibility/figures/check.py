"""Judges an answer's figures against the conversation's evidence."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import regex

from compatibility.figures.evidence import Evidence, Fact
from compatibility.figures.reading import Figure, figures_in, whole_sentences
from market.symbols.indices import index_named
from market.symbols.names import Names, is_ordinary, without_postposition

_INDEX_WORDS = {"index", "subindex", "परिसूचक", "इन्डेक्स"}


@dataclass(frozen=True)
class Verdict:
    """What the check found in an answer, such as the figures that nothing supports."""

    unsupported: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    """Supposed figures, and sums on them. They may be shown only under code's own label."""
    days: set[str] = field(default_factory=set)
    """Of the market figures that it repeats."""


def claims_in(text: str) -> list[Figure]:
    return [figure for figure in figures_in(text) if not figure.is_a_count]


def judge(text: str, evidence: Evidence) -> Verdict:
    facts, figures = evidence.bearing_on(text), list(figures_in(text))
    claims = (figure for figure in figures if not figure.is_a_count)
    sources = {claim: next((f for f in facts if f.supports(claim)), None) for claim in claims}
    unsourced = [figure for figure, source in sources.items() if source is None]
    supposed = {figure.value for figure in figures if figure.supposed}
    imagined = [Fact(value, None) for value in supposed]
    for supposition in evidence.suppositions:  # in order, since one sum can feed the next
        if all(any(fact.value == value for fact in imagined) for value in supposition.made_up):
            imagined += supposition.results
    examples = [figure for figure in unsourced if any(fact.supports(figure) for fact in imagined)]
    return Verdict(
        unsupported=list(dict.fromkeys(f.text for f in unsourced if f not in examples)),
        examples=list(dict.fromkeys(figure.text for figure in examples)),
        days={source.day for source in sources.values() if source and source.day},
    )


def sourced_part(sentences: str, claims: Iterable[Figure], evidence: Evidence) -> str:
    """Up to the first sentence that has a figure with no source.

    It excuses no example and no teaching, since whether those pass depends on the whole answer.
    """
    facts = evidence.bearing_on(sentences)
    for claim in claims:
        if not any(fact.supports(claim) for fact in facts):
            return whole_sentences(sentences[: claim.sentence_at + 1])
    return sentences


def names_something(texts: Iterable[str], names: Names) -> bool:
    """Whether a listed security or an index comes up. Until one does, figures are only teaching."""
    for text in texts:
        tokens = regex.findall(r"\w+", text)
        words = [without_postposition(token.casefold()) for token in tokens]
        for position, (token, word) in enumerate(zip(tokens, words, strict=True)):
            index = index_named(word)
            if index and (
                index.name == "nepse" or _INDEX_WORDS & {*words[position + 1 : position + 3]}
            ):
                return True
            if names.symbol(token) and (token.isupper() or not is_ordinary(word)):
                return True
            if names.begins_a_name(words[position : position + 2]):
                return True
    return False
