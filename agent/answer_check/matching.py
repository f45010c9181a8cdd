"""Whether a fact of the same value is what a claim means: its subject, measure and direction."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from agent.answer_check.reading.claims import Claim
from agent.answer_check.reading.figures import Figure
from config.files import read_toml
from market.facts import MARKET, PORTFOLIO, WORKED_OUT, Fact, Unit
from market.symbols.indices import INDICES


@dataclass(frozen=True)
class Wording:
    """How a measure is spoken of. config/answer_check/measures.toml explains each field."""

    unit: Unit | None = None
    looked_up: bool = False
    needs_words: bool = False
    rivals: frozenset[str] = frozenset()
    confused_with: frozenset[str] = frozenset()


MEASURES = {
    name: Wording(
        entry.get("unit"),
        entry.get("looked_up", False),
        entry.get("needs_words", False),
        frozenset(entry.get("rivals", ())),
        frozenset(entry.get("confused_with", ())),
    )
    for name, entry in read_toml("answer_check/measures.toml").items()
}
_LOOKED_UP = frozenset(name for name, wording in MEASURES.items() if wording.looked_up)
_SIDES = frozenset(["bought", "sold"])
_UNSURE = {"negation", "if", "might"}
_NOT_THE_PRICE = {
    "moving_average", "price_limit", "cost", "break_even", "alert", "range", "par",
    "value", "gain", "invested", "eps", "book_value", "nav", "high:before", "low:before", "bonus",
    "the_portfolio", "at_the_price",
}  # fmt: skip
"""In a clause with one of these, "is at" or "price" may be about it, and not the latest price."""


def unit_fits(written: Unit | None, unit: Unit | None) -> bool:
    """A bare number may have its unit elsewhere, as in a table."""
    return written is None or unit is None or written == unit


def labels_of(claim: Claim[Any]) -> frozenset[str]:
    """The measures that it is called, of those that a figure with its unit can be."""
    unit = claim.value.unit if isinstance(claim.value, Figure) else "date"
    labels = {name for name in claim.labels if (MEASURES[name].unit == "date") == (unit == "date")}
    labels = {name for name in labels if unit_fits(unit, MEASURES[name].unit)}
    clause = claim.passage.clause
    if unit is None and not claim.passage.setting.is_a_row:
        labels -= {"bonus", "cash"}  # as in "40 bonus shares"
    if "price" in labels and (
        claim.is_a_condition
        or "might" in clause.says
        or clause.says & _NOT_THE_PRICE
        or _is_a_step_from_the_price(claim)
    ):
        labels.remove("price")
    return frozenset(labels)


def _is_a_step_from_the_price(claim: Claim[Any]) -> bool:
    """As in "5% below the latest price is Rs 517.75"."""
    clause = claim.passage.clause
    rates = [figure.end for figure in clause.figures if figure.unit == "percent"]
    sides = (tag.start for tag in clause.tags if tag.name in ("above", "below"))
    return any(0 < side - end <= 2 and side < claim.value.start for side in sides for end in rates)


def side_of(claim: Claim[Figure]) -> int:
    """1 if its clause puts the price above it, -1 if below, and 0 if it does not say."""
    clause, figure = claim.passage.clause, claim.value
    sides = [tag for tag in clause.tags if tag.name in ("above", "below")]
    averages = {tag.end for tag in clause.tags if tag.name == "moving_average:before"}
    if len(sides) != 1 or len(averages) != 1 or claim.passage.sentence.says & _UNSURE:
        return 0
    if sides[0].end < min(averages) < figure.start or 0 <= sides[0].start - figure.end <= 2:
        return 1 if sides[0].name == "above" else -1
    return 0


def is_about(claim: Claim[Any], fact: Fact) -> bool:
    """A subject that is only carried over counts against a fact if the answer names the fact's too.

    Otherwise the answer may be calling the fact's subject by a name that we did not recognise.
    """
    if fact.brokers and claim.brokers and fact.brokers.isdisjoint(claim.brokers):
        return False
    if fact.general and claim.subjects - {MARKET}:
        return _LOOKED_UP.isdisjoint(claim.labels | claim.passage.clause.says)
    if not fact.subject or not claim.subjects or fact.subject in claim.subjects:
        return True
    named = claim.passage.named
    if fact.measure.name == "lead" and named <= {MARKET, PORTFOLIO, fact.subject}:
        return True  # it is as much the index's figure as the user's
    is_its_share = named == {PORTFOLIO} or (claim.subjects == {PORTFOLIO} and fact.subject in named)
    if fact.measure.name == "allocation" and is_its_share:
        return True
    if fact.subject in (MARKET, PORTFOLIO):
        is_a_percent = isinstance(claim.value, Figure) and claim.value.unit == "percent"
        return not claim.is_explicit or not (named or is_a_percent)
    if fact.subject in INDICES:
        return not claim.is_explicit
    if claim.subjects <= INDICES.keys() - {MARKET}:
        return True  # as in "the bank's price"
    if claim.is_explicit and claim.subjects - INDICES.keys() - claim.passage.setting.subjects:
        return False
    may_name_it = any(clause.has_unknown_words for clause in claim.passage.sentence.clauses)
    return may_name_it and not named and fact.subject not in claim.passage.setting.mentioned


def agrees(claim: Claim[Any], fact: Fact, asked: frozenset[str], known: set[str]) -> bool:
    """`asked` has the tags of the user's message, and `known` the measures of the fact's result."""
    return (
        is_about(claim, fact)
        and _measure_agrees(claim, fact, asked, known)
        and _direction_agrees(claim, fact)
        and _period_agrees(claim, fact, asked)
        and _side_agrees(claim, fact)
        and _trade_day_agrees(claim, fact)
    )


def _direction_agrees(claim: Claim[Any], fact: Fact) -> bool:
    """One can be ahead of the index with a loss, so a lead goes by words of its own."""
    says = claim.passage.clause.says
    if fact.measure.name == "lead":
        lead = ("ahead_of_the_index" in says) - ("behind_the_index" in says)
        return "negation" in says or lead * fact.sign >= 0
    if fact.measure.name == "distance" and "negation" not in says:
        side = ("above_an_average" in claim.nearby) - ("below_an_average" in claim.nearby)
        return (side or claim.sign) * fact.sign >= 0
    return claim.sign * fact.sign >= 0


def _side_agrees(claim: Claim[Any], fact: Fact) -> bool:
    """Whether a broker's buying is given as buying, and both sides together as neither."""
    passage, name = claim.passage, fact.measure.name
    clause, sentence, heading = passage.clause.says, passage.sentence.says, passage.setting.heading
    if name in _SIDES:
        if fact.measure.gross and "netted" in claim.nearby and _is_the_only_amount(claim):
            return False
        if not fact.measure.if_negative or _is_a_signed_net(claim, fact) or "negation" in clause:
            return True
        so_far = (c.says for c in passage.sentence.clauses if c.start <= passage.clause.start)
        return name in sentence | heading or _SIDES.isdisjoint(heading.union(*so_far))
    if name == "turnover" and fact.brokers and name not in sentence | heading:
        return len(_SIDES & (sentence if _SIDES & clause else heading)) != 1
    return True


def _is_a_signed_net(claim: Claim[Any], fact: Fact) -> bool:
    """As in "net buying: -500", which is a sale."""
    return bool(fact.measure.if_negative) and claim.value.sign < 0


def _is_the_only_amount(claim: Claim[Any]) -> bool:
    return sum(figure.unit == claim.value.unit for figure in claim.passage.clause.figures) == 1


def _trade_day_agrees(claim: Claim[Any], fact: Fact) -> bool:
    """Whether a trade is given its own day. A date that only bounds a period says nothing."""
    clause = claim.passage.clause
    if not fact.traded_on or len(clause.dates) != 1:
        return True
    [day] = clause.dates
    is_its_day = any(
        (tag.name == "before_its_day" and 0 <= day.start - tag.end <= 1)
        or (tag.name == "after_its_day" and 0 <= tag.start - day.end <= 1)
        for tag in clause.tags
    )
    is_a_range = any(tag.name == "from" and tag.end <= day.start for tag in clause.tags)
    return not is_its_day or is_a_range or "span" in clause.says or day.is_day(fact.traded_on)


def _period_agrees(claim: Claim[Any], fact: Fact, asked: frozenset[str]) -> bool:
    if fact.stale and {"this_very_day", "price:before"} <= claim.passage.clause.says:
        return "negation" in claim.passage.sentence.says
    if fact.report and not fact.report.endswith(claim.quarter):
        return False
    if fact.period == "52" and "today" in claim.passage.clause.says:
        return "span" in claim.passage.sentence.says | claim.passage.setting.heading | asked
    if fact.period == "day":
        return claim.period != "52"
    kinds = {
        "year" if "/" in p else p if p in ("", "52") else "days"
        for p in (claim.period, fact.period)
    }
    return len(kinds) > 1 or claim.period == fact.period


def _measure_agrees(claim: Claim[Any], fact: Fact, asked: frozenset[str], known: set[str]) -> bool:
    name, passage, labels = fact.measure.name, claim.passage, labels_of(claim)
    if name in labels or _is_a_signed_net(claim, fact):
        return True
    if not name:
        if isinstance(fact.value, date) and (labels or _extreme_dated_by(claim, fact)) & known:
            return False
        return "price" not in labels or fact.measure is not WORKED_OUT
    wording, in_clause = MEASURES[name], passage.clause.says
    own = {name, "range"} if name in ("high", "low") else {name}
    rivals = {r for r in wording.rivals if unit_fits(fact.measure.unit, _unit_of(r))}
    is_mislabelled = labels & rivals or _is_called(claim, wording.confused_with & known)
    if is_mislabelled or (name == "distance" and "out_of_range" in in_clause):
        return False
    if "price" in labels and not passage.clause.dates and name in ("previous_close", "start_price"):
        return False
    on_its_day = name in ("high", "low") and not fact.period and passage.clause.dates
    if own & in_clause or (on_its_day and isinstance(claim.value, Figure)):
        return True
    if any(MEASURES[label].looked_up or label in known for label in labels):
        return False
    in_sentence = passage.sentence.says | passage.setting.heading
    if rivals & in_clause and not own & in_sentence:
        return False
    if not wording.needs_words or isinstance(fact.value, date):
        return True
    return bool(own & (in_sentence | passage.setting.before | asked))


def _is_called(claim: Claim[Any], measures: frozenset[str]) -> bool:
    """By a label beside it, or as in "the XIRR over these years is 6%"."""
    if not measures or not isinstance(claim.value, Figure):
        return False
    earlier = [tag for tag in claim.passage.clause.tags if tag.end <= claim.value.start]
    labels = {f"{name}:before" for name in measures}
    from_afar = (
        any(tag.name in labels for tag in earlier)
        and any(tag.name == "comes_to" and claim.value.start - tag.end <= 2 for tag in earlier)
        and _is_the_only_amount(claim)
    )
    return from_afar or bool(labels_of(claim) & measures)


def _unit_of(rival: str) -> Unit | None:
    """A high's date has the low for its rival too, so only a percentage is told from an amount."""
    unit = MEASURES[rival].unit if rival in MEASURES else None
    return unit if unit == "percent" else None


def _extreme_dated_by(claim: Claim[Any], fact: Fact) -> frozenset[str]:
    """The high or the low, if the date is the one day that its sentence gives for that."""
    clause, sentence = claim.passage.clause, claim.passage.sentence
    if fact.value == fact.day or clause.says & {"span", "range"} or len(sentence.figures) != 1:
        return frozenset()
    if "which" in clause.says:
        return sentence.says & {"high", "low"}
    return frozenset(name for name in ("high", "low") if f"{name}:before" in clause.says)
