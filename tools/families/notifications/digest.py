"""Turning a chat's digest on and off."""

from datetime import date

from sqlalchemy.ext.asyncio import AsyncConnection

from messaging import platforms
from messaging.channel import Moved, Rejected, TryLater, Unreachable
from messaging.events import Address
from messaging.replies import Button, Card, plain
from messaging.turn import Turn
from messaging.words import Words
from store.database import Transaction
from tools.context import Personal, Role
from tools.definition import Risk, tool
from tools.results import Plan, PublicRefusal, Result
from users import digests
from users.digests import Subscription


class DigestChanged(Result):
    """Whether the chat now gets the digest."""

    on: bool
    shared_chat: bool

    def card(self, words: Words) -> Card:
        if not self.on:
            return plain(words("digest.off"))
        return plain(words("digest.on_here" if self.shared_chat else "digest.on"))

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (Button.running(words("digest.preview"), "digest preview"),) if self.on else ()


@tool(Risk.HIGH, offered=False)
async def set_digest(context: Personal, on: bool) -> Plan:
    """Turns this chat's daily digest on or off.

    Once a group has one, only whoever subscribed, the group's admins and the bot's admins may
    change it.
    """
    address = _address(context.turn)

    async def is_someone_elses(connection: AsyncConnection) -> bool:
        return await digests.subscriber(connection, address) not in (None, context.user)

    async with context.database.read() as connection:
        needs_admin = await is_someone_elses(connection)
    # The platform is asked here, because no transaction may stay open across a network call.
    overrules = needs_admin and await _is_admin(context)

    async def check(connection: AsyncConnection) -> None:
        if not overrules and await is_someone_elses(connection):
            raise PublicRefusal("digest_not_yours")

    async def apply(tx: Transaction) -> DigestChanged:
        if on:
            await digests.subscribe(tx, Subscription(address, context.user), _last_close(context))
        else:
            await digests.unsubscribe(tx, address)
        return DigestChanged(on=on, shared_chat=address.shared)

    return Plan({"on": on}, Card(), apply, check, public=True)


def _address(turn: Turn) -> Address:
    address = turn.conversation.address if turn.shared else Address.direct(turn.user)
    if not platforms.named(address.platform).threads_are_topics:
        return address.model_copy(update={"thread": ""})
    return address


async def _is_admin(context: Personal) -> bool:
    try:
        return context.role is Role.ADMIN or await context.is_chat_admin()
    except (TryLater, Unreachable, Rejected, Moved) as error:
        raise PublicRefusal("chat_admins_unknown") from error


def _last_close(context: Personal) -> date:
    calendar = context.exchange.last_known.calendar
    day = calendar.latest_session(context.now)
    return calendar.previous_trading_day(day) if context.now < calendar.closes_at(day) else day
