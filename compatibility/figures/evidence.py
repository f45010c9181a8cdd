"""The figures that have a source: in tool results, the user's words, or the rules."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

import regex

from agent.llm.briefing import context_of, words_of
from agent.llm.model import Block, ModelMessage
from compatibility.figures.reading import WORDS, Figure, Unit, figures_in
from market.rules import Rules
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
_RANKINGS = {"top_gainers", "top_losers", "top_turnover", "matches"}
"""A row of these counts only for an answer that has its symbol."""
_CLOSE = Decimal("0.05")


class Fact(NamedTuple):
    """A number that an answer may state."""

    value: Decimal
    unit: Unit | None
    """None where it could be any."""
    day: str = ""
    """Of the market figures that it came with."""
    cues: tuple[str, ...] = ()
    """If there are any, it counts only for an answer with a word that begins with one."""

    key: str = ""
    """Its name in a tool's result, if it has one."""

    def supports(self, figure: Figure) -> bool:
        if figure.role not in self.key and self.unit == "money" and self.key:
            return False
        # A bare number may have its unit elsewhere, as in a table.
        if (self.unit and figure.unit and self.unit != figure.unit) or (
            self.value and not figure.value
        ):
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
    """The facts and texts that an answer's figures are checked against."""

    facts: list[Fact] = field(default_factory=list)
    suppositions: list[Supposition] = field(default_factory=list)
    used_a_tool: bool = False
    texts: list[str] = field(default_factory=list)
    """All that was said, by the user or the model."""

    def bearing_on(self, answer: str) -> list[Fact]:
        """Newest first."""
        words = [f"{word}." for word in regex.findall(r"[\w/]+", answer.casefold())]
        said = cache(lambda cues: not cues or any(word.startswith(cues) for word in words))
        in_percent = any(word in "".join(answer.casefold().split()) for word in WORDS["percent"])
        facts = (fact for fact in reversed(self.facts) if in_percent or fact.unit != "percent")
        return [fact for fact in facts if said(fact.cues)]


def facts_of_the(rules: Rules) -> list[Fact]:
    return list(facts_in(rules.model_dump(), cues=_cues("rules")))


def gather(
    messages: Iterable[ModelMessage], tools: Mapping[str, Tool], standing: Iterable[Fact]
) -> Evidence:
    evidence, calls = Evidence(facts=list(standing)), {}
    for message in messages:
        if (context := context_of(message)) is not None:
            for note in context.get("since_your_last_reply", ()):
                evidence.used_a_tool = True
                evidence.facts += facts_in(note["result"], day=_day_of(note["result"]))
            evidence.facts += (
                Fact(f.value, f.unit if f.unit == "percent" else None)
                for f in figures_in(words_of(message))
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


def _cues(topic: str) -> tuple[str, ...]:
    topic = "range" if topic in ("high", "low", "highest", "lowest") else topic
    return tuple(WORDS.get(f"about_{topic}", ()))


def _unit_of(key: str) -> Unit | None:
    if "percent" in key:
        return "percent"
    if any(word in key for word in ("volume", "quantity", "units", "shares", "held")):
        return "units"
    return None if key in ("result", "min", "max", "bids", "asks", "bonus_fraction") else "money"


def facts_in(
    value: object, key: str = "", day: str = "", cues: tuple[str, ...] = ()
) -> Iterator[Fact]:
    """Every number in a result. Its key tells its unit."""
    match value:
        case bool() | None:
            pass
        case int() | float() | Decimal():
            yield Fact(abs(Decimal(str(value))), _unit_of(key), day, cues, key)
        case str():
            yield from (Fact(figure.value, figure.unit, day, cues) for figure in figures_in(value))
        case dict():
            if key in _RANKINGS:
                cues = (str(value.get("symbol", "")).casefold(),)
            for name, item in value.items():
                if name not in _NOT_FIGURES:
                    own_cues = _cues(name.partition("_")[0]) or cues
                    yield from facts_in(item, key if "percent" in key else name, day, own_cues)
        case list() | tuple():
            for item in value:
                yield from facts_in(item, key, day, cues)
