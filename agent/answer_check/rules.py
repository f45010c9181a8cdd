"""The exchange's fees, rates and limits as facts, which an answer may state with no lookup."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cached_property

from agent.answer_check.reading.claims import Claim
from agent.answer_check.reading.figures import Figure
from market.facts import Fact, money, number, percent, units
from market.rules import Rules, in_force

_RSI_LEVELS = (0, 20, 30, 40, 50, 60, 70, 80, 100)
_RATES = ("sebon_fee", "commission", "gains_tax", "tax", "daily_limit")
"""The rates that the rules settle. A clause that names several means the first here."""
_TERMS = frozenset(["short_term", "long_term"])
_OTHER_PERCENTAGES = {"rise", "fall", "dividend", "bonus", "cash", "yield"}


class RuleBook:
    """The rules in force on a day, and those of other times. `asked` has the question's tags."""

    def __init__(self, rules: Rules, today: date, asked: frozenset[str]) -> None:
        self._rules = rules
        self._today = today
        self._asked = asked

    @cached_property
    def _now(self) -> list[Fact]:
        return list(_facts_on(self._rules, self._today))

    @cached_property
    def _ever(self) -> list[Fact]:
        rules = self._rules
        changes = {rule.since for rule in (*rules.fees, *rules.gains_tax, *rules.daily_limit)}
        return [fact for day in sorted(changes) for fact in _facts_on(rules, day)]

    def supports(self, claim: Claim[Figure]) -> bool:
        passage, asked = claim.passage, self._asked
        around = passage.sentence.says | passage.setting.heading | passage.setting.before | asked
        facts = self._ever if _is_of_another_time(claim) else self._now
        topic = _topic(claim, asked)
        return any(
            isinstance(fact.value, Decimal)
            and fact.value == claim.value.value
            and claim.value.unit in (None, fact.measure.unit)
            and (fact.measure.name == topic if topic else fact.measure.name in around)
            and not _is_the_other_term(fact, claim)
            for fact in facts
        )

    def gives_another_rate(self, claim: Claim[Figure]) -> bool:
        """Whether it gives today's tax on a dividend, or on a short or long holding, wrongly."""
        if claim.passage.sentence.says & {"future", "might", "negation", "unconfirmed"}:
            return False
        topic = _topic(claim, self._asked)
        is_settled = topic == "dividend_tax" or (topic == "gains_tax" and bool(_terms(claim)))
        return is_settled and not self.supports(claim)

    def charge_of(self, claim: Claim[Figure]) -> str:
        """The measure of what its words make it the rate of. Empty if they do not say."""
        topic = _topic(claim, self._asked)
        return "tax" if topic.endswith("tax") else topic

    def says_when_it_applies(self, claim: Claim[Figure]) -> bool:
        """Whether it is given for another time, or for a short or a long holding."""
        sentence = claim.passage.sentence
        is_dated = "from" in sentence.says and any(clause.dates for clause in sentence.clauses)
        return is_dated or "another_time" in sentence.says or bool(_terms(claim))

    def on_the_topic_of(self, claim: Claim[Figure]) -> list[Fact]:
        """What the rules say instead, if the claim states a rate that they settle."""
        topic, unit = _topic(claim, self._asked), claim.value.unit
        return [f for f in self._now if f.measure.name == topic and f.measure.unit == unit]


def _is_of_another_time(claim: Claim[Figure]) -> bool:
    """As in "it was 5%", "from 22 September", and the first of "from 5% to 7.5%"."""
    sentence, figure = claim.passage.sentence, claim.value
    is_dated = any(clause.dates for clause in sentence.clauses)
    return "another_time" in sentence.says or any(
        is_dated or abs(tag.end - figure.start) < 4 or abs(tag.start - figure.end) < 4
        for clause in sentence.clauses
        for tag in clause.tags
        if tag.name == "from"
    )


def _topic(claim: Claim[Figure], asked: frozenset[str]) -> str:
    passage, figure = claim.passage, claim.value
    if figure.unit == "money":
        return "dp_charge" if claim.labels == {"dp_charge"} else ""
    if figure.is_in_points:
        return ""
    if figure.unit != "percent" or {"daily_limit", "breaker"} <= passage.sentence.says:
        return ""  # the rules do not have the index's circuit breakers
    places = [claim.labels, claim.nearby]
    is_the_dividend = "dividend" in claim.labels and "dividend_tax" not in claim.nearby
    if is_the_dividend or claim.labels & {"bonus", "cash", "yield"}:
        places = [claim.labels]
    elif not claim.sign and not claim.nearby & _OTHER_PERCENTAGES:
        places.append(passage.setting.heading)
        if _terms(claim):
            places += (passage.sentence.says, passage.setting.before)
        elif "which" in passage.clause.says:
            places.append(passage.sentence.says)
    places += _wider_places(claim, asked)
    topic = next((rate for tags in places for rate in _RATES if rate in tags), "")
    return _kind_of_tax(claim, asked) if topic == "tax" else topic


def _kind_of_tax(claim: Claim[Figure], asked: frozenset[str]) -> str:
    """Just "tax" if its words do not say which."""
    says = claim.passage.sentence.says
    if "gains_tax" in says or _terms(claim):
        return "tax" if "dividend" in claim.nearby else "gains_tax"
    if "dividend_tax" in claim.nearby:
        return "dividend_tax"
    around = says | claim.passage.setting.heading | asked
    is_of_a_sale = around & {"gains_tax", "trade", "sold", "gain"}
    return "dividend_tax" if "dividend:before" in around and not is_of_a_sale else "tax"


def _wider_places(claim: Claim[Figure], asked: frozenset[str]) -> list[frozenset[str]]:
    """Where else the rate may be named, for a percentage that is not of any security."""
    passage, says = claim.passage, claim.passage.clause.says
    if passage.named or says & {"dividend", "bonus", "cash", "yield"}:
        return []
    follows_a_rate = any(
        figure.unit == "percent" and 0 < claim.value.start - figure.end <= len(" देखि ")
        for figure in passage.clause.figures
    )
    if follows_a_rate:  # "the tax drops from 10% to 7.5%"
        return [says]
    if _terms(claim) and says & {"trade", "kept"}:
        return [asked & {"gains_tax", "tax"}]
    if claim.is_a_condition:
        return []
    if says & {"might", "in_general"} and "breaker" not in passage.sentence.says | asked:
        return [asked & {"daily_limit"}]
    return []


def _terms(claim: Claim[Figure]) -> frozenset[str]:
    """Whether it is said of a short or a long holding, if its clause has no other rate."""
    clause, sentence = claim.passage.clause, claim.passage.sentence
    for part in (clause, sentence):
        alone = sum(figure.unit == "percent" for figure in part.figures) == 1
        if alone and part.says & {"span", "gains_tax", "kept"} and part.says & _TERMS:
            return part.says & _TERMS
    return frozenset()


def _is_the_other_term(fact: Fact, claim: Claim[Figure]) -> bool:
    """Whether it gives the long-term rate for a short holding, or the other way about."""
    terms = _terms(claim)
    if not fact.period or len(terms) != 1:
        return False
    return fact.period not in (terms | claim.passage.sentence.says & {"institution"})


def _facts_on(rules: Rules, day: date) -> Iterator[Fact]:
    fees, gains = in_force(rules.fees, day), in_force(rules.gains_tax, day)
    for scale in (fees.equity, fees.mutual_fund, fees.debenture):
        yield from (Fact(rate, percent("commission")) for rate in scale.percents)
        yield from (Fact(amount, money("commission")) for amount in (*scale.up_to, scale.minimum))
        yield Fact(scale.sebon_percent, percent("sebon_fee"))
    yield from (Fact(fees.dp_charge, money(name)) for name in ("dp_charge", "fees"))
    for name in ("gains_tax", "tax"):
        yield Fact(gains.short_percent, percent(name), period="short_term")
        yield Fact(gains.long_percent, percent(name), period="long_term")
        yield Fact(gains.institution_percent, percent(name), period="institution")
    for name in ("dividend_tax", "tax"):
        yield Fact(in_force(rules.dividend_tax, day).percent, percent(name))
    yield Fact(in_force(rules.daily_limit, day).percent, percent("daily_limit"))
    par, lot = in_force(rules.par, day), in_force(rules.lot, day)
    yield from (Fact(each, money("par")) for each in (par.usual, par.mutual_fund, par.debenture))
    yield from (Fact(Decimal(each), units("lot")) for each in (lot.usual, lot.mutual_fund))
    yield from (Fact(Decimal(level), number("rsi")) for level in _RSI_LEVELS)
