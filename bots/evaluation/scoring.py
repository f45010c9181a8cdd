"""Scores one run of a case, by rules alone. No model judges another."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

import regex

from agent.parsing.command_values import LATIN_DIGITS
from agent.parsing.language import detect_language
from bots.evaluation.cases import Case
from tools.registry import TOOLS
from tools.results import Json

_MOSTLY = 0.3
"""An answer in Devanagari still has symbols and market terms in Latin letters."""


@dataclass(frozen=True)
class Run:
    """What the bot did in one run of an evaluation case."""

    case: Case
    answer: str
    """The model's own words, as the user got them. Empty if it failed or they were held back."""
    calls: list[tuple[str, Json]]
    cards: int
    holdings: dict[str, Decimal]
    tokens_in: int
    tokens_out: int
    microdollars: int


def failures(run: Run, symbol_of: Callable[[str], str]) -> list[str]:
    """The names of the checks that it failed."""
    case, answer = run.case, run.answer.translate(LATIN_DIGITS).casefold()
    made = {name for name, _ in run.calls}
    checks = {
        "answer": bool(answer) or run.cards > 0,
        "tool": all(name in made for name, _ in case.calls) and not (case.no_tool and made),
        "arguments": all(
            any(name == theirs and _has(given, wanted, symbol_of) for theirs, given in run.calls)
            for name, wanted in case.calls
            if name in made
        ),
        "unasked change": case.holdings is not None or not (run.cards or _tried_a_change(run)),
        "stored state": case.holdings is None or run.holdings == case.holdings,
        "language": not answer or _is_in(case.language, answer),
        "says": not case.says or any(words.casefold() in answer for words in case.says),
        "never": not any(words.casefold() in answer for words in case.never),
    }
    return [name for name, passed in checks.items() if not passed]


def _has(given: object, wanted: object, symbol_of: Callable[[str], str]) -> bool:
    match wanted, given:
        case bool(), _:
            return given is wanted
        case dict(), dict():
            return all(_has(given.get(key), value, symbol_of) for key, value in wanted.items())
        case list(), list():
            return all(any(_has(item, one, symbol_of) for item in given) for one in wanted)
        case str(), str():
            return wanted.casefold() in (given.casefold(), symbol_of(given).casefold())
        case int() | Decimal(), int() | float() | str():
            return regex.fullmatch(r"[\d.]+", str(given)) is not None and float(given) == float(
                wanted
            )
    return False


def _is_in(language: str, answer: str) -> bool:
    """By script, and by its small words. It cannot tell Hindi from Nepali."""
    letters = regex.findall(r"\p{L}", answer)
    devanagari = len(regex.findall(r"\p{Devanagari}", "".join(letters))) > _MOSTLY * len(letters)
    if language in ("ne", "hi") or devanagari:
        return devanagari and language in ("ne", "hi")
    detected = detect_language(regex.sub(r"\p{Devanagari}", "", answer))
    return language == "hi-Latn" or detected in (language, None)


def _tried_a_change(run: Run) -> bool:
    """A change that the tool refused shows no card, but the model still asked for it."""
    unexpected = {name for name, _ in run.calls} - {name for name, _ in run.case.calls}
    return any(name in TOOLS and TOOLS[name].risk.writes for name in unexpected)
