"""The model loop: ask, run the tools that it calls, and ask again until it has an answer."""

import structlog

from agent import metrics
from agent.answer_check.answer import Answer
from agent.llm import notes
from agent.llm.briefing import Briefing, objection, opening
from agent.llm.conversation_history import History
from agent.llm.model import Block, Completion, HistoryRefused, Model, ModelError, Request, TooLong
from agent.llm.progress import Progress
from agent.llm.spend import BudgetMeter
from messaging.events import Message
from tools.context import Caller, Services
from tools.results import Refusal, dumps
from tools.runtime.limits import RateReached
from tools.runtime.runner import Runner

log = structlog.get_logger()


class ModelLoop:
    """Answers a message with the model and its tools, within the turn's limits and budget."""

    def __init__(self, model: Model, runner: Runner, services: Services) -> None:
        self.model = model
        self._runner = runner
        self._services = services
        self._limits = services.settings.limits
        self._briefing = Briefing.of(services.settings.model, runner.tools.values())

    async def answer(self, caller: Caller, message: Message) -> None:
        services, turn = self._services, caller.turn
        history = await History.load(
            services.database, turn.conversation, self._briefing.fingerprint
        )
        unread = await notes.read(services.database, turn.conversation)
        board = services.exchange.last_known
        history.turns.append([opening(turn, message, unread.values(), board, services.clock())])
        history.bound(self._limits.history_characters)

        answer = Answer(history, self._runner, services)
        progress = Progress(turn, answer)
        try:
            async with (
                BudgetMeter(services, caller) as meter,
                progress.shown(),
                turn.stop_signal.within(self._limits.turn_seconds),
            ):
                await self._rounds(caller, meter, answer, progress)
        except Refusal as setback:
            answer.setback = setback
        except (ModelError, TimeoutError) as error:
            answer.setback = Refusal("stopped") if turn.stop_signal.requested else _failure(error)
        await answer.say(turn)
        caller.setback = answer.setback.code if answer.setback else None

        if answer.setback:
            metrics.count_setback(answer.setback.code)
            if not answer.outcomes and not answer.texts:
                return  # a message that got nowhere must not spoil the ones after it
            history.close_turn(f"[The user was told: {answer.setback.payload()['message']}]")
        turn.work.defer(lambda tx: history.save(tx, services.clock()))
        if unread:
            turn.work.defer(lambda tx: notes.remove_through(tx, turn.conversation, max(unread)))

    async def _rounds(
        self, caller: Caller, meter: BudgetMeter, answer: Answer, progress: Progress
    ) -> None:
        history, paused = answer.history, False
        for rounds_left in reversed(range(self._limits.rounds_per_turn)):
            reply = await self._ask(meter, history, progress)
            if reply.stop_reason == "refusal":
                raise Refusal("model_declined")
            if reply.text:
                answer.texts.append(reply.text)
            match reply.stop_reason:
                case "tool_use" if reply.tool_uses:
                    if not rounds_left:
                        break
                    progress.calls(reply.tool_uses)
                    results = await self._run_tools(caller, reply.tool_uses, answer)
                    history.add({"role": "assistant", "content": reply.blocks})
                    history.add({"role": "user", "content": results})
                    answer.texts += ["\n\n"] * bool(reply.text)
                case "pause_turn":
                    paused = bool(reply.text)
                    history.add({"role": "assistant", "content": _without_calls(reply)})
                case "end_turn" | "stop_sequence" if (
                    reply.text or paused or _shows_a_card(caller, answer)
                ):
                    history.add({"role": "assistant", "content": _without_calls(reply)})
                    history.close_turn("")
                    if (
                        answer.rewritten
                        or not rounds_left
                        or not (bad := (await answer.verdict()).unsupported)
                    ):
                        return
                    history.add(objection(bad))
                    answer.start_again()
                case "max_tokens" | "model_context_window_exceeded":
                    history.close_turn(reply.text)
                    raise Refusal("answer_cut_short")
                case _:
                    raise ModelError(f"no answer came, and the stop reason is {reply.stop_reason}")
        raise RateReached("limit_rounds", cap=self._limits.rounds_per_turn)

    async def _ask(self, meter: BudgetMeter, history: History, progress: Progress) -> Completion:
        """Makes a request. After a failure that can be put right, it tries once more."""
        try:
            return await self._request(meter, history, progress)
        except HistoryRefused:
            history.strip_thinking()
        except TooLong:
            history.keep_only_newest()
        except ModelError as error:
            if not error.retryable:
                raise
        return await self._request(meter, history, progress)

    async def _request(
        self, meter: BudgetMeter, history: History, progress: Progress
    ) -> Completion:
        request = Request(
            self._briefing.system, self._briefing.tools, history.messages, progress.writes
        )
        size = self._briefing.size + len(dumps(request.messages).encode())
        try:
            async with meter.request(size) as usage:
                reply = await self.model.complete(request, usage)
        finally:
            progress.request_ended()
        if reply.stop_reason == "model_context_window_exceeded" and len(history.turns) > 1:
            raise TooLong("the context window was exceeded")
        return reply

    async def _run_tools(self, caller: Caller, uses: list[Block], answer: Answer) -> list[Block]:
        outcomes = await self._runner.call_all(caller, [(u["name"], u["input"]) for u in uses])
        answer.outcomes |= {use["id"]: outcome for use, outcome in zip(uses, outcomes, strict=True)}
        return [
            {
                "type": "tool_result",
                "tool_use_id": use["id"],
                "content": dumps(outcome.payload_within(self._limits.result_characters)),
                "is_error": outcome.status == "error",
            }
            for use, outcome in zip(uses, outcomes, strict=True)
        ]


def _failure(error: Exception) -> Refusal:
    log.warning("the model failed", reason=str(error) or "the turn timed out")
    return Refusal("model_failed")


def _shows_a_card(caller: Caller, answer: Answer) -> bool:
    return caller.cards_asked > 0 or any(
        outcome.must_be_seen for outcome in answer.outcomes.values()
    )


def _without_calls(reply: Completion) -> list[Block]:
    """A call counts only if the model stopped for it. Any other may be half written."""
    return [block for block in reply.blocks if block["type"] != "tool_use"]
