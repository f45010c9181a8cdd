"""What the running bot counts. No label holds anything that a user wrote, or who they are."""

from typing import TYPE_CHECKING

from prometheus_client import Counter, Histogram

from agent.llm.model import Usage

if TYPE_CHECKING:
    from agent.answer_check.verdict import Verdict

_SECONDS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300)

_turns = Counter("mitra_turns", "Turns finished.", ["platform", "kind"])
_latency = Histogram(
    "mitra_turn_seconds",
    "From an event's arrival until its answer is stored for delivery.",
    ["kind"],
    buckets=_SECONDS,
)
_setbacks = Counter("mitra_model_setbacks", "Model turns that ended without an answer.", ["reason"])
_dollars = Counter("mitra_model_spend_dollars", "What the model's requests have cost.")
_tokens = Counter("mitra_model_tokens", "Tokens paid for.", ["kind"])
_checks = Counter("mitra_figure_checks", "Model answers, by what the check did.", ["outcome"])
_turned_away = Counter("mitra_turned_away", "Events that were not taken in.", ["reason"])


def count_turn(platform: str, kind: str, seconds: float) -> None:
    _turns.labels(platform, kind).inc()
    _latency.labels(kind).observe(max(0, seconds))


def count_setback(code: str) -> None:
    _setbacks.labels(code).inc()


def count_request(usage: Usage, microdollars: int) -> None:
    _dollars.inc(microdollars / 1e6)
    for kind, tokens in vars(usage).items():
        _tokens.labels(kind).inc(tokens)


def count_check(verdict: "Verdict", *, rewritten: bool) -> None:
    passed = "rewritten" if rewritten else "labelled" if verdict.examples else "passed"
    _checks.labels("withheld" if verdict.unsupported else passed).inc()


def count_turned_away(reason: str) -> None:
    _turned_away.labels(reason).inc()
