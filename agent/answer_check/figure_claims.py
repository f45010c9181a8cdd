"""Judges an answer's figures: each is a fact, a rule, the user's own, a short sum, or teaching."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from agent.answer_check.evidence import Evidence
from agent.answer_check.matching import (
    MEASURES,
    disagreement,
    is_about,
    labels_of,
    side_of,
    unit_fits,
)
from agent.answer_check.reading.claims import Claim
from agent.answer_check.reading.figures import Figure
from agent.answer_check.rules import RuleBook
from agent.answer_check.sums import Operand, forms_of, sums_of
from agent.answer_check.verdict import Objection, Verdict, described
from market.facts import WORKED_OUT, Fact

_NEAREST_OPERANDS = 10
_USERS_OPERANDS = 6
_SMALLEST_CHECKED = 100
"""A bare whole number below this is taken for a count, unless it has a label."""
_YEARS = range(1990, 2101)
_NO_SOURCE = "is in no tool result, and is no short sum on the figures that you or the user state"

FigureClaim = Claim[Figure]


class FigureJudge:
    """Judges the figures of one answer, and writes what it finds into the verdict."""

    def __init__(
        self, evidence: Evidence, rules: RuleBook, topic: frozenset[str], verdict: Verdict
    ) -> None:
        self._evidence = evidence
        self._rules = rules
        self._topic = topic
        self._verdict = verdict
        self._facts: list[tuple[Decimal, Fact]] = []
        self._measures: defaultdict[str, set[str]] = defaultdict(set)
        self._accepted: list[FigureClaim] = []
        self._conflicts: dict[int, Fact] = {}
        self._chosen: set[Decimal] = set()

    def judge(self, claims: Sequence[FigureClaim]) -> None:
        self._take_facts(claims)
        open_claims = [claim for claim in claims if not self._has_a_source(claim)]
        for _ in range(2):  # a sum may use another that comes later in the answer
            open_claims = [claim for claim in open_claims if not self._is_a_sum(claim, claims)]
        for claim in open_claims:
            if self._is_a_count(claim):
                continue
            if self._is_teaching(claim):
                supposed = claim.is_supposed
                named = self._verdict.examples if supposed else self._verdict.unchecked
                named.append(claim.value.text)
            else:
                self._verdict.objections.append(Objection(claim.passage, self._reason(claim)))

    def _take_facts(self, claims: Sequence[FigureClaim]) -> None:
        """A sum on figures that the model chose counts if the answer says what they are."""
        facts = list(self._evidence.facts)
        stated = {claim.value.value for claim in claims}
        for supposition in self._evidence.suppositions:
            worked_out = {fact.value for fact in facts}
            if all(forms_of(value) & (stated | worked_out) for value in supposition.chosen):
                facts += (
                    fact for fact in supposition.facts if fact.value not in supposition.chosen
                )
                self._chosen.update(*map(forms_of, supposition.chosen))
        for fact in reversed(facts):
            if isinstance(fact.value, Decimal):
                self._facts.append((fact.value, fact))
                self._measures[fact.source].add(fact.measure.name)

    def _has_a_source(self, claim: FigureClaim) -> bool:
        figure, asked = claim.value, self._evidence.asked
        for fact in self._of_the_value(figure):
            agrees = not disagreement(claim, fact, asked, self._measures[fact.source])
            if agrees and not self._is_on_the_other_side(claim, fact):
                self._verdict.facts.append(fact)
                return self._accept(claim)
            self._conflicts.setdefault(figure.start, fact)
        is_a_rule = self._rules.supports(claim, asked) and not self._states_market_data(claim)
        if is_a_rule or self._is_the_users(claim):
            return self._accept(claim)
        if self._may_be_chosen(claim):
            self._accept(claim)  # as an operand; it still has to pass as teaching
        return False

    def _is_on_the_other_side(self, claim: FigureClaim, fact: Fact) -> bool:
        """Whether it says that the price is above a moving average that it is below, or so."""
        if fact.measure.name != "moving_average" or not (side := side_of(claim)):
            return False
        prices = (
            v
            for v, f in self._facts
            if (f.source, f.subject, f.measure.name) == (fact.source, fact.subject, "price")
        )
        return any((price - claim.value.value) * side < 0 for price in prices)

    def _accept(self, claim: FigureClaim) -> bool:
        self._accepted.append(claim)
        return True

    def _of_the_value(self, figure: Figure) -> Iterator[Fact]:
        reach = figure.value / 8 + figure.step
        least, most = figure.value - reach, figure.value + reach
        for value, fact in self._facts:
            fits = least <= abs(value) <= most and unit_fits(figure.unit, fact.measure.unit)
            rounded_up = fact.measure is WORKED_OUT and figure.value == math.ceil(value)
            if fits and (figure.gives(value) or (rounded_up and figure.unit == "units")):
                yield fact

    def _is_the_users(self, claim: FigureClaim) -> bool:
        """What the user says of a price is no source for it."""
        figure = claim.value
        if "price" in labels_of(claim) and self._instead(claim):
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

    def _is_a_sum(self, claim: FigureClaim, claims: Sequence[FigureClaim]) -> bool:
        figure = claim.value
        if self._is_a_count(claim) or self._may_be_chosen(claim):
            return False
        if figure.step > 10 and figure.unit == "percent":
            return False  # "two thirds" is so loose that some sum would always give it
        if self._states_market_data(claim) and (self._instead(claim) or "pe" not in claim.labels):
            return False
        if (figure.digits > 2 or figure.step < 1) and figure.start in self._conflicts:
            return False  # it is a real figure in the wrong place, whatever sum also gives it
        if self._rules.on_the_topic_of(claim) and claim.labels:
            return False
        operands = self._operands(claim)
        is_loose = figure.digits > 2 or figure.roughly or figure.step < 1
        if any(
            map(figure.gives if is_loose else figure.value.__eq__, sums_of(operands, figure.unit))
        ):
            return self._accept(claim)
        # In "5% lower is Rs 517.75" the writer picks the 5%, and the exact result bears it out.
        for picked in self._round_figures_beside(claim, claims) if figure.digits > 2 else ():
            if any(
                map(
                    figure.gives,
                    sums_of([*operands, Operand(picked.value, picked.unit)], figure.unit),
                )
            ):
                self._chosen.add(picked.value)
                return self._accept(claim)
        return False

    def _round_figures_beside(
        self, claim: FigureClaim, claims: Sequence[FigureClaim]
    ) -> list[Figure]:
        beside = (other for other in claims if other.passage.sentence is claim.passage.sentence)
        free = (other.value for other in beside if not self._states_market_data(other))
        return [figure for figure in free if figure.is_round and figure is not claim.value][:3]

    def _operands(self, claim: FigureClaim) -> list[Operand]:
        """A figure of few digits would be the result of some sum by chance, so it gets fewer."""
        figure = claim.value
        nearest = sorted(self._accepted, key=lambda other: abs(other.value.start - figure.start))
        count = _NEAREST_OPERANDS if figure.digits > 2 else _NEAREST_OPERANDS // 2
        stated = sorted((other.value for other in nearest[:count]), key=lambda each: each.start)
        values = {each.value for each in stated}
        said = [f for f in self._evidence.user_figures[-_USERS_OPERANDS:] if f.value not in values]
        return [Operand(each.value, each.unit) for each in (*stated, *said)]

    def _is_a_count(self, claim: FigureClaim) -> bool:
        figure, setting = claim.value, claim.passage.setting
        if figure.unit or figure.step != 1 or figure.sign or not figure.text.isdigit():
            return False
        conflict = self._conflicts.get(figure.start)
        if conflict and conflict.measure.unit == "number" and figure.value > 20:
            return claim.sign * conflict.sign >= 0
        if labels_of(claim) or (setting.is_a_row and figure.value >= _SMALLEST_CHECKED):
            return figure.value in _YEARS and "price" not in claim.labels
        return figure.value < _SMALLEST_CHECKED or figure.value in _YEARS

    def _is_teaching(self, claim: FigureClaim) -> bool:
        """Whether it claims nothing of a real subject, or of the user's own money."""
        figure, passage, evidence = claim.value, claim.passage, self._evidence
        if self._states_market_data(claim):
            return False
        if self._rules.on_the_topic_of(claim):
            return claim.is_supposed and not claim.labels
        if self._may_be_chosen(claim):
            return True
        if not (self._topic or claim.subjects or evidence.facts or evidence.user_figures):
            return True
        if not figure.is_round:
            return False
        if "question" in passage.sentence.says:
            return True
        so_far = (c.says for c in passage.sentence.clauses if c.start <= passage.clause.start)
        is_general = "in_general" in passage.setting.heading.union(*so_far)
        if passage.named or ("pronoun" in passage.clause.says and self._topic):
            return is_general and not claim.is_explicit and not self._instead(claim)
        is_of_the_day = (
            bool(evidence.facts)
            and figure.unit != "percent"
            and (
                passage.clause.says & {"today", "happened"}
                and not passage.sentence.says & {"negation", "might"}
            )
        )
        is_misplaced = figure.start in self._conflicts and claim.sign
        return is_general or not (self._instead(claim) or is_misplaced or is_of_the_day)

    def _instead(self, claim: FigureClaim) -> list[Fact]:
        """The facts that the claim's words speak of, which it ought to have given."""
        labels = labels_of(claim)
        moves = {"change", "return", "gain", "todays_gain"} if claim.sign else set()
        meant = labels or (claim.passage.clause.says | moves)
        return [
            fact
            for _, fact in self._facts
            if fact.measure.name in meant
            and unit_fits(claim.value.unit, fact.measure.unit)
            and is_about(claim, fact)
        ]

    def _reason(self, claim: FigureClaim) -> str:
        figure = claim.value
        if rules := self._rules.on_the_topic_of(claim):
            return f"{figure.text} is not the rate. By the rules, {described(rules)}"
        conflict = self._conflicts.get(figure.start)
        facts = [*([conflict] if conflict else []), *reversed(self._instead(claim))]
        problem = "is not what this clause makes it" if conflict else _NO_SOURCE
        return f"{figure.text} {problem}" + (f". In the results, {described(facts)}" * bool(facts))
