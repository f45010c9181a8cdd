"""Judges an answer's figures: each is a fact, a rule, the user's own, a short sum, or teaching."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from heapq import nsmallest
from itertools import chain, combinations, islice
from operator import attrgetter

from agent.answer_check.applied_rates import CHARGES, AppliedRates
from agent.answer_check.evidence import Evidence
from agent.answer_check.fact_index import FactIndex
from agent.answer_check.matching import MEASURES, labels_of
from agent.answer_check.reading.claims import Claim
from agent.answer_check.reading.figures import Figure
from agent.answer_check.rules import RuleBook
from agent.answer_check.screens import bounds_given_by, counts_given_by
from agent.answer_check.sums import Operand, sums_of
from agent.answer_check.verdict import Objection, Verdict, described
from market.facts import Fact

_NEAREST_OPERANDS = 10
_USERS_OPERANDS = 6
_SMALLEST_CHECKED = 100
"""A bare whole number below this is taken for a count, unless it has a label."""
_YEARS = range(1990, 2101)
_NO_SOURCE = "is in no tool result, and is no short sum on the figures that you or the user state"

_START = attrgetter("start")

FigureClaim = Claim[Figure]


class FigureJudge:
    """Judges the figures of one answer. `topic` has the real subjects of its conversation."""

    def __init__(
        self,
        claims: Sequence[FigureClaim],
        evidence: Evidence,
        rules: RuleBook,
        topic: frozenset[str],
    ) -> None:
        self._claims = claims
        self._evidence = evidence
        self._rules = rules
        self._topic = topic
        self._facts = FactIndex(evidence, (claim.value for claim in claims))
        self._applied = AppliedRates(self._facts.facts, rules)
        self._chosen = set(self._facts.chosen)
        self._by_sentence: defaultdict[int, list[FigureClaim]] = defaultdict(list)
        for claim in claims:
            self._by_sentence[claim.passage.sentence.start].append(claim)
        self._operands: list[Figure] = []
        """In the order of the text."""
        self._misplaced: dict[int, Fact] = {}
        """By where a figure starts: a fact that has its value, but is not what its words say."""

    def judge(self, verdict: Verdict) -> None:
        claims = [claim for claim in self._claims if not self._is_the_wrong_rate(claim, verdict)]
        unsourced = [claim for claim in claims if not self._has_a_source(claim, verdict)]
        unsourced = [claim for claim in unsourced if not self._is_a_count(claim)]
        for _ in range(2):  # a sum may use another that comes later in the answer
            unsourced = [claim for claim in unsourced if not self._is_a_sum(claim)]
        for claim in unsourced:
            if not self._is_teaching(claim):
                verdict.objections.append(Objection(claim.passage, self._reason(claim)))
            elif claim.is_supposed:
                verdict.examples.append(claim.value.text)
            else:
                verdict.unchecked.append(claim.value.text)

    def _is_the_wrong_rate(self, claim: FigureClaim, verdict: Verdict) -> bool:
        """Objects to it if it is given for a charge that a result worked out at another rate."""
        applied = self._applied.instead_of(claim)
        if not applied or self._is_another_percentage(claim):
            return False
        reason = f"{claim.value.text} is not the rate of this amount. In the results, "
        verdict.objections.append(Objection(claim.passage, reason + described(applied)))
        return True

    def _is_another_percentage(self, claim: FigureClaim) -> bool:
        """Such as a dividend, a profit after tax, or a fee's share of a bill."""
        same_value = (fact for fact in self._facts.with_the_value(claim) if not fact.general)
        names = {f.measure.name for f in same_value if self._facts.agrees(claim, f)} - CHARGES
        if not self._rules.charge_of(claim):
            if names or self._is_the_users(claim):
                return True
        elif names & claim.nearby and "dividend_tax" not in claim.nearby:
            return True
        elif claim.labels:
            return False
        beside = [figure for figure in claim.passage.sentence.figures if figure.unit == "money"]
        return _is_a_result(claim.value, beside[:_NEAREST_OPERANDS])

    def _has_a_source(self, claim: FigureClaim, verdict: Verdict) -> bool:
        figure = claim.value
        same_value = list(self._facts.with_the_value(claim))
        fact = next((fact for fact in same_value if self._facts.agrees(claim, fact)), None)
        if fact and fact.general and self._rules.gives_another_rate(claim):
            fact = None  # the guide has the rates of other times too
        fact = fact or next(counts_given_by(claim, self._evidence), None)
        fact = fact or next(bounds_given_by(claim, self._evidence), None)
        if fact:
            verdict.facts.append(fact)
        elif same_value:
            self._misplaced[figure.start] = same_value[0]
        has_a_source = bool(fact) or self._is_a_rule(claim) or self._is_the_users(claim)
        if has_a_source or self._may_be_chosen(claim):
            insort(self._operands, figure, key=_START)
        return has_a_source

    def _is_a_rule(self, claim: FigureClaim) -> bool:
        supported = self._rules.supports(claim)
        return supported and not self._states_market_data(claim)

    def _is_the_users(self, claim: FigureClaim) -> bool:
        """Whether the user gave the figure. What they say of a price is no source for it."""
        figure = claim.value
        if "price" in labels_of(claim) and self._facts.meant_by(claim):
            return False
        return any(
            said.value == figure.value
            and (said.unit == "percent") <= (figure.unit in ("percent", None))
            for said in self._evidence.user_figures
        )

    def _may_be_chosen(self, claim: FigureClaim) -> bool:
        """Whether the writer is free to pick it: for an example, a condition, or a sum."""
        figure = claim.value
        if self._states_market_data(claim):
            return False
        if claim.is_supposed:
            return True
        return figure.is_round and (claim.is_a_condition or figure.value in self._chosen)

    def _states_market_data(self, claim: FigureClaim) -> bool:
        """Whether it gives a real subject's price, EPS or the like, which only a result can."""
        passage = claim.passage
        if not any(MEASURES[label].looked_up for label in labels_of(claim)):
            return False
        if claim.is_supposed:
            return bool(passage.named) and "today" in passage.sentence.says
        if claim.is_a_condition or "might" in passage.clause.says:
            return False
        general = claim.value.is_round and "in_general" in passage.sentence.says
        return bool(passage.named or (self._topic and not general))

    def _is_a_sum(self, claim: FigureClaim) -> bool:
        figure = claim.value
        if self._is_a_gap_between_returns(claim):
            return True
        if not self._could_be_a_sum(claim):
            return False
        operands = self._operands_for(figure)
        if not _is_a_result(figure, operands):
            # In "5% lower is Rs 517.75" the writer picks the 5%, and the exact result bears it out.
            beside = self._round_figures_beside(claim) if figure.digits > 2 else []
            picked = next((f for f in beside if _is_a_result(figure, [*operands, f])), None)
            if picked is None:
                return False
            self._chosen.add(picked.value)
        insort(self._operands, figure, key=_START)
        return True

    def _is_a_gap_between_returns(self, claim: FigureClaim) -> bool:
        """The answer need not state the two returns."""
        figure, says = claim.value, claim.passage.clause.says
        leads = figure.unit == "percent" and says & {"ahead_of_the_index", "behind_the_index"}
        return bool(figure.is_in_points or leads) and any(map(figure.gives, self._facts.gaps))

    def _could_be_a_sum(self, claim: FigureClaim) -> bool:
        figure = claim.value
        if self._may_be_chosen(claim) or (claim.labels and self._rules.on_the_topic_of(claim)):
            return False
        if figure.step > 10 and figure.unit == "percent":
            return False  # "two thirds" is so loose that some sum would always give it
        is_a_gap = figure.is_in_points and figure.unit == "percent"
        if figure.is_precise and figure.start in self._misplaced and not is_a_gap:
            return False  # it is a real figure in the wrong place, whatever sum also gives it
        if self._is_a_near_miss(claim):
            return False
        if self._states_market_data(claim):  # a P/E may come from an EPS that the user gave
            return "pe" in claim.labels and not self._facts.meant_by(claim)
        return True

    def _is_a_near_miss(self, claim: FigureClaim) -> bool:
        """Whether it stands for a bill's total, and is a sum that leaves out one of the fees."""
        if claim.passage.clause.says & {"taxable_gain", "negation", "commission", "dp_charge"}:
            return False
        totals = (f.value for f in self._facts.meant_by(claim) if f.measure.name == "net")
        return not claim.value.roughly and any(
            isinstance(total, Decimal) and abs(total - claim.value.value) < total / 100
            for total in totals
        )

    def _round_figures_beside(self, claim: FigureClaim) -> list[Figure]:
        beside = self._by_sentence[claim.passage.sentence.start]
        free = (each.value for each in beside if not self._states_market_data(each))
        return list(islice((f for f in free if f.is_round and f is not claim.value), 3))

    def _operands_for(self, figure: Figure) -> list[Figure]:
        """A figure of few digits would be the result of some sum by chance, so it gets fewer."""
        is_telling = figure.digits > 2 or (figure.is_in_points and figure.is_precise)
        count = _NEAREST_OPERANDS if is_telling else _NEAREST_OPERANDS // 2
        at = bisect_left(self._operands, figure.start, key=_START)
        around = self._operands[max(0, at - count) : at + count]
        nearest = nsmallest(count, around, key=lambda each: abs(each.start - figure.start))
        values = {each.value for each in nearest}
        said = [f for f in self._evidence.user_figures[-_USERS_OPERANDS:] if f.value not in values]
        return [*sorted(nearest, key=lambda each: each.start), *said]

    def _is_a_count(self, claim: FigureClaim) -> bool:
        figure, setting = claim.value, claim.passage.setting
        if figure.unit or figure.step != 1 or figure.sign or not figure.text.isdigit():
            return False
        conflict = self._misplaced.get(figure.start)
        if conflict and conflict.measure.unit == "number" and figure.value > 20:
            return claim.sign * conflict.sign >= 0
        if labels_of(claim) or (setting.is_a_row and figure.value >= _SMALLEST_CHECKED):
            return figure.value in _YEARS and "price" not in claim.labels
        return figure.value < _SMALLEST_CHECKED or figure.value in _YEARS

    def _is_teaching(self, claim: FigureClaim) -> bool:
        """Whether it claims nothing of a real subject, or of the user's own money."""
        figure, evidence = claim.value, self._evidence
        if self._states_market_data(claim):
            return False
        if self._rules.on_the_topic_of(claim):
            return claim.is_supposed and not claim.labels
        if self._may_be_chosen(claim):
            return True
        if not (self._topic or claim.subjects or evidence.facts or evidence.user_figures):
            return True
        return figure.is_round and self._is_a_rule_of_thumb(claim)

    def _is_a_rule_of_thumb(self, claim: FigureClaim) -> bool:
        """Whether a round figure with no source is general guidance, though the subject is real."""
        passage, clause = claim.passage, claim.passage.clause
        if "question" in passage.sentence.says:
            return True
        so_far = (each.says for each in passage.sentence.clauses if each.start <= clause.start)
        is_general = "in_general" in passage.setting.heading.union(*so_far)
        if passage.named or ("pronoun" in clause.says and self._topic):
            return is_general and not claim.is_explicit and not self._facts.meant_by(claim)
        if is_general:
            return True
        if any(tool.name == "read_guide" for tool in self._evidence.tools_this_turn):
            return False  # the reader will take it for the guide's figure
        stands_for_one = claim.value.roughly or "worked_out" in clause.says
        is_an_amount = stands_for_one and claim.value.unit in ("money", "units")
        if is_an_amount and self._evidence.facts and "negation" not in clause.says:
            return False  # "about twenty thousand rupees" or "the gap is Rs 300" needs a source
        is_an_event = clause.says & {"today", "happened"} and claim.value.unit != "percent"
        if is_an_event and self._evidence.facts:
            return bool(passage.sentence.says & {"negation", "might"})
        conflict = self._misplaced.get(claim.value.start)
        is_misplaced = conflict and (claim.sign or conflict.brokers)
        return not is_misplaced and not self._facts.meant_by(claim)

    def _reason(self, claim: FigureClaim) -> str:
        figure = claim.value
        if rules := self._rules.on_the_topic_of(claim):
            return f"{figure.text} is not the rate. By the rules, {described(rules)}"
        conflict = self._misplaced.get(figure.start)
        facts = [*([conflict] if conflict else []), *self._facts.meant_by(claim)]
        problem = "is not what this clause makes it" if conflict else _NO_SOURCE
        return f"{figure.text} {problem}" + (f". In the results, {described(facts)}" * bool(facts))


def _is_a_result(figure: Figure, operands: Sequence[Figure]) -> bool:
    results = sums_of([Operand(each.value, each.unit) for each in operands], figure.unit)
    if figure.is_in_points:
        rates = [each.value for each in operands if each.unit == "percent"]
        results = chain(results, (abs(a - b) for a, b in combinations(rates, 2)))
    may_be_rounded = figure.is_precise or figure.roughly
    return any(map(figure.gives, results)) if may_be_rounded else figure.value in results
