"""The numeric facts that one answer may draw on, and the ways to look them up for a claim."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from agent.answer_check.applied_rates import CHARGES, gives_the_rate
from agent.answer_check.evidence import Evidence
from agent.answer_check.matching import agrees, is_about, labels_of, side_of, unit_fits
from agent.answer_check.reading.claims import Claim
from agent.answer_check.reading.figures import Figure
from agent.answer_check.sums import forms_of
from market.facts import WORKED_OUT, Fact

_MOVES = {"change", "return", "xirr", "gain", "todays_gain"}
_MOST_COMPARED = 6
"""Among more returns than this, some pair would give any gap by chance."""
_SCALES = {"in_thousands": 10**3, "in_lakhs": 10**5, "in_crores": 10**7, "in_arbas": 10**9}


class FactIndex:
    """Looks up an answer's facts by value or by meaning.

    A sum on figures that the model chose counts only if the answer says what they are.
    """

    def __init__(self, evidence: Evidence, stated: Iterable[Figure]) -> None:
        self._asked = evidence.asked
        self.chosen: set[Decimal] = set()
        """The figures that the model chose for those sums."""
        facts, values = list(evidence.facts), {figure.value for figure in stated}
        for each in evidence.suppositions:
            known = values | {fact.value for fact in facts}
            if all(forms_of(value) & known for value in each.chosen):
                facts += (fact for fact in each.facts if fact.value not in each.chosen)
                self.chosen.update(*map(forms_of, each.chosen))
        self.facts = facts
        self._newest_first = [(f.value, f) for f in facts[::-1] if isinstance(f.value, Decimal)]
        self._measures_by_call: defaultdict[str, set[str]] = defaultdict(set)
        for _, fact in self._newest_first:
            self._measures_by_call[fact.source].add(fact.measure.name)

    def with_the_value(self, claim: Claim[Figure]) -> Iterator[Fact]:
        """Under a heading such as "Rs crore", a figure may be in that scale."""
        figure = claim.value
        yield from self._given_by(figure)
        for name, scale in _SCALES.items():
            if name in claim.passage.setting.heading and figure.unit != "percent":
                yield from self._given_by(
                    figure._replace(value=figure.value * scale, step=figure.step * scale)
                )

    def _given_by(self, figure: Figure) -> Iterator[Fact]:
        reach = figure.value / 8 + figure.step
        least, most = figure.value - reach, figure.value + reach
        for value, fact in self._newest_first:
            if least <= abs(value) <= most and unit_fits(figure.unit, fact.measure.unit):
                is_a_rate = fact.measure.unit == "percent" and fact.measure.name in CHARGES
                if is_a_rate and not gives_the_rate(figure, fact):
                    continue
                whole_units = fact.measure is WORKED_OUT and figure.unit == "units"
                if figure.gives(value) or (whole_units and figure.value == math.ceil(value)):
                    yield fact

    def agrees(self, claim: Claim[Figure], fact: Fact) -> bool:
        """Whether a fact that has the claim's value is also what the claim's words say."""
        if not agrees(claim, fact, self._asked, self._measures_by_call[fact.source]):
            return False
        called = labels_of(claim) if fact.measure.name == "indicator" else {fact.measure.name}
        side = side_of(claim) if "moving_average" in called else 0
        return not side or all(
            (price - claim.value.value) * side >= 0
            for price, other in self._newest_first
            if (other.source, other.measure.name) == (fact.source, "price")
            and other.subject == fact.subject
        )

    @cached_property
    def gaps(self) -> list[Decimal]:
        """In percentage points, between the returns that one result compares."""
        compared = defaultdict(list)
        for value, fact in self._newest_first:
            if fact.measure.name in ("return", "xirr") and fact.measure.unit == "percent":
                compared[fact.source, fact.measure.name].append(value)
        few = (values for values in compared.values() if len(values) <= _MOST_COMPARED)
        return [abs(a - b) for values in few for a, b in combinations(values, 2)]

    def meant_by(self, claim: Claim[Figure]) -> list[Fact]:
        """The facts that the claim's words speak of, whatever their values."""
        measures = labels_of(claim) or claim.passage.clause.says | (_MOVES if claim.sign else set())
        return [
            fact
            for _, fact in reversed(self._newest_first)
            if fact.measure.name in measures
            and unit_fits(claim.value.unit, fact.measure.unit)
            and is_about(claim, fact)
        ]
