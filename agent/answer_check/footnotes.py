"""The lines that code puts under a model's answer: its sources, its examples, a pending card."""

from collections.abc import Iterator, Mapping

from agent.answer_check.verdict import Verdict
from messaging.words import Words
from tools.dated import footer
from tools.runtime.outcome import Outcome


def footnotes(
    words: Words, verdict: Verdict, outcomes: Mapping[str, Outcome], *, card_is_pending: bool
) -> Iterator[str]:
    if card_is_pending:
        yield words("cards.pending", approve=words("cards.approve"))
    if verdict.examples:
        yield words("market.example")
    for line in _source_lines(words, verdict, outcomes):
        has_other_figures = verdict.examples or verdict.unchecked
        yield words("market.only_market_figures", source=line) if has_other_figures else line


def _source_lines(
    words: Words, verdict: Verdict, outcomes: Mapping[str, Outcome]
) -> tuple[str, ...]:
    """Names the sources of the figures that the answer states, and always points out stale data."""
    stamps = [
        stamp
        for call, outcome in outcomes.items()
        for stamp in outcome.stamps
        if call in verdict.sources or stamp.stale
    ]
    earlier = sorted({f.day for f in verdict.facts if f.day and f.source not in outcomes})
    earlier = [day for day in earlier if all(day != stamp.day for stamp in stamps)]
    lines = footer(words, stamps)
    return (*lines, words("market.from_earlier", days=earlier)) if earlier else lines
