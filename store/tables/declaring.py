"""What a table is declared with.

Each says whose data it holds, so that export and deletion need no list: `owned_by` a column of
user ids, `HASHED` if it knows people only by a keyed hash, or `PUBLIC`. One whose rows are
deleted with age says that too, with `expires`. Any other keeps its rows.
"""

from datetime import timedelta

from sqlalchemy import (
    BigInteger,
    Column,
    Integer,
    MetaData,
    Text,
)

from store.expiry import Expiry

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s"})

PUBLIC = {"holds": "public"}
HASHED = {"holds": "hashed"}
SECRET = {**PUBLIC, "secret": True}
"""For the installation's own keys. They are no user's data, yet no low-risk tool may read them."""


def owned_by(column: str) -> dict[str, str]:
    return {"holds": "personal", "owner": column}


def expires(
    column: str, *, after: timedelta | None = None, unless_set: str | None = None
) -> dict[str, Expiry]:
    """Rows go once the column is older than `after`, or else than the retention period."""
    return {"expiry": Expiry(column, after, unless_set)}


def serial_id() -> Column[int]:
    return Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def user_column(*, nullable: bool = False) -> Column[str]:
    return Column("user_id", Text, nullable=nullable, index=True)
