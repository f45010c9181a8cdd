"""What a conversation has established: the tools' facts, the user's figures, and what was done."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache

import regex

from agent.answer_check.reading.figures import Figure
from agent.answer_check.reading.sentences import Clause, sentences_in
from agent.answer_check.sums import Operand, forms_of, sums_of
from agent.llm.briefing import context_of, words_of
from agent.llm.model import ModelMessage
from market.facts import WORKED_OUT, Fact, Measure
from tools.definition import Risk, Tool
from tools.results import Json, Refusal
from tools.runtime.result_facts import Text, declarations, facts_in, result_types

_CONSTANTS = {Decimal(n) for n in (0, 1, 2, 3, 4, 5, 10, 12, 100, 365, 10**3, 10**5, 10**7, 10**9)}
"""What a sum may use beside its real operands: for a percentage, an average, a year, or a lakh."""
_NOT_OPERANDS = ("held_days", "date", "account")
_NUMBER = regex.compile(r"(?<![\w.])\d{1,18}(?:\.\d{1,12})?")
_LONGEST_TEXT = 4000


@dataclass(frozen=True)
class Supposition:
    """A sum on figures that the model chose. It is right, but no more real than they are."""

    call_id: str
    chosen: list[Decimal]
    facts: list[Fact]


@dataclass
class Evidence:
    """The facts and figures that an answer may rely on, from the conversation's messages."""

    today: date
    facts: list[Fact] = field(default_factory=list)
    suppositions: list[Supposition] = field(default_factory=list)
    bounds: list[Fact] = field(default_factory=list)
    """Those that screens were run with."""
    drew_on: dict[str, set[str]] = field(default_factory=dict)
    """For each call, the earlier calls that its arguments came from."""
    user_figures: list[Figure] = field(default_factory=list)
    user_dates: list[date] = field(default_factory=list)
    questions: list[tuple[str, list[Clause]]] = field(default_factory=list)
    """Each of the user's messages, and its clauses."""
    topics: set[str] = field(default_factory=set)
    """The tags of the words in results, such as the kinds of news that they have."""
    changed: bool = False
    """Whether a change was approved, or made by a command."""
    just_changed: bool = False
    """Whether that was since the model's last reply."""
    cards: int = 0
    cards_this_turn: int = 0
    tools_this_turn: list[Tool] = field(default_factory=list)

    @cached_property
    def subjects(self) -> frozenset[str]:
        supposed = (fact for each in self.suppositions for fact in each.facts)
        return frozenset(fact.subject for fact in (*self.facts, *supposed) if fact.subject)

    @cached_property
    def asked(self) -> frozenset[str]:
        """The tags of the message that is being answered."""
        clauses = self.questions[-1][1] if self.questions else []
        return frozenset(name for clause in clauses for name in clause.says)

    @property
    def read_own_data(self) -> bool:
        return any(tool.risk is Risk.MEDIUM for tool in self.tools_this_turn)


def gather(messages: Iterable[ModelMessage], tools: Mapping[str, Tool], today: date) -> Evidence:
    evidence, calls = Evidence(today), {}
    for message in messages:
        context = context_of(message)
        if context is not None and "figure_check" not in context:
            _begin_turn(evidence, words_of(message))
            for note in context.get("since_your_last_reply", ()):
                _add_note(
                    evidence, note, tools.get(note.get("command_ran") or note.get("card_for"))
                )
        for block in message["content"]:
            if block["type"] == "tool_use":
                calls[block["id"]] = block
            elif block["type"] == "tool_result":
                call = calls[block["tool_use_id"]]
                _add_call(evidence, call, json.loads(block["content"]), tools.get(call["name"]))
    return evidence


def _begin_turn(evidence: Evidence, words: str) -> None:
    evidence.just_changed, evidence.cards_this_turn, evidence.tools_this_turn = False, 0, []
    # An earlier answer has already said what these sums were on.
    evidence.suppositions = [replace(each, chosen=[]) for each in evidence.suppositions]
    clauses = _clauses(words)
    evidence.questions.append((words, clauses))
    for clause in clauses:
        evidence.user_figures += clause.figures
        evidence.user_dates += filter(None, (day.near(evidence.today) for day in clause.dates))


def _add_note(evidence: Evidence, note: Json, tool: Tool | None) -> None:
    """A command, a card's outcome, or the text of a notice that the bot sent."""
    result = note["result"] if isinstance(note["result"], dict) else {"notice": note["result"]}
    if tool and tool.risk.writes and result.get("status") == "ok":
        evidence.changed = evidence.just_changed = True
    evidence.facts += _facts(evidence, result, tool, "")
    evidence.facts += _as_arguments(_facts(evidence, note.get("with") or {}, None, ""))


def _add_call(evidence: Evidence, call: Json, result: Json, tool: Tool | None) -> None:
    evidence.tools_this_turn += [tool] if tool else []
    facts = list(_facts(evidence, result, tool, call["id"]))
    if result.get("status") == "awaiting_approval":
        evidence.cards += 1
        evidence.cards_this_turn += 1
        facts = _as_arguments(facts)
    if tool and tool.name == "screen_stocks" and result.get("status") == "ok":
        evidence.bounds += _bounds(call, tool)
    given = [value for value in _operands(call["input"]) if not _is_the_users(value, evidence)]
    sources = {value: _source_of(value, evidence) for value in given if value not in _CONSTANTS}
    chosen = [value for value, source in sources.items() if source is None]
    drawn = {source for source in sources.values() if source}
    evidence.drew_on[call["id"]] = drawn.union(*(evidence.drew_on.get(s, ()) for s in drawn))
    if tool and tool.derives and chosen:
        evidence.suppositions.append(Supposition(call["id"], chosen, facts))
    elif "expression" in call["input"] and not sources and not evidence.user_figures:
        evidence.suppositions.append(Supposition(call["id"], given, facts))  # all are constants
    else:  # a result that repeats what the model put in is no source for it
        evidence.facts += (fact for fact in facts if fact.value not in chosen or fact.measure.name)


def _bounds(call: Json, tool: Tool) -> Iterator[Fact]:
    """A screen's condition names a field of its result's rows, which declares the measure."""
    fields = declarations(declarations(result_types(tool))["matches"].rows)
    with suppress(Refusal):  # the history may hold a call that only an earlier release took
        for condition in tool.validate(call["input"])["where"] or ():
            for bound in (condition.min, condition.max):
                if bound is not None:
                    yield Fact(bound, fields[condition.figure].measure, source=call["id"])


def _facts(evidence: Evidence, result: Json, tool: Tool | None, source: str) -> Iterator[Fact]:
    is_public = tool and tool.risk is Risk.LOW and not tool.derives
    read = _read_public if is_public else _read
    for found in facts_in(result, tool, source):
        if not isinstance(found, Text):
            yield found
        elif " " in found.words or not found.words.isalpha() or found.words == "suspended":
            topics, values = read(found.words[:_LONGEST_TEXT], evidence.today)
            evidence.topics |= topics
            yield from (found.about._replace(value=value, measure=kind) for value, kind in values)


def _read(words: str, today: date) -> tuple[frozenset[str], list[tuple[Decimal | date, Measure]]]:
    """The tags of some words in a result, and their figures and dates."""
    clauses = _clauses(words)
    values: list[tuple[Decimal | date, Measure]] = []
    for clause in clauses:
        values += ((figure.value, Measure("", figure.unit)) for figure in clause.figures)
        days = filter(None, (day.near(today) for day in clause.dates))
        values += ((day, Measure("", "date")) for day in days)
    return frozenset(name for clause in clauses for name in clause.says), values


_read_public = lru_cache(maxsize=2000)(_read)
"""Companies' names, notices and the guide recur from user to user, and in each later turn."""


def _as_arguments(facts: Iterable[Fact]) -> list[Fact]:
    """An order's or an alert's figures may be repeated, but are not the market's."""
    return [f._replace(measure=WORKED_OUT) if isinstance(f.value, Decimal) else f for f in facts]


def _clauses(text: str) -> list[Clause]:
    return [clause for each in sentences_in(text[:_LONGEST_TEXT]) for clause in each.clauses]


def _operands(given: object) -> Iterator[Decimal]:
    match given:
        case bool():
            pass
        case int() | float():
            yield abs(Decimal(str(given)))
        case str() if not regex.fullmatch(r"\d{4}[-/][\d-]{2,5}", given):
            yield from map(Decimal, _NUMBER.findall(given[:_LONGEST_TEXT]))
        case list():
            for item in given:
                yield from _operands(item)
        case dict():
            for name, item in given.items():
                yield from () if name in _NOT_OPERANDS else _operands(item)


def _is_the_users(value: Decimal, evidence: Evidence) -> bool:
    """Whether they stated it, or it is a short sum on what they stated."""
    if any(figure.value in forms_of(value) for figure in evidence.user_figures):
        return True
    said = [Operand(figure.value, figure.unit) for figure in evidence.user_figures[-6:]]
    return value in sums_of(said, None)


def _source_of(value: Decimal, evidence: Evidence) -> str | None:
    """The call that gave an operand. It may be rounded: a sum's result even to whole units."""
    forms = forms_of(value)
    for fact in reversed(evidence.facts):
        if isinstance(fact.value, Decimal):
            slack = 1 if not value % 1 and fact.measure is WORKED_OUT else Decimal("0.01")
            if abs(abs(fact.value) - value) < slack or abs(fact.value) in forms:
                return fact.source
    return None
