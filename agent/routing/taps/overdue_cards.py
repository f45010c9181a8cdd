"""Closes the approval cards that nobody answered in time, and those whose call was lost."""

import structlog

from agent.routing.taps.card_taps import CardTaps
from agent.turns import keep_log, new_turn
from messaging import platforms
from messaging.platforms import Admission
from messaging.queues import outbox
from messaging.queues.dispatcher import Dispatcher
from messaging.replies import Outgoing
from store.scopes import of_user
from store.unit_of_work import UnitOfWork
from tools.context import Caller, Role, Services
from tools.runtime import approvals
from tools.runtime.approvals import Approval

log = structlog.get_logger()


async def close_overdue_cards(services: Services, taps: CardTaps, dispatcher: Dispatcher) -> None:
    """Closes each such card, and has it edited in its chat."""
    for approval in await approvals.overdue(services.database, services.clock()):
        dispatcher.wake(await _close(services, taps, approval))


async def close_lost_terminal_calls(services: Services, taps: CardTaps) -> None:
    """Closes the MCP calls that a terminal began and never finished, as no bot may be running."""
    for approval in await approvals.overdue(services.database, services.clock()):
        if approval.status == "begun" and _is_at_a_terminal(approval):
            await _close(services, taps, approval)


async def _close(services: Services, taps: CardTaps, approval: Approval) -> list[Outgoing]:
    async with UnitOfWork.on(services.database, of_user(approval.user_id)) as work:
        turn = new_turn(services.settings, approval.conversation, work, approval.language)
        caller = Caller(turn, Role.MEMBER)
        closed = await taps.expire(caller, approval)
        keep_log(caller)
        if not _is_at_a_terminal(approval):
            await outbox.put(await work.begin(), turn.replies, services.clock())
        elif closed and approval.status == "begun":  # its card is gone with its terminal
            log.error(turn.words("errors.outcome_unknown"), tool=approval.tool, user=turn.user)
    return turn.replies


def _is_at_a_terminal(approval: Approval) -> bool:
    return platforms.named(approval.address.platform).admission is Admission.SHELL
