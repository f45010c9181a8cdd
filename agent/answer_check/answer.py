"""What a model turn has produced, and the check that its text must pass before anyone sees it."""

import asyncio
from dataclasses import dataclass, field

from agent import metrics
from agent.answer_check.check import AnswerCheck, before_any_objection, without_objections
from agent.answer_check.evidence import gather
from agent.answer_check.footnotes import footnotes
from agent.answer_check.reading.sentences import whole_sentences
from agent.answer_check.verdict import Verdict
from agent.llm.conversation_history import History
from agent.llm.model import ModelMessage
from agent.llm.next_steps import next_steps
from config.clock import nepal_day
from market.board import Board
from messaging.replies import Card, Prose
from messaging.turn import Turn
from tools.context import Services
from tools.results import Refusal
from tools.runtime import approvals
from tools.runtime.outcome import Outcome
from tools.runtime.runner import Runner


@dataclass
class Answer:
    """The texts and tool outcomes of one turn. It is shown even if the turn fails part way."""

    history: History
    runner: Runner
    services: Services
    texts: list[str] = field(default_factory=list)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """By the id of the call."""
    setback: Refusal | None = None
    rewritten: bool = False
    """The check has already sent it back once."""
    _check: tuple[int, AnswerCheck] | None = None
    """For so many messages."""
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
        sentences = whole_sentences(unfinished)
        return before_any_objection(sentences, await self._judge(sentences))

    async def verdict(self) -> Verdict:
        if self._judged is None or self._judged[0] != self.text:
            self._judged = self.text, await self._judge(self.text)
        return self._judged[1]

    async def _judge(self, text: str) -> Verdict:
        if not text:
            return Verdict()
        exchange = self.services.exchange
        board = exchange.last_known
        if not board.securities and not self.outcomes:
            board = await exchange.board()
        messages = self.history.messages
        return await asyncio.to_thread(lambda: self._check_for(messages, board).judge(text))

    def _check_for(self, messages: list[ModelMessage], board: Board) -> AnswerCheck:
        check = self._check
        if check is None or check[0] != len(messages):
            today = nepal_day(self.services.clock())
            evidence = gather(messages, self.runner.tools, today)
            check = self._check = len(messages), AnswerCheck(evidence, board.calendar, board.names)
        return check[1]

    async def say(self, turn: Turn) -> None:
        if self.setback and self.setback.code == "stopped":
            turn.say(self.setback.card(turn.words))
            return
        text, verdict = self.text, await self.verdict()
        if text:
            metrics.count_check(verdict, rewritten=self.rewritten)
        if verdict.objections:
            self.setback = self.setback or Refusal("figures_withheld")
        while verdict.objections:  # a sentence may have leant on one that is now gone
            text = without_objections(text, verdict)
            verdict = await self._judge(text)
        if text:
            pending = await self._has_a_pending_card(turn)
            lines = footnotes(turn.words, verdict, self.outcomes, card_is_pending=pending)
            buttons = () if self.setback else next_steps(self.outcomes.values())
            turn.say(Prose(markdown=text, footer=(*self.labels, *lines), buttons=buttons))
        for card in dict.fromkeys(self._cards(turn)):
            turn.say(card)

    async def _has_a_pending_card(self, turn: Turn) -> bool:
        evidence = self._check[1].evidence if self._check else None
        if not evidence or not evidence.cards or evidence.cards_this_turn:
            return bool(evidence and evidence.cards_this_turn)
        async with self.services.database.read() as connection:
            now = self.services.clock()
            return bool(await approvals.pending_expiries(connection, turn.user, now))

    def _cards(self, turn: Turn) -> list[Card]:
        """Without the model's whole answer, the tools' own cards still give what was found."""
        suppositions = self._check[1].evidence.suppositions if self._check else []
        made_up = {supposition.call_id for supposition in suppositions}
        cards = [
            outcome.card_with_next_buttons
            for call, outcome in self.outcomes.items()
            if outcome.must_be_seen
            or (self.setback and outcome.status == "ok" and call not in made_up)
        ]
        if self.setback:
            cards.append(self.setback.card(turn.words))
        return [card for card in cards if card]
