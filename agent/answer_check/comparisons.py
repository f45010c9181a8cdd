"""Judges claims of which way a comparison goes, which can be wrong though every figure is right."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from agent.answer_check.evidence import Evidence
from agent.answer_check.reading.brokers import BrokerFinder
from agent.answer_check.reading.claims import Passage
from agent.answer_check.verdict import Objection, Verdict, described
from market.facts import MARKET, PORTFOLIO, Fact

_NOT_ASSERTED = {"if", "then", "question", "leaves_it_open"}
_NOT_WHERE_IT_STANDS = {"in_general", "another_time", "crossed", "read_as", "than_the_price"}
_NOT_THE_PRICE = {"volume", "turnover", "rsi:before", "cost:before"}


class _Finding(NamedTuple):
    """What one result says of a comparison."""

    difference: Decimal
    """Above 0 for ahead, above or a net buyer."""
    facts: list[Fact]


class ComparisonJudge:
    """Objects to a clause only if every result that bears on it goes the other way."""

    def __init__(self, text: str, evidence: Evidence, brokers: BrokerFinder) -> None:
        self._text = text
        self._brokers = brokers
        self._subjects = evidence.subjects
        self._by_call: dict[tuple[str, str], list[Fact]] = {}
        """By the call and the subject."""
        for fact in evidence.facts:
            self._by_call.setdefault((fact.source, fact.subject), []).append(fact)

    def judge(self, passages: Sequence[Passage], verdict: Verdict) -> None:
        kinds = [
            ("ahead_of_the_index", "behind_the_index", self._against_the_index),
            ("above_an_average", "below_an_average", self._against_an_average),
            ("above_the_signal", "below_the_signal", self._against_the_signal),
            ("net_buyer", "net_seller", self._net_positions),
        ]
        objected = {objection.passage.clause.start for objection in verdict.objections}
        for passage in passages:
            if passage.clause.start in objected or not _is_asserted(passage):
                continue
            for more, less, findings_for in kinds:
                claimed = (more in passage.clause.says) - (less in passage.clause.says)
                findings = list(findings_for(passage)) if claimed else []
                if findings and all(each.difference * claimed < 0 for each in findings):
                    facts = described(findings[-1].facts)
                    reason = f"it is the other way about. In the results, {facts}"
                    verdict.objections.append(Objection(passage, reason))

    def _against_the_index(self, passage: Passage) -> Iterator[_Finding]:
        subjects = passage.named - {MARKET}
        if not subjects and "the_reader" in passage.sentence.says:
            subjects = frozenset([PORTFOLIO])
        for (call, subject), facts in self._by_call.items():
            if subject != MARKET and subject in (subjects or self._about(passage)):
                own = _last(facts, "return", "percent")
                index = _last(self._by_call.get((call, MARKET), []), "return", "percent")
                yield from _difference(own, index)

    def _against_an_average(self, passage: Passage) -> Iterator[_Finding]:
        """A sentence with two averages may be comparing them with each other."""
        clause, sentence = passage.clause, passage.sentence
        so_far = (each for each in sentence.clauses if each.start <= clause.start)
        periods = [period for each in so_far for period in each.periods]
        if len(periods) != 1 or not clause.periods or sentence.says & _NOT_THE_PRICE:
            return
        if clause.says & {*_NOT_WHERE_IT_STANDS, "exponential"}:
            return
        for facts in self._facts_about(passage):
            averages = [fact for fact in facts if fact.period == periods[0].name]
            average = _last(averages, "moving_average", "money")
            yield from _difference(_last(facts, "price", "money"), average)

    def _against_the_signal(self, passage: Passage) -> Iterator[_Finding]:
        if passage.clause.says & _NOT_WHERE_IT_STANDS:
            return
        for facts in self._facts_about(passage):
            gap = _last(facts, "macd_histogram", None)
            if gap and isinstance(gap.value, Decimal):
                yield _Finding(gap.value, [gap])

    def _net_positions(self, passage: Passage) -> Iterator[_Finding]:
        if not (brokers := self._brokers.named_in(self._text, passage.sentence)):
            return
        for facts in self._facts_about(passage):
            for fact in facts:
                measure = fact.measure
                is_net = measure.if_negative and measure.unit == "units"
                if is_net and fact.brokers & brokers and isinstance(fact.value, Decimal):
                    yield _Finding(fact.value, [fact])

    def _about(self, passage: Passage) -> frozenset[str]:
        """With no subject in sight, it may be about any in the conversation."""
        return passage.named - {MARKET} or passage.setting.subjects - {MARKET} or self._subjects

    def _facts_about(self, passage: Passage) -> Iterator[list[Fact]]:
        subjects = passage.named or passage.setting.subjects or self._subjects
        return (facts for (_, subject), facts in self._by_call.items() if subject in subjects)


def _is_asserted(passage: Passage) -> bool:
    is_unsure = passage.clause.says & {"negation", "might"} or passage.setting.supposes
    return not (is_unsure or passage.sentence.says & _NOT_ASSERTED)


def _last(facts: Sequence[Fact], measure: str, unit: str | None) -> Fact | None:
    """Of a result's two returns, the later is the one that it compares with the index."""
    fitting = (f for f in reversed(facts) if (f.measure.name, f.measure.unit) == (measure, unit))
    return next(fitting, None)


def _difference(one: Fact | None, other: Fact | None) -> Iterator[_Finding]:
    if one and other and isinstance(one.value, Decimal) and isinstance(other.value, Decimal):
        yield _Finding(one.value - other.value, [one, other])
