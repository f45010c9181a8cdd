"""Changes that wait for their requester's tap.

An approval is a row, so it outlasts a restart. It leaves `pending` through one conditional
statement that names the requester and the expiry, so it is decided once, by them, in time.
An outside call's approval then stays `begun` until its answer comes, or is given up as `unknown`.
"""

import secrets
from datetime import datetime
from typing import Literal, TypeAlias

from sqlalchemy import ColumnElement, func, insert, literal, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.events import Address, Conversation, Value
from messaging.replies import Button, Card
from messaging.text.compose import compose, split
from messaging.words import Language, Words
from store.database import Database, Transaction
from store.scopes import lock, of_user
from store.tables import approvals
from tools.results import Json

Status: TypeAlias = Literal["pending", "begun", "done", "failed", "unknown", "denied", "expired"]

APPROVE, DENY = "approve", "deny"


class Approval(Value):
    """A stored card that asks its requester to approve one call."""

    id: str
    user_id: str
    address: Address
    language: Language
    tool: str
    arguments: Json
    card: Card
    status: Status = "pending"
    expires_at: datetime

    @property
    def conversation(self) -> Conversation:
        return Conversation(address=self.address, user=self.user_id)

    def asking(self, words: Words) -> Card:
        buttons = (
            Button(label=words("cards.approve"), action=f"{APPROVE}:{self.id}", style="positive"),
            Button(label=words("cards.deny"), action=f"{DENY}:{self.id}", style="negative"),
        )
        footer = (*self.card.footer, words("cards.expires", at=self.expires_at))
        return self.card.model_copy(update={"buttons": buttons, "footer": footer})

    def closed(self, outcome: tuple[str, ...]) -> Card:
        """What replaces the message with the buttons. A long card's earlier messages stay."""
        *earlier, last = split(compose(self.card, ()))
        card = Card(lines=tuple(last.body.text.splitlines())) if earlier else self.card
        return card.model_copy(update={"lines": (*card.lines, "", *outcome)})


def new_id() -> str:
    return secrets.token_urlsafe(16)


def _pending(user: str, now: datetime) -> ColumnElement[bool]:
    column = approvals.c
    return (column.user_id == user) & (column.status == "pending") & (column.expires_at > now)


async def pending_expiries(connection: AsyncConnection, user: str, now: datetime) -> list[datetime]:
    return list(await connection.scalars(select(approvals.c.expires_at).where(_pending(user, now))))


async def language_of_open_card(
    database: Database, conversation: Conversation, now: datetime
) -> Language | None:
    """Of the newest card that waits for a tap in the conversation. None if there is none."""
    column = approvals.c
    query = select(column.address, column.language).where(_pending(conversation.user, now))
    rows = await database.rows(query.order_by(column.expires_at.desc()))
    here = (row.language for row in rows if Address(**row.address) == conversation.address)
    return next(here, None)


async def add(tx: Transaction, approval: Approval, cap: int, now: datetime) -> bool:
    """False if the user has their fill of pending cards already."""
    await lock(tx, of_user(approval.user_id))
    values = approval.model_dump(mode="json", exclude={"arguments"})  # they may be a whole file
    values |= {"arguments": approval.arguments, "expires_at": approval.expires_at}
    row = select(*(literal(value, approvals.c[name].type) for name, value in values.items())).where(
        select(func.count()).where(_pending(approval.user_id, now)).scalar_subquery() < cap
    )
    return (await tx.execute(insert(approvals).from_select(list(values), row))).rowcount == 1


async def find(database: Database, approval_id: str) -> Approval | None:
    rows = await database.rows(select(approvals).where(approvals.c.id == approval_id))
    return Approval(**rows[0]._asdict()) if rows else None


async def claim(
    tx: Transaction, approval_id: str, user: str, status: Status, now: datetime
) -> bool:
    claimed = update(approvals).where(approvals.c.id == approval_id, _pending(user, now))
    return (await tx.execute(claimed.values(status=status))).rowcount == 1


async def begin(
    tx: Transaction, approval_id: str, user: str, now: datetime, deadline: datetime
) -> bool:
    """Claims an outside call. From here on, its expiry is when its answer is overdue."""
    claimed = update(approvals).where(approvals.c.id == approval_id, _pending(user, now))
    return (await tx.execute(claimed.values(status="begun", expires_at=deadline))).rowcount == 1


async def end(tx: Transaction, approval_id: str, status: Status) -> None:
    """For whoever holds the claim."""
    await tx.execute(update(approvals).where(approvals.c.id == approval_id).values(status=status))


async def give_up(tx: Transaction, approval_id: str) -> bool:
    """False if the outside call's outcome has been recorded after all."""
    begun = update(approvals).where(approvals.c.id == approval_id, approvals.c.status == "begun")
    return (await tx.execute(begun.values(status="unknown"))).rowcount == 1


async def cut_short(tx: Transaction, tool: str, now: datetime) -> None:
    """Makes every pending card for a tool overdue."""
    pending = update(approvals).where(approvals.c.tool == tool, approvals.c.status == "pending")
    await tx.execute(pending.values(expires_at=now))


def _overdue(now: datetime, *statuses: Status) -> ColumnElement[bool]:
    return approvals.c.status.in_(statuses) & (approvals.c.expires_at <= now)


async def overdue(database: Database, now: datetime) -> list[Approval]:
    """Cards that got no tap in time, and outside calls that got no answer."""
    rows = await database.rows(select(approvals).where(_overdue(now, "pending", "begun")))
    return [Approval(**row._asdict()) for row in rows]


async def expire(tx: Transaction, approval_id: str, now: datetime) -> bool:
    expired = update(approvals).where(approvals.c.id == approval_id, _overdue(now, "pending"))
    return (await tx.execute(expired.values(status="expired"))).rowcount == 1
