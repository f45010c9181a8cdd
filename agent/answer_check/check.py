"""The answer check: reads an answer, judges its claims, and cuts out what may not be shown."""

from agent.answer_check.comparisons import ComparisonJudge
from agent.answer_check.date_claims import judge_dates
from agent.answer_check.evidence import Evidence
from agent.answer_check.figure_claims import FigureJudge
from agent.answer_check.reading.brokers import BrokerFinder
from agent.answer_check.reading.claims import read_answer
from agent.answer_check.reading.quarters import with_quarters
from agent.answer_check.reading.subjects import SubjectFinder, securities_in
from agent.answer_check.rules import RuleBook
from agent.answer_check.statements import objections_to
from agent.answer_check.verdict import Verdict
from market.calendar import Calendar
from market.facts import MARKET
from market.symbols.names import Names

_WORDS_SEARCHED = 60
"""Of a user's message, for the name of a company that no tool was asked about."""


class AnswerCheck:
    """Judges texts against what one conversation has established so far."""

    def __init__(self, evidence: Evidence, calendar: Calendar, names: Names) -> None:
        self.evidence = evidence
        self._calendar = calendar
        self._rules = RuleBook(calendar.rules, evidence.today, evidence.asked)
        known = evidence.subjects or _named_by_the_user(evidence, names)
        self._finder = SubjectFinder(names, known)
        brokers = frozenset(broker for fact in evidence.facts for broker in fact.brokers)
        self._brokers = BrokerFinder(brokers, names)
        self._topic = known or self._indices_asked_about()

    def judge(self, text: str) -> Verdict:
        reading, evidence, verdict = read_answer(text, self._finder), self.evidence, Verdict()
        figures = with_quarters(self._brokers.attribute(text, reading.figures))
        FigureJudge(figures, evidence, self._rules, self._topic).judge(verdict)
        is_real = bool(self._topic or evidence.facts)
        judge_dates(reading.dates, evidence, self._calendar, is_real, verdict)
        verdict.objections += objections_to(reading.passages, evidence, self._topic)
        ComparisonJudge(text, evidence, self._brokers).judge(reading.passages, verdict)
        verdict.objections.sort(key=lambda objection: objection.passage.clause.start)
        for fact in verdict.facts:
            verdict.sources |= {fact.source, *evidence.drew_on.get(fact.source, ())}
        return verdict

    def _indices_asked_about(self) -> frozenset[str]:
        """The indices that the user named. "NEPSE" is common, so it counts only with a measure."""
        if not self.evidence.asked & {"rise", "fall", "high", "low", "today", "price"}:
            return frozenset()
        text, clauses = self.evidence.questions[-1]
        mentions = [m for clause in clauses for m in self._finder.mentions_in(text, clause)]
        named = any(mention.certain for mention in mentions) or "breaker" in self.evidence.asked
        return frozenset([MARKET] if named else [])


def _named_by_the_user(evidence: Evidence, names: Names) -> frozenset[str]:
    return frozenset(
        symbol
        for text, clauses in evidence.questions[-2:]
        for clause in clauses
        if clause.start < _WORDS_SEARCHED * 8
        for symbol in securities_in(text, clause, names)
    )


def before_any_objection(text: str, verdict: Verdict) -> str:
    starts = (objection.passage.sentence.start for objection in verdict.objections)
    return text[: min(starts, default=len(text))]


def without_objections(text: str, verdict: Verdict) -> str:
    """Without the sentences that were objected to, or a heading that has lost its whole list."""
    sentences = {o.passage.sentence.start: o.passage.sentence for o in verdict.objections}
    for start in sorted(sentences, reverse=True):
        sentence = sentences[start]
        ends_a_line = text[start : sentence.end].endswith("\n") and not sentence.opens_a_line
        text = text[:start] + "\n" * ends_a_line + text[sentence.end :]
    paragraphs = [paragraph.strip("\n ") for paragraph in text.split("\n\n")]
    while paragraphs and (not paragraphs[-1] or paragraphs[-1].rstrip("*").endswith(":")):
        paragraphs[-1:] = ["\n".join(paragraphs[-1].splitlines()[:-1])] * ("\n" in paragraphs[-1])
    return "\n\n".join(filter(None, paragraphs))
