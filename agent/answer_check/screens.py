"""Recognises what an answer says of a screen itself: its bounds, and how many shares it counted."""

from collections.abc import Iterator

from agent.answer_check.evidence import Evidence
from agent.answer_check.matching import labels_of, unit_fits
from agent.answer_check.reading.claims import Claim
from agent.answer_check.reading.figures import Figure
from market.facts import Fact, number
from market.symbols.indices import INDICES

_COUNT = number()
_MEASURED_FROM = {"high", "low", "moving_average"}
_SIDES = {"above", "below"}


def counts_given_by(claim: Claim[Figure], evidence: Evidence) -> Iterator[Fact]:
    """In "281 shares were screened", the shares are companies and not kitta."""
    figure = claim.value
    if figure.unit != "units" or labels_of(claim) or "quantity" in claim.nearby:
        return
    if claim.brokers or (claim.is_explicit and not claim.subjects <= INDICES.keys()):
        return
    for fact in evidence.facts:
        is_of_many = not fact.brokers and (not fact.subject or fact.subject in INDICES)
        if fact.measure == _COUNT and is_of_many and fact.value == figure.value:
            yield fact


def bounds_given_by(claim: Claim[Figure], evidence: Evidence) -> Iterator[Fact]:
    """The model chose them, so they may be given only as bounds, and on the same measure."""
    figure = claim.value
    for bound in evidence.bounds:
        is_the_same = abs(bound.amount) == figure.value and claim.sign * bound.sign >= 0
        if is_the_same and _is_of_its_measure(claim, bound) and _is_a_bound(claim, bound, evidence):
            yield bound


def _is_of_its_measure(claim: Claim[Figure], bound: Fact) -> bool:
    passage, name = claim.passage, bound.measure.name
    if not unit_fits(claim.value.unit, bound.measure.unit) or labels_of(claim) - {name}:
        return False
    needs_no_words = name == "price" or bool(claim.sign and name == "change")
    words = _MEASURED_FROM if name == "distance" else {name}
    return needs_no_words or bool(words & (passage.sentence.says | passage.setting.heading))


def _is_a_bound(claim: Claim[Figure], bound: Fact, evidence: Evidence) -> bool:
    """Of one share, "5% below its high" is a figure. "Within 5%" is true if the share passed."""
    passage, says = claim.passage, claim.passage.clause.says
    is_of_one = "pronoun" in says or passage.sentence.is_an_item or passage.setting.is_a_row
    shares = (passage.named | claim.subjects if is_of_one else passage.named) - INDICES.keys()
    if not shares:
        return bool(says & {"bound", *_SIDES})
    passed = {fact.subject for fact in evidence.facts if fact.source == bound.source}
    is_a_distance = bound.measure.name == "distance"
    return shares <= passed and ("bound" in says or bool(says & _SIDES and not is_a_distance))
