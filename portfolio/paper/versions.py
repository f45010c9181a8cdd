"""Tells whether a practice account has changed, without reading its orders."""

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.tables import paper_orders


async def version_of(connection: AsyncConnection, user: str) -> tuple[int | None, int]:
    """A value that never repeats, since orders are only added, with new ids, or closed."""
    still_open = func.count().filter(paper_orders.c.status == "open")
    query = select(func.max(paper_orders.c.id), still_open).where(paper_orders.c.user_id == user)
    newest, count = (await connection.execute(query)).one()
    return newest, count
