"""What the check finds, and how it puts an objection to the model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from agent.answer_check.reading.claims import Passage
from market.facts import Fact

_FACTS_NAMED = 5


@dataclass(frozen=True)
class Objection:
    """A clause that may not be shown, and why."""

    passage: Passage
    reason: str

    def __str__(self) -> str:
        return f"“{self.passage.text[:200]}”: {self.reason}"


@dataclass
class Verdict:
    """The check's objections to an answer, and the sources that it used. The judges fill it in."""

    objections: list[Objection] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    """The figures that were made up to teach with."""
    unchecked: list[str] = field(default_factory=list)
    """The figures of general knowledge, which pass with no source."""
    facts: list[Fact] = field(default_factory=list)
    """Those that the answer states."""
    sources: set[str] = field(default_factory=set)
    """The calls that gave those facts, or the figures that they were worked out from."""

    @property
    def unsupported(self) -> list[str]:
        return list(dict.fromkeys(map(str, self.objections)))

    @property
    def days(self) -> set[str]:
        """Of the market figures that it states."""
        return {fact.day.isoformat() for fact in self.facts if fact.day}


def described(facts: Iterable[Fact]) -> str:
    return "; ".join(list(dict.fromkeys(map(_described, facts)))[:_FACTS_NAMED])


def _described(fact: Fact) -> str:
    measure = fact.measure.name.replace("_", " ") or "value"
    value = f"{fact.value.normalize():f}" if isinstance(fact.value, Decimal) else str(fact.value)
    brokers = sorted(filter(str.isdigit, fact.brokers))
    return "".join(
        [
            f"{fact.subject}'s " if fact.subject else "the ",
            f"{measure} ({fact.period.replace('_', ' ')})" if fact.period else measure,
            f" is {value}{'%' * (fact.measure.unit == 'percent')}",
            f" in the report of {fact.report}" if fact.report else "",
            f" on {fact.traded_on}" if fact.traded_on and isinstance(fact.value, Decimal) else "",
            f" for broker {' and '.join(brokers)}" if brokers else "",
            {1: ", a rise or gain", -1: ", a fall or loss", 0: ""}[fact.sign],
        ]
    )
