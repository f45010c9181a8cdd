"""What happens to a card: approved, denied, expired, or given up for lost."""

from agent.llm import notes
from agent.routing.direct_calls import call_and_show
from messaging.events import Tap
from messaging.replies import plain
from messaging.turn import Turn
from tools.context import Caller, Services
from tools.mcp.approved import unknown_outcome
from tools.results import Json
from tools.runtime import approvals, choices
from tools.runtime.approvals import APPROVE, DENY, Approval
from tools.runtime.choices import CHOOSE
from tools.runtime.outcome import Outcome
from tools.runtime.runner import Runner


class CardTaps:
    """Acts on a tap on an approval card or a choice, and closes the cards that are overdue."""

    def __init__(self, runner: Runner, services: Services) -> None:
        self._runner = runner
        self._services = services

    async def handle(self, caller: Caller, tap: Tap) -> Outcome | None:
        """Returns the tool's outcome, if this tap is the one that ran it."""
        turn = caller.turn
        verb, _, approval_id = tap.action.partition(":")
        if verb == CHOOSE:
            await self._choose(caller, tap)
            return None
        approval = await approvals.find(self._services.database, approval_id)
        if approval is None or verb not in (APPROVE, DENY):
            turn.notice = turn.words("cards.gone")
            return None
        # A client can send any button's data from any chat, and the card must not follow it there.
        if approval.user_id != turn.user or (turn.shared and not approval.address.shared):
            turn.notice = turn.words("cards.not_yours")
            return None

        if approval.status == "pending" and verb == APPROVE:
            outcome = await self._runner.approve(caller, approval)
            if outcome.status != "not_pending":
                self._show_outcome(turn, approval, outcome, tap.message_id)
                return outcome
        elif approval.status == "pending":
            tx, now = await turn.work.begin(), self._services.clock()
            if await approvals.claim(tx, approval.id, turn.user, "denied", now):
                self._close_unrun(caller, approval, "denied", tap.message_id)
                return None

        if not await self.expire(caller, approval, tap.message_id):
            expired = approval.status == "expired"
            turn.notice = turn.words("cards.expired" if expired else "cards.already_decided")
        return None

    async def _choose(self, caller: Caller, tap: Tap) -> None:
        """Makes the call again with the choice filled in. A change still needs its own card."""
        turn, (question_id, _, number) = (
            caller.turn,
            tap.action.removeprefix(f"{CHOOSE}:").partition(":"),
        )
        question = await choices.find(self._services.database, question_id)
        options = {str(n): option for n, option in enumerate(question.options)} if question else {}
        if question is None or number not in options:
            turn.notice = turn.words("cards.gone")
        elif question.user_id != turn.user or (turn.shared and not question.shared):
            turn.notice = turn.words("cards.not_yours")
        else:
            label, value = options[number]
            turn.work.defer(lambda tx: choices.remove(tx, question_id))
            turn.say(plain(f"→ {label}"), replaces=tap.message_id)
            arguments = question.answered(value)
            await call_and_show(
                self._runner, self._services, caller, "tap", question.tool, arguments
            )

    async def expire(self, caller: Caller, approval: Approval, message_id: str = "") -> bool:
        """Closes a card whose time is up, or whose outside call nobody is waiting on any more."""
        tx, lost = await caller.turn.work.begin(), self._runner.outside_calls.is_lost(approval)
        if lost and await approvals.give_up(tx, approval.id):
            self._runner.record(caller, approval, "unknown")
            unknown = unknown_outcome(caller.turn.words)
            self._show_outcome(caller.turn, approval, unknown, message_id)
            return True
        expired = await approvals.expire(tx, approval.id, self._services.clock())
        if expired:
            self._close_unrun(caller, approval, "expired", message_id)
        return expired

    def _show_outcome(
        self, turn: Turn, approval: Approval, outcome: Outcome, message_id: str
    ) -> None:
        if outcome.is_limit:  # the card stays as it is, to be tapped when the limit lifts
            if outcome.card:
                turn.say(outcome.card)
            return
        failed = "outside.doubtful" if outcome.payload.get("may_have_acted") else "cards.not_done"
        verdict = turn.words("cards.approved" if outcome.status == "ok" else failed)
        news = [] if outcome.card is None else outcome.card.lines
        lines = (verdict, *(line for line in news if line not in approval.card.lines))
        # A group's card can be answered in the direct chat, but its note still goes to the group.
        told = {"status": outcome.status} if approval.address.shared else outcome.payload
        # The note's `user` says what the user did, so a result's field of that name is renamed.
        told = {"result_user" if name == "user" else name: value for name, value in told.items()}
        self._close(turn, approval, lines, {"user": "approved"} | told, message_id)

    def _close_unrun(
        self, caller: Caller, approval: Approval, status: str, message_id: str
    ) -> None:
        self._runner.record(caller, approval, status)
        verdict = caller.turn.words(f"cards.{status}")
        self._close(caller.turn, approval, (verdict,), {"status": status}, message_id)

    def _close(
        self, turn: Turn, approval: Approval, lines: tuple[str, ...], result: Json, message_id: str
    ) -> None:
        turn.notice = lines[0]
        turn.say(approval.closed(lines), tag="" if message_id else approval.id, replaces=message_id)
        tool = self._runner.tools.get(approval.tool)
        if tool and tool.offered and not turn.erased:
            note = {"card_for": approval.tool, "with": approval.arguments, "result": result}
            now = self._services.clock()
            turn.work.defer(lambda tx: notes.add(tx, approval.conversation, note, now))
