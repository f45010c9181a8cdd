"""Finds which quarter's report each amount of an answer is said to come from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from agent.answer_check.reading.claims import Claim
from agent.answer_check.reading.figures import Figure
from agent.answer_check.reading.sentences import Clause, Sentence

_ORDINALS = {
    word: str(number)
    for number, words in enumerate(
        (
            "first 1st पहिलो प्रथम pahilo",
            "second 2nd दोस्रो dosro",
            "third 3rd तेस्रो tesro",
            "fourth 4th चौथो chautho",
        ),
        start=1,
    )
    for word in words.split()
}
_QUARTER = regex.compile(
    r"""\b(?: q (?P<number>[1-4]) \b
            | (?P<ordinal>\L<ordinals>) [ -] (?: quarter (?!s) | traimas | त्रैमास | क्वार्टर ) )""",
    regex.VERBOSE | regex.IGNORECASE,
    ordinals=_ORDINALS,
)
_BETWEEN_IT_AND_ITS_YEAR = regex.compile(
    r"\s?(?:(?:of|ko|को)\s)?(?:fy\s?|fiscal year\s)?", regex.IGNORECASE
)
_A_LIST = regex.compile(
    r"^\s?(?:and|ra|र)\s(?:q[1-4]\b|\L<ordinals>)", regex.IGNORECASE, ordinals=_ORDINALS
)
"""As in "Rs 27 and Rs 29 in Q2 and Q3", where the nearest quarter is not an amount's own."""
_OF_ANOTHER_TIME = regex.compile(
    r"\b(?:from|than|since|after|compared|before|earlier|ago|last|previous|bata|tulana|tulanama|dekhi|bhanda|aghi|gata)\b"
    r"|बाट|देखि|तुलना|भन्दा|अघि|गत\s",
    regex.IGNORECASE,
)


class _Mention(NamedTuple):
    name: str
    """Such as "2082/83 Q3", or "Q3" if no year stands beside it."""
    start: int


def with_quarters(claims: Sequence[Claim[Figure]]) -> list[Claim[Figure]]:
    """The same claims, each with its `quarter` if its sentence leaves no doubt of that."""
    sentences = {claim.passage.sentence.start: claim.passage.sentence for claim in claims}
    quarters = dict(pair for sentence in sentences.values() for pair in _quarters_in(sentence))
    return [
        replace(claim, quarter=name) if (name := quarters.get(claim.value.start)) else claim
        for claim in claims
    ]


def _quarters_in(sentence: Sentence) -> Iterator[tuple[int, str]]:
    """Where each amount starts, and its quarter. "In Q3," speaks for the clause after it."""
    if not any(_QUARTER.search(clause.text) for clause in sentence.clauses):
        return
    if any(_A_LIST.search(clause.text) for clause in sentence.clauses if not clause.figures):
        return
    waiting: list[_Mention] = []
    for clause in sentence.clauses:
        mentions = [*waiting, *_mentions(clause)]
        compares = _OF_ANOTHER_TIME.search(clause.text)
        amounts = [figure for figure in clause.figures if figure.unit in ("money", None)]
        waiting = [] if clause.figures or compares else mentions
        if len(mentions) == 1 and amounts:
            if not compares:
                # Between two amounts, as in "Rs 27 in Q2 became Rs 29", it could be either's.
                earlier = [each for each in amounts if each.start < mentions[0].start]
                if not earlier or earlier == amounts:
                    yield (earlier[-1] if earlier else amounts[0]).start, mentions[0].name
        elif _alternate(mentions, amounts):
            yield from ((a.start, m.name) for a, m in zip(amounts, mentions, strict=True))


def _alternate(mentions: Sequence[_Mention], amounts: Sequence[Figure]) -> bool:
    """Whether they take turns, as in "from Rs 27 in Q2 to Rs 29 in Q3"."""
    if len(mentions) != len(amounts):
        return False
    pairs = (sorted((m.start, a.start)) for m, a in zip(mentions, amounts, strict=True))
    places = [place for pair in pairs for place in pair]
    return places == sorted(places)


def _mentions(clause: Clause) -> Iterator[_Mention]:
    years = [period for period in clause.periods if "/" in period.name]
    for found in _QUARTER.finditer(clause.text):
        number = found["number"] or _ORDINALS.get(found["ordinal"].casefold(), "")
        beside = [
            year.name
            for year in years
            for gap in (
                (year.end - clause.start, found.start()),
                (found.end(), year.start - clause.start),
            )
            if gap[0] <= gap[1] and _BETWEEN_IT_AND_ITS_YEAR.fullmatch(clause.text, *gap)
        ]
        year = beside[0] if len(beside) == 1 else ""
        yield _Mention(f"{year} Q{number}".strip(), clause.start + found.start())
