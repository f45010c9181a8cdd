"""Finds a rate that is given for a fee or a tax which a result worked out at another rate.

The rules alone cannot tell: they have a rate for each slab, each kind of security and each tax.
"""

from collections.abc import Iterator, Sequence

from agent.answer_check.reading.claims import Claim
from agent.answer_check.reading.figures import Figure
from agent.answer_check.rules import RuleBook
from market.facts import Fact

CHARGES = frozenset(["commission", "sebon_fee", "tax"])
_OF_ANOTHER_CASE = {
    "if", "then", "might", "future", "in_general", "short_term", "long_term", "above", "below",
}  # fmt: skip


class AppliedRates:
    """The fees and taxes that results charged, each with its rate."""

    def __init__(self, facts: Sequence[Fact], rules: RuleBook) -> None:
        self._rules = rules
        charges = {(f.source, f.measure.name): f for f in facts if f.measure.charged}
        self._pairs = [
            (charge, rate)
            for rate in facts
            if rate.measure.unit == "percent"
            and (charge := charges.get((rate.source, rate.measure.name)))
        ]

    def instead_of(self, claim: Claim[Figure]) -> list[Fact]:
        """The rates of the charges that it stands beside, if it is none of them."""
        figure, clause, sentence = claim.value, claim.passage.clause, claim.passage.sentence
        if not self._pairs or figure.unit != "percent" or figure.is_in_points:
            return []
        if "negation" in clause.says or self._rules.says_when_it_applies(claim):
            return []
        charge = self._rules.charge_of(claim)
        rates, around = list(self._rates_of(clause.figures, charge)), clause.figures
        if not rates and not clause.says & _OF_ANOTHER_CASE and self._is_a_rate(claim, charge):
            rates, around = list(self._rates_of(sentence.figures, charge)), sentence.figures
        # Once the right rate is given, another beside it is for comparison.
        is_given = any(gives_the_rate(each, rate) for each in around for rate in rates)
        return [] if is_given else rates

    def _is_a_rate(self, claim: Claim[Figure], charge: str) -> bool:
        return bool(charge) or self._rules.supports(claim)

    def _rates_of(self, figures: Sequence[Figure], name: str) -> Iterator[Fact]:
        """Of the charges that are among the figures. With no name, of any kind."""
        amounts = [figure for figure in figures if figure.unit in ("money", None)]
        for charge, rate in self._pairs:
            is_stated = any(amount.gives(charge.amount) for amount in amounts)
            if is_stated and charge.amount and name in ("", charge.measure.name):
                yield rate


def gives_the_rate(figure: Figure, rate: Fact) -> bool:
    """A rate is not rounded unless the text says so: 0.4% was once the rate that is now 0.36%."""
    is_fair = figure.gives(rate.amount) if figure.roughly else figure.value == rate.amount
    return figure.unit in ("percent", None) and is_fair
