"""Runs saved turns through the real bot, with a model that gives back the saved replies."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Literal, Self

from agent.llm.model import Completion, Request, Usage
from bots.assistant import Assistant
from bots.evaluation.contradictions import contradictions
from bots.evaluation.sandbox import (
    copy_market,
    import_market,
    on_stored_market,
    plant_description,
    sandbox,
)
from bots.evaluation.saved import Round, SavedTurn, is_answer
from bots.evaluation.transcript import TranscribedModel, Transcript, transcribing
from bots.terminal.session import Session, approve_actions
from bots.wiring import open_assistant
from config.clock import NEPAL, Clock, system_clock
from config.problems import OperatorError
from config.settings import Settings
from messaging.events import Attachment
from messaging.turn import Turn

_AFTER_THE_CLOSE = time(16, 0, tzinfo=NEPAL)
_AMPLE_BUDGET = Decimal(1000)
"""Nothing is spent, but each request still reserves its worst cost."""
_EXPORTS = (".csv", ".xlsx")
_NO_CARDS = slice(0)
_APPROVALS = (_NO_CARDS, slice(-1, None), slice(1), slice(None))
"""Which of the cards before a turn its user may have approved: none, the last, the first or all.
A file does not say, so the first choice that agrees with the saved tool results is taken."""


@dataclass(frozen=True)
class Conditions:
    """What the turns were played on. A market or a time here overrides a turn's own."""

    market: Path | None = None
    investor_files: Path | None = None
    at: datetime | None = None
    default_market: Path | None = None
    """For turns that name none. Without it they get the operator's stored market data."""

    def beside(self, file: Path) -> Self:
        """Fills the gaps with the folders `market` and `investor-files` next to the file."""
        market, files = file.parent / "market", file.parent / "investor-files"
        return replace(
            self,
            default_market=market if market.is_dir() else None,
            investor_files=self.investor_files or (files if files.is_dir() else None),
        )


@dataclass(frozen=True)
class Replayed:
    """What the bot did with a saved turn today."""

    turn: SavedTurn
    transcript: Transcript
    shown: str
    """All that the user was sent."""
    contradictions: list[str]
    played_on: str
    reached_model: bool

    @property
    def outcome(self) -> Literal["judged", "answered_by_code", "contradicted", "cut_short"]:
        if not self.reached_model:
            return "answered_by_code"
        if self.contradictions:
            return "contradicted"
        return "judged" if self.transcript.answers else "cut_short"

    @property
    def held(self) -> bool:
        return bool(self.transcript.objections)


class _SavedModel:
    """Gives back one turn's replies. When they run out, it repeats the last answer."""

    def __init__(self) -> None:
        self._rounds: deque[Round] = deque()
        self._answer: Round = []
        self._call_ids = count(1)

    def load(self, rounds: Sequence[Round]) -> None:
        self._rounds, self._answer = deque(rounds), []

    async def complete(self, request: Request, usage: Usage) -> Completion:
        reply = self._rounds.popleft() if self._rounds else self._answer
        blocks = [block.model_dump() for block in reply]
        for block in blocks:
            if block["type"] == "tool_use":
                block["id"] = f"toolu_{next(self._call_ids)}"
        if is_answer(reply):
            self._answer = reply
        return Completion(blocks, "end_turn" if is_answer(reply) else "tool_use")

    async def close(self) -> None:
        """It holds nothing open."""


async def replay(
    settings: Settings, turns: Sequence[SavedTurn], conditions: Conditions, only: str = ""
) -> list[Replayed]:
    """In the turns' order. `only` is an id, a language or a fault. No data of the operator's
    is changed, and no request leaves the machine."""
    chosen = [turn for turn in turns if only in ("", turn.id, turn.language, turn.fault)]
    if not chosen:
        raise OperatorError(f"No turn has the id, language or fault {only!r}.")
    player = _Player(turns, conditions.investor_files)
    player.require_exports(chosen)
    replayed: dict[str, Replayed] = {}
    with sandbox(settings, _AMPLE_BUDGET) as demo:
        for (own, at, name), group in await _by_market_and_time(settings, demo, chosen, conditions):
            model = TranscribedModel(player.model)
            async with open_assistant(own, _stopped_at(at), model=model) as assistant:
                played_on = f"{name}, at {at.astimezone(NEPAL):%H:%M on %Y-%m-%d}"
                for turn in group:
                    replayed[turn.id] = await player.replay(assistant, turn, played_on)
    return [replayed[turn.id] for turn in chosen]


async def _by_market_and_time(
    operators: Settings, demo: Settings, turns: Sequence[SavedTurn], conditions: Conditions
) -> list[tuple[tuple[Settings, datetime, str], list[SavedTurn]]]:
    """Loads the real market if a turn needs it, and groups the turns that can share a bot."""
    stored, folder = on_stored_market(demo), conditions.market or conditions.default_market
    in_demo = {turn.id for turn in turns if turn.market == "demo" and not conditions.market}
    last_close = None
    if len(in_demo) < len(turns):
        if folder:
            clock = _stopped_at(conditions.at) if conditions.at else system_clock
            last_day = await import_market(folder, stored, clock)
        else:
            last_day = await copy_market(on_stored_market(operators), stored)
        last_close = datetime.combine(last_day, _AFTER_THE_CLOSE)
    groups: defaultdict[tuple[bool, datetime], list[SavedTurn]] = defaultdict(list)
    for turn in turns:
        at = conditions.at or turn.at or (None if turn.id in in_demo else last_close)
        if at is None:
            raise OperatorError(f"Turn {turn.id} is on the demo market with no time. Add --at.")
        groups[turn.id in in_demo, at].append(turn)
    real = str(folder or "the stored market data")
    return [
        ((demo, at, "the demo market") if is_demo else (stored, at, real), group)
        for (is_demo, at), group in groups.items()
    ]


def _stopped_at(moment: datetime) -> Clock:
    return lambda: moment


class _Player:
    """Plays each turn as a new user, after the turns that it follows, so none affects another."""

    def __init__(self, turns: Sequence[SavedTurn], investor_files: Path | None) -> None:
        self.model = _SavedModel()
        self._turns = {turn.id: turn for turn in turns}
        self._investor_files = investor_files
        self._users = count(1)
        self._approved_before: dict[str, slice] = {}

    def require_exports(self, turns: Sequence[SavedTurn]) -> None:
        """So that a missing folder is reported before the market takes its time to load."""
        steps = (step for turn in turns for step in self._conversation(turn))
        if needing := next((step for step in steps if step.imported_files), None):
            if self._investor_files is None:
                raise OperatorError(
                    f"Turn {needing.id} comes after an import of the investor's files. "
                    "Name their folder with --investor-files."
                )
            if not exports_in(self._investor_files):
                raise OperatorError(f"{self._investor_files} holds no .csv or .xlsx file.")

    async def replay(self, assistant: Assistant, turn: SavedTurn, played_on: str) -> Replayed:
        conversation = self._conversation(turn)
        for end, step in enumerate(conversation[:-1], start=1):
            if step.id not in self._approved_before:
                await self._find_approvals(assistant, conversation[:end], played_on)
        return await self._find_approvals(assistant, conversation, played_on)

    async def _find_approvals(
        self, assistant: Assistant, conversation: list[SavedTurn], played_on: str
    ) -> Replayed:
        turn, attempts = conversation[-1], []
        for approved in _APPROVALS if turn.follows else [_NO_CARDS]:
            self._approved_before[turn.id] = approved
            attempts.append(await self._play(assistant, conversation, played_on))
            if not attempts[-1].contradictions:
                return attempts[-1]
        self._approved_before[turn.id] = _NO_CARDS
        return attempts[0]

    async def _play(
        self, assistant: Assistant, conversation: list[SavedTurn], played_on: str
    ) -> Replayed:
        session = Session(assistant, f"replay-{next(self._users)}", sends_mail=False)
        cards: list[str] = []
        found: list[str] = []
        imported = False
        for step in conversation:
            for action in cards[self._approved_before[step.id]]:
                await session.tap(action)
            if step.imported_files and self._investor_files and not imported:
                await import_exports(session, self._investor_files)
                imported = True
            if assistant.services.settings.market == "demo":
                await plant_description(assistant.services, step.description)
            for line in step.setup:
                await session.say(line)
            self.model.load(step.rounds)
            with transcribing() as transcript:
                turn = await _send(session, step)
            cards = approve_actions(turn)
            where = "" if step is conversation[-1] else f"in turn {step.id}, "
            found += (where + text for text in _contradictions(step, transcript))
        shown = "\n\n".join(reply.post.body.text for reply in turn.replies)
        reached_model = step.straight_to_model or turn.kind == "model"
        return Replayed(step, transcript, shown, found, played_on, reached_model)

    def _conversation(self, turn: SavedTurn) -> list[SavedTurn]:
        steps = [turn]
        while steps[0].follows is not None:
            steps.insert(0, self._turns[steps[0].follows])
        return steps


async def _send(session: Session, saved: SavedTurn) -> Turn:
    if saved.straight_to_model:
        return (await session.ask_the_model(saved.user, saved.quoted)).turn
    return await session.say(saved.user, quoted=saved.quoted)


def _contradictions(saved: SavedTurn, transcript: Transcript) -> Iterator[str]:
    """Where today's tool results contradict the saved ones.

    Today may have fewer, since a saved rewrite's calls are made only if a rewrite is asked for.
    """
    results = zip(saved.calls, saved.tool_results, transcript.tool_results, strict=False)
    for call, old, new in results:
        yield from contradictions(call.name, old, new)


def exports_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.suffix.casefold() in _EXPORTS)


async def import_exports(session: Session, folder: Path) -> None:
    """Sends each of an investor's exports, and approves its card."""
    approved, refusal = 0, ""
    for path in exports_in(folder):
        file = Attachment(reference=str(path), name=path.name, size=path.stat().st_size)
        turn = await session.say("", (file,))
        refusal = " ".join(" ".join(reply.post.body.text for reply in turn.replies).split())
        for action in approve_actions(turn):
            await session.tap(action)
            approved += 1
    if not approved:
        raise OperatorError(f"No file in {folder} could be imported. {refusal}")
