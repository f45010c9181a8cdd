"""What may be shown of a model turn before it ends: what it is doing, and its checked sentences."""

from contextlib import AbstractAsyncContextManager, nullcontext

from agent.answer_check.answer import Answer
from agent.llm.model import Block
from market.values import Security
from messaging.drafts import DraftText
from messaging.turn import Turn
from tools.definition import Risk

_MOST_SYMBOLS = 3
_LONGEST_NAME = 80


class Progress:
    """Keeps a turn's draft up to date while the model writes and calls tools."""

    def __init__(self, turn: Turn, answer: Answer) -> None:
        self._turn = turn
        self._answer = answer
        self._deltas: list[str] = []
        self._uses: list[Block] = []

    def shown(self) -> AbstractAsyncContextManager[None]:
        turn = self._turn
        if turn.draft is None:
            return nullcontext()
        reply_to = turn.reply_to if turn.shared else ""
        return turn.draft.showing(self._draft_text, reply_to, turn.settings.link_hosts)

    def writes(self, delta: str) -> None:
        self._deltas.append(delta)
        self._uses = []
        self._touch()

    def request_ended(self) -> None:
        """Drops the request's streamed text, which is now in the answer or will be rewritten."""
        self._deltas = []

    def calls(self, uses: list[Block]) -> None:
        self._uses = uses
        self._touch()

    def _touch(self) -> None:
        if self._turn.draft:
            self._turn.draft.touch()

    async def _draft_text(self) -> DraftText:
        demo = [self._turn.words("market.demo")] if self._turn.settings.market == "demo" else []
        status = " ".join([self._status(), *self._answer.labels, *demo])
        text = "".join([*self._answer.texts, *self._deltas])
        return DraftText(await self._answer.checked_sentences(text), status)

    def _status(self) -> str:
        words, known = self._turn.words, self._answer.runner.tools
        tools = [known[use["name"]] for use in self._uses if use["name"] in known]
        if not tools:
            begun = self._deltas or self._answer.texts
            return words("progress.writing" if begun else "progress.thinking")
        if any(tool.risk.writes for tool in tools):
            return words("progress.preparing")
        if all(tool.derives for tool in tools):
            return words("progress.calculating")
        if any(tool.risk is Risk.MEDIUM for tool in tools):
            return words("progress.reading")
        if symbols := self._symbols():
            return words("progress.looking_up", symbols=symbols)
        return words("progress.looking")

    def _symbols(self) -> list[str]:
        """Only listed ones, since the model's arguments have been through no check."""
        names = self._answer.services.exchange.last_known.names
        asked = [use["input"].get("symbol") for use in self._uses if isinstance(use["input"], dict)]
        texts = [text[:_LONGEST_NAME] for text in asked if isinstance(text, str)]
        found = map(names.find, list(dict.fromkeys(texts))[:_MOST_SYMBOLS])
        return list(dict.fromkeys(one.symbol for one in found if isinstance(one, Security)))
