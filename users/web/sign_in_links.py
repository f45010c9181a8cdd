"""Links that sign a browser in once. A user has at most one, so a new link ends the last."""

from datetime import datetime, timedelta
from typing import Protocol, runtime_checkable

from sqlalchemy import ColumnElement, delete, select

from config.settings import Settings
from store.database import Database, Transaction
from store.tables.web_sign_ins import sign_in_links
from store.upsert import upsert
from users.web.tokens import hash_of, link_with, new_token

OWN_LINK_LIFE = timedelta(minutes=10)
OPERATOR_LINK_LIFE = timedelta(hours=1)
INVITATION_LIFE = timedelta(days=3)


@runtime_checkable
class SignsInByLink(Protocol):
    """What a `Platform` also offers if users of any platform can sign in to it."""

    @property
    def user_prefix(self) -> str: ...

    def sign_in_site(self, settings: Settings) -> str | None:
        """The address that its links open. None if it is not set up."""


async def make(tx: Transaction, site: str, user: str, expires_at: datetime) -> str:
    token = new_token()
    row = {"user_id": user, "token_hash": hash_of(token), "expires_at": expires_at}
    await upsert(tx, sign_in_links, [row])
    return link_with(site, token)


async def owner_of(database: Database, token: str, now: datetime) -> str | None:
    """Spends nothing."""
    rows = await database.rows(select(sign_in_links.c.user_id).where(_is_good(token, now)))
    return rows[0].user_id if rows else None


async def spend(tx: Transaction, token: str, now: datetime) -> str | None:
    """Returns the link's user, to one caller only."""
    spent = delete(sign_in_links).where(_is_good(token, now)).returning(sign_in_links.c.user_id)
    user: str | None = await tx.scalar(spent)
    return user


def _is_good(token: str, now: datetime) -> ColumnElement[bool]:
    return (sign_in_links.c.token_hash == hash_of(token)) & (sign_in_links.c.expires_at > now)
