"""The one way that a tool is called, whoever asks."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any, TypeAlias, TypeVar
from weakref import WeakValueDictionary

import structlog
from sqlalchemy.exc import OperationalError

from config.redaction import redact
from messaging.events import storable
from messaging.queues.inbox import Withdrawn
from messaging.time_limits import time_limit
from store.database import Transaction
from store.public_database import PublicDatabase
from store.scopes import LockBusy
from tools.context import Caller, Origin, Personal, Public, Services
from tools.definition import Risk, Tool
from tools.mcp.approved import ApprovedCalls
from tools.results import OutsideCall, Plan, PublicRefusal, Refusal, Result, as_json, dumps, fit
from tools.runtime import approvals, choices, limits
from tools.runtime.approvals import Approval
from tools.runtime.choices import Question
from tools.runtime.limits import HOUR, LimitReached, RateReached, Window
from tools.runtime.log import Call, start_of
from tools.runtime.outcome import Outcome

log = structlog.get_logger()

_T = TypeVar("_T")
_Begin: TypeAlias = Callable[[Plan], Awaitable[Transaction | None]]
"""Opens the turn's transaction for a plan. None if the plan must be made again."""

_ATTEMPTS = 5
"""At making a plan. Other calls in this process cost it two at most; jobs and other processes can
cost it more."""
_AWAITING = (
    "Nothing has changed yet. The user is being shown a card, and only their tap on Approve "
    "runs it. Do not call this again; you will be told the outcome with their next message."
)


class Runner:
    """Takes each call through validation, permission, limits, the tool, approval and the log."""

    def __init__(self, tools: Mapping[str, Tool], services: Services) -> None:
        self.tools = tools
        self.outside_calls = ApprovedCalls(services)
        self._services = services
        self._limits = services.settings.limits
        self._retrying: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def call(self, caller: Caller, origin: Origin, name: str, arguments: object) -> Outcome:
        caller.calls_begun += 1
        within_turn = caller.calls_begun <= self._limits.tool_calls_per_turn

        async def steps() -> Outcome:
            if not within_turn:
                raise RateReached("limit_turn_tool_calls", cap=self._limits.tool_calls_per_turn)
            tool = self._find(name, origin)
            valid = tool.validate(arguments)
            tool.check_permission(caller.role)
            await self._count_call(caller)

            async def attempt(begin: _Begin) -> Outcome | None:
                answer = await self._run(caller, tool, valid)
                if isinstance(answer, Result):
                    return Outcome.of(answer, caller.turn.words, private=tool.risk is not Risk.LOW)
                asks = tool.always_asks or origin != "command"
                if isinstance(answer, OutsideCall) or asks or answer.needs_card:
                    return await self._ask_approval(caller, tool, answer)
                tx = await begin(answer)
                return await self._apply(caller, answer, tx) if tx else None

            if (outcome := await self._until_current(caller, attempt)) is None:
                raise Refusal("kept_changing")
            return outcome

        # After a write in the same command, the turn's transaction is the only connection to use.
        begun = caller.turn.work.transaction
        async with self._services.database.lending(begun) if begun else nullcontext():
            outcome = await self._logged(caller, origin, name, arguments, steps())
        return outcome.fit_for(caller.turn, changed=self._writes(name))

    async def call_all(self, caller: Caller, calls: Sequence[tuple[str, object]]) -> list[Outcome]:
        """The model's calls from one reply. Reads run side by side; writes follow in turn."""
        reads = {
            position: asyncio.ensure_future(self.call(caller, "model", name, arguments))
            for position, (name, arguments) in enumerate(calls)
            if not self._writes(name)
        }
        await asyncio.gather(*reads.values(), return_exceptions=True)
        return [
            reads[position].result()
            if position in reads
            else await self.call(caller, "model", *call)
            for position, call in enumerate(calls)
        ]

    async def approve(self, caller: Caller, approval: Approval) -> Outcome:
        """Claims the approval and carries it out, with the shown arguments.

        The status is `not_pending` if the claim was lost. A limit leaves the card pending.
        """

        async def steps() -> Outcome:
            plan = await self._current_plan(caller, approval)
            if isinstance(plan, OutsideCall):
                count = partial(self._count_approved_action, caller)
                outcome = await self.outside_calls.carry_out(caller.turn, approval, plan, count)
            else:
                outcome = await self._claim_and_apply(caller, approval, plan)
            return outcome or Outcome({"status": "not_pending"})

        outcome = await self._logged(caller, "tap", approval.tool, approval.arguments, steps())
        shown = outcome.fit_for(caller.turn, changed=True)
        # Even a group must not be told that nothing changed, when something may have.
        doubt = {"may_have_acted": True} if outcome.payload.get("may_have_acted") else {}
        return replace(shown, payload=shown.payload | doubt, is_limit=outcome.is_limit)

    def record(self, caller: Caller, approval: Approval, status: str) -> None:
        """Logs a card that ended without a result."""
        self._log(caller, "tap", approval.tool, approval.arguments, Outcome({"status": status}), 0)

    def _find(self, name: str, origin: Origin) -> Tool:
        tool = self.tools.get(name)
        if tool is None or (origin == "model" and not tool.offered):
            offered = [tool.name for tool in self.tools.values() if tool.offered]
            raise PublicRefusal("unknown_tool", name=storable(name[:80]), tools=offered)
        return tool

    def _writes(self, name: str) -> bool:
        return name in self.tools and self.tools[name].risk.writes

    async def _count_call(self, caller: Caller) -> None:
        turn, database, now = caller.turn, self._services.database, self._services.clock()
        here, anywhere = (
            self._limits.conversation_tool_calls_per_hour,
            self._limits.user_tool_calls_per_hour,
        )
        windows = (
            Window("limit_conversation_tool_calls", turn.conversation.key, here, HOUR, turn.user),
            Window.of_user("limit_user_tool_calls", turn.user, anywhere, HOUR),
        )
        await limits.take_from_each(database, windows, now)

    async def _count_approved_action(self, caller: Caller, tx: Transaction) -> None:
        span = timedelta(seconds=self._limits.approved_actions_seconds)
        cap = self._limits.approved_actions
        window = Window.of_user("limit_approved", caller.turn.user, cap, span)
        services = self._services
        if lifts_at := await limits.take(services.database, tx, window, services.clock()):
            raise LimitReached(window.name, cap=window.cap, lifts_at=lifts_at)

    async def _run(
        self, caller: Caller, tool: Tool, arguments: dict[str, Any], *, is_approved: bool = False
    ) -> Result | Plan | OutsideCall:
        context = self._context(caller, tool)
        if is_approved and isinstance(context, Personal):
            context = replace(context, is_approved=True)
        try:
            async with time_limit(self._limits.tool_seconds):
                answer = await tool.function(context, **arguments)
        except TimeoutError as error:
            raise PublicRefusal("timed_out") from error
        except Refusal as refusal:
            if tool.risk is Risk.LOW and not isinstance(refusal, PublicRefusal):
                raise PublicRefusal(refusal.code, refusal.choices, **refusal.values) from refusal
            raise
        if tool.risk is Risk.LOW and isinstance(answer, Plan):  # a plan gets the whole database
            raise TypeError(f"{tool.name} returned a Plan, so its risk must be high or critical")
        return answer

    def _context(self, caller: Caller, tool: Tool) -> Public:
        services, turn = self._services, caller.turn
        settings, database = services.settings, services.database
        rest = (services.exchange, turn.words, services.clock())
        if tool.risk is Risk.LOW:
            return Public(settings, PublicDatabase(database), *rest)
        return Personal(settings, database, *rest, turn, caller.role, caller.is_chat_admin)

    async def _ask_approval(self, caller: Caller, tool: Tool, plan: Plan | OutsideCall) -> Outcome:
        turn, now, cap = caller.turn, self._services.clock(), self._limits.pending_cards
        approval = Approval(
            id=approvals.new_id(),
            user_id=turn.user,
            address=turn.conversation.address,
            language=turn.words.language,
            tool=tool.name,
            arguments=as_json(plan.arguments),
            card=plan.card,
            expires_at=now + timedelta(seconds=self._limits.card_seconds),
        )
        async with self._services.database.read() as connection:
            if isinstance(plan, Plan):
                await plan.check(connection)
            expiries = await approvals.pending_expiries(connection, turn.user, now)
        full = LimitReached("limit_cards", cap=cap, lifts_at=min([*expiries, approval.expires_at]))
        if len(expiries) + caller.cards_asked >= cap:
            raise full
        caller.cards_asked += 1

        async def show(tx: Transaction) -> None:
            if await approvals.add(tx, approval, cap, self._services.clock()):
                turn.say(approval.asking(turn.words), tag=approval.id)
            else:  # another conversation of theirs took the last place meanwhile
                turn.confide(full.card(turn.words))

        turn.work.defer(show)
        shown = {"arguments": approval.arguments, "card": list(plan.card.lines)}
        return Outcome({"status": "awaiting_approval", "message": _AWAITING} | shown)

    async def _current_plan(
        self, caller: Caller, approval: Approval
    ) -> Plan | OutsideCall | Exception:
        """If it is a Plan, the turn's transaction is open, and so the plan stays current."""

        async def attempt(begin: _Begin) -> Plan | OutsideCall | Exception | None:
            plan = await self._plan_again(caller, approval)
            lost = isinstance(plan, Plan) and not await begin(plan)
            return None if lost else plan

        return await self._until_current(caller, attempt) or Refusal("kept_changing")

    async def _until_current(
        self, caller: Caller, attempt: Callable[[_Begin], Awaitable[_T | None]]
    ) -> _T | None:
        """A user's lost attempts are made again one at a time, or they would defeat each other.

        While any are queued, a first attempt joins them, or a run of those could defeat one too.
        """
        work, user = caller.turn.work, caller.turn.user

        async def begin(plan: Plan) -> Transaction | None:
            return await work.begin_if(plan.is_current)

        async def begin_unless_others_wait(plan: Plan) -> Transaction | None:
            async def may_go(tx: Transaction) -> bool:
                return user not in self._retrying and await plan.is_current(tx)

            return await (begin(plan) if work.transaction else work.begin_if(may_go))

        result = await attempt(begin_unless_others_wait)
        if result is not None or work.transaction:  # no waiting under the write lock
            return result
        async with self._retrying.setdefault(user, asyncio.Lock()):
            for _ in range(_ATTEMPTS - 1):
                if (result := await attempt(begin)) is not None:
                    break
        return result

    async def _plan_again(
        self, caller: Caller, approval: Approval
    ) -> Plan | OutsideCall | Exception:
        """A failure is returned, because it too must wait for the claim before closing the card."""
        try:
            tool = self._find(approval.tool, "tap")
            tool.check_permission(caller.role)
            arguments = tool.validate(approval.arguments)
            plan = await self._run(caller, tool, arguments, is_approved=True)
        except Exception as error:
            return error
        if isinstance(plan, Result) or as_json(plan.arguments) != approval.arguments:
            return Refusal("changed_since_shown")
        return plan

    async def _claim_and_apply(
        self, caller: Caller, approval: Approval, plan: Plan | Exception
    ) -> Outcome | None:
        """In one transaction. None if the claim was lost."""
        tx = await caller.turn.work.begin()
        async with tx.begin_nested():
            now = self._services.clock()
            if not await approvals.claim(tx, approval.id, caller.turn.user, "done", now):
                return None
            await self._count_approved_action(caller, tx)
            try:
                if isinstance(plan, Exception):
                    raise plan
                return await self._apply(caller, plan, tx)
            except LimitReached:
                raise  # and so the claim is undone
            except Exception as error:
                await approvals.end(tx, approval.id, "failed")
                failure = error
        raise failure

    async def _apply(self, caller: Caller, plan: Plan, tx: Transaction) -> Outcome:
        async with tx.begin_nested():
            await plan.check(tx)
            result = await plan.apply(tx)
            return Outcome.of(result, caller.turn.words, private=not plan.public)

    async def _logged(
        self,
        caller: Caller,
        origin: Origin,
        name: str,
        arguments: object,
        steps: Awaitable[Outcome],
    ) -> Outcome:
        began = time.perf_counter()
        try:
            outcome = await steps
        except Refusal as refusal:
            outcome = Outcome.refused(refusal, caller.turn.words)
            if refusal.choices and isinstance(arguments, dict):
                turn, now = caller.turn, self._services.clock()
                shared = turn.shared and not outcome.private
                question = Question.about(refusal.choices, turn.user, name, arguments, shared, now)
                turn.work.defer(partial(choices.add, question=question))
                outcome = outcome.with_buttons(question.buttons)
        except (OperationalError, LockBusy, Withdrawn):
            raise  # the whole turn must be tried again, or dropped
        except Exception:
            log.exception("a tool failed", tool=name)
            outcome = Outcome.refused(Refusal("tool_failed"), caller.turn.words)
        self._log(caller, origin, name, arguments, outcome, time.perf_counter() - began)
        return outcome

    def _log(
        self,
        caller: Caller,
        origin: Origin,
        name: str,
        arguments: object,
        outcome: Outcome,
        seconds: float,
    ) -> None:
        size, secrets = self._limits.result_characters, self._services.settings.secrets
        given, payload = start_of(arguments, size, secrets), outcome.payload
        if len(given) == size and outcome.status == "awaiting_approval":  # it repeats them
            payload = {key: value for key, value in payload.items() if key != "arguments"}
        texts = (redact(name[:80], secrets), given, redact(dumps(fit(payload, size)), secrets))
        tool, given, output = (storable(text)[:size] for text in texts)
        now, milliseconds = self._services.clock(), round(seconds * 1000)
        caller.calls.append(Call(now, origin, tool, given, output, outcome.status, milliseconds))
