"""The figures that have a source: in tool results, the user's words, or the rules."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from agent.briefing import context_of, words_of
from agent.figures.reading import Figure, figures_in
from agent.model import Block, ModelMessage
from tools.definition import Tool

_NOT_FIGURES = {
    "held_days",
    "page",
    "fiscal_year",
    "days_to_long_term",
    "short_days",
    "trading_days",
}
_CONSTANTS = {
    Decimal(n) for n in (0, 1, 2, 3, 4, 5, 12, 100, 365, 10**3, 10**5, 10**7, 10**9, 10**11)
}
"""What a sum may use beside its real operands: for a percentage, an average, a year, or a lakh."""
_CLOSE = Decimal("0.05")


class Fact(NamedTuple):
    value: Decimal
    is_percent: bool | None
    """None where it could be either."""
    day: str = ""
    """Of the market figures that it came with."""

    def supports(self, figure: Figure) -> bool:
        # A bare number may be a percentage whose sign stands elsewhere, as in a table.
        if figure.has_unit and self.is_percent not in (None, figure.is_percent):
            return False
        off = abs(self.value - figure.value)
        if figure.roughly:  # "about 38,000" is rounded to its last digit that is not a zero
            digits = figure.value.normalize().as_tuple()
            step = max(figure.step, Decimal(1).scaleb(int(digits.exponent)))
            return off <= step / 2 and off <= max(self.value * _CLOSE, figure.step / 2)
        whole = figure.step >= 1 and "." not in figure.text
        return off <= figure.step / 2 and not (whole and off > self.value * _CLOSE)


@dataclass(frozen=True)
class Supposition:
    """A sum on figures that the model made up. Its results are no more real than they are."""

    call_id: str
    made_up: list[Decimal]
    results: list[Fact]


@dataclass
class Evidence:
    facts: list[Fact] = field(default_factory=list)
    suppositions: list[Supposition] = field(default_factory=list)
    used_a_tool: bool = False
    texts: list[str] = field(default_factory=list)
    """All that was said, by the user or the model."""

    def source_of(self, figure: Figure) -> Fact | None:
        return next((fact for fact in reversed(self.facts) if fact.supports(figure)), None)


def gather(
    messages: Iterable[ModelMessage], tools: Mapping[str, Tool], rules: Iterable[Fact]
) -> Evidence:
    evidence, calls = Evidence(facts=list(rules)), {}
    for message in messages:
        if (context := context_of(message)) is not None:
            for note in context.get("since_your_last_reply", ()):
                evidence.used_a_tool = True
                evidence.facts += facts_in(note["result"], day=_day_of(note["result"]))
            evidence.facts += (
                Fact(f.value, True if f.is_percent else None) for f in figures_in(words_of(message))
            )
            evidence.texts += (words_of(message), context.get("replying_to", ""))
            continue
        for block in message["content"]:
            if block["type"] == "text":
                evidence.texts.append(block["text"])
            elif block["type"] == "tool_use":
                calls[block["id"]] = block
            elif block["type"] == "tool_result":
                call = calls[block["tool_use_id"]]
                _weigh(evidence, call, json.loads(block["content"]), tools.get(call["name"]))
    return evidence


def _weigh(evidence: Evidence, call: Block, result: dict[str, Any], tool: Tool | None) -> None:
    evidence.used_a_tool = True
    given, found = list(facts_in(call["input"])), list(facts_in(result, day=_day_of(result)))
    unsourced = [fact.value for fact in given if not _is_known(fact.value, evidence.facts)]
    if not (tool and tool.derives):
        evidence.facts += (fact for fact in found if fact.value not in unsourced)  # not its echoes
        return
    free = _CONSTANTS if "expression" in call["input"] else {Decimal(0), Decimal(1)}
    made_up = [value for value in unsourced if value not in free]
    if not made_up and all(fact.value in free for fact in given):
        made_up = [fact.value for fact in given]  # any figure can be built from constants alone
    if made_up:
        evidence.suppositions.append(Supposition(call["id"], made_up, found))
    else:
        evidence.facts += (fact for fact in found if fact.value not in unsourced)


def _is_known(value: Decimal, facts: Iterable[Fact]) -> bool:
    """An operand may be a percentage as a fraction, and may be rounded to the paisa."""
    return any(
        abs(fact.value - value) <= Decimal("0.005") or fact.value == value * 100 for fact in facts
    )


def _day_of(result: object) -> str:
    return (
        str(result["date"])
        if isinstance(result, dict) and "stale" in result and "date" in result
        else ""
    )


def facts_in(value: object, key: str = "", day: str = "") -> Iterator[Fact]:
    """Every number in a result. One under a key that says "percent" is a percentage."""
    match value:
        case bool() | None:
            pass
        case int() | float() | Decimal():
            is_percent = None if key in ("result", "min", "max") else "percent" in key
            yield Fact(abs(Decimal(str(value))), is_percent, day)
        case str():
            yield from (Fact(f.value, f.is_percent or None, day) for f in figures_in(value))
        case dict():
            for name, item in value.items():
                if name not in _NOT_FIGURES:
                    yield from facts_in(item, key if "percent" in key else name, day)
        case list() | tuple():
            for item in value:
                yield from facts_in(item, key, day)
