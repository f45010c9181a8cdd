"""What a model turn has produced, and the check that its text must pass before anyone sees it."""

import asyncio
from dataclasses import dataclass, field
from datetime import date

from agent import metrics
from agent.figures.check import Verdict, claims_in, judge, names_something, sourced_part
from agent.figures.evidence import Evidence, Fact, gather
from agent.figures.reading import has_digits, whole_sentences
from agent.history import History
from agent.model import ModelMessage
from messaging.replies import Prose
from messaging.turn import Turn
from tools.context import Services
from tools.dated import footer
from tools.outcome import Outcome
from tools.results import Refusal
from tools.runner import Runner

_EXAMPLES_NAMED = 12


@dataclass
class Answer:
    """It is shown even if the turn fails part of the way."""

    history: History
    runner: Runner
    services: Services
    standing: list[Fact]
    """Figures that need no lookup."""
    texts: list[str] = field(default_factory=list)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """By the id of the call."""
    setback: Refusal | None = None
    rewritten: bool = False
    """The figure check has already sent it back once."""
    _supposed_calls: set[str] = field(default_factory=set)
    _gathered: tuple[int, Evidence] | None = None
    """From so many messages."""
    _judged: tuple[str, Verdict] | None = None

    @property
    def text(self) -> str:
        return "".join(self.texts).strip()

    @property
    def labels(self) -> list[str]:
        """What must stand under its text, such as that the money is only for practice."""
        outcomes = self.outcomes.values()
        return list(dict.fromkeys(label for outcome in outcomes for label in outcome.labels))

    def start_again(self) -> None:
        self.texts, self._judged, self.rewritten = [], None, True

    async def checked_sentences(self, unfinished: str) -> str:
        """As much of the text as may be shown before the rest is written."""
        sentences, messages = whole_sentences(unfinished), self.history.messages
        if not (claims := claims_in(sentences)):
            return sentences
        return await asyncio.to_thread(
            lambda: sourced_part(sentences, claims, self._evidence(messages))
        )

    async def verdict(self) -> Verdict:
        if self._judged is None or self._judged[0] != self.text:
            self._judged = self.text, await self._judge(self.text)
        return self._judged[1]

    def _evidence(self, messages: list[ModelMessage]) -> Evidence:
        gathered = self._gathered
        if gathered is None or gathered[0] != len(messages):
            gathered = len(messages), gather(messages, self.runner.tools, self.standing)
            self._gathered = gathered
        return gathered[1]

    async def _judge(self, text: str) -> Verdict:
        if not has_digits(text):
            return Verdict()
        messages, exchange = self.history.messages, self.services.exchange
        board = exchange.last_known if self.outcomes else await exchange.board()
        names = board.names if board.securities else None

        def weigh() -> Verdict:
            evidence = self._evidence(messages)
            self._supposed_calls = {supposition.call_id for supposition in evidence.suppositions}
            # With no list of securities, we cannot tell that none was named.
            if evidence.used_a_tool or not names or names_something([*evidence.texts, text], names):
                return judge(text, evidence)
            return Verdict()

        return await asyncio.to_thread(weigh)

    async def say(self, turn: Turn) -> None:
        if self.setback and self.setback.code == "stopped":
            turn.say(self.setback.card(turn.words))
            return
        verdict = await self.verdict()
        if self.text:
            metrics.count_check(verdict, rewritten=self.rewritten)
        if verdict.unsupported:
            self.setback = self.setback or Refusal("figures_withheld")
        elif self.text:
            turn.say(Prose(markdown=self.text, footer=self._footer(turn, verdict)))
        # Without the model's answer, the tools' own cards still give the user what was found.
        cards = [
            outcome.card
            for call, outcome in self.outcomes.items()
            if outcome.must_be_seen
            or (self.setback and outcome.status == "ok" and call not in self._supposed_calls)
        ]
        if self.setback:
            cards.append(self.setback.card(turn.words))
        for card in dict.fromkeys(filter(None, cards)):
            turn.say(card)

    def _footer(self, turn: Turn, verdict: Verdict) -> tuple[str, ...]:
        stamps = [stamp for outcome in self.outcomes.values() for stamp in outcome.stamps]
        lines = footer(turn.words, stamps)
        if verdict.days and not stamps:
            days = [date.fromisoformat(day) for day in sorted(verdict.days)]
            lines = (turn.words("market.from_earlier", days=days),)
        if verdict.examples:
            named = verdict.examples[:_EXAMPLES_NAMED] + ["…"] * (
                len(verdict.examples) > _EXAMPLES_NAMED
            )
            lines = (turn.words("market.examples", figures="; ".join(named)), *lines)
        return (*self.labels, *lines)
