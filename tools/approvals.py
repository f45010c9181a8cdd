"""Changes that wait for their requester's tap.

An approval is a row, so it outlasts a restart. It leaves `pending` through one conditional
statement that names the requester and the expiry, so it is decided once, by them, in time.
"""

import secrets
from datetime import datetime
from typing import Literal, TypeAlias

from sqlalchemy import ColumnElement, func, insert, literal, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.events import Address, Conversation, Value
from messaging.replies import Button, Card
from messaging.words import Language, Words
from store.database import Database, Transaction
from store.tables import approvals
from tools.results import Json

Status: TypeAlias = Literal["pending", "done", "failed", "denied", "expired"]

APPROVE, DENY = "approve", "deny"


class Approval(Value):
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
        return self.card.model_copy(update={"lines": (*self.card.lines, "", *outcome)})


def new_id() -> str:
    return secrets.token_urlsafe(16)


def _pending(user: str, now: datetime) -> ColumnElement[bool]:
    column = approvals.c
    return (column.user_id == user) & (column.status == "pending") & (column.expires_at > now)


async def pending_expiries(connection: AsyncConnection, user: str, now: datetime) -> list[datetime]:
    return list(await connection.scalars(select(approvals.c.expires_at).where(_pending(user, now))))


async def add(tx: Transaction, approval: Approval, cap: int, now: datetime) -> bool:
    """False if the user has their fill of pending cards already."""
    values = approval.model_dump(mode="json") | {"expires_at": approval.expires_at}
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


async def mark_failed(tx: Transaction, approval_id: str) -> None:
    await tx.execute(update(approvals).where(approvals.c.id == approval_id).values(status="failed"))


def _overdue(now: datetime) -> ColumnElement[bool]:
    return (approvals.c.status == "pending") & (approvals.c.expires_at <= now)


async def overdue(database: Database, now: datetime) -> list[Approval]:
    rows = await database.rows(select(approvals).where(_overdue(now)))
    return [Approval(**row._asdict()) for row in rows]


async def expire(tx: Transaction, approval_id: str, now: datetime) -> bool:
    expired = update(approvals).where(approvals.c.id == approval_id, _overdue(now))
    return (await tx.execute(expired.values(status="expired"))).rowcount == 1
