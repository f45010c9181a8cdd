"""The brokers, and each day's floorsheet as sums. No existing table is changed."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _required(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind(), nullable=False) for name in names]


def _key(name: str, kind: type[sa.types.TypeEngine[Any]]) -> sa.Column[Any]:
    return sa.Column(name, kind(), primary_key=True, autoincrement=False)


def _create_for_days(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(name, _key("day", sa.Date), *columns, sqlite_with_rowid=False)


def upgrade() -> None:
    sides = ("bought", "bought_amount", "sold", "sold_amount")
    op.create_table("brokers", _key("number", sa.Integer), *_required(sa.Text, "name"))
    _create_for_days(
        "floorsheet_days",
        *_required(sa.Text, "source"),
        *_required(sa.Integer, "trades", "unidentified"),
        *_required(sa.Text, "digest"),
    )
    _create_for_days(
        "floorsheet_sums",
        _key("symbol", sa.Text),
        _key("broker", sa.Integer),
        *_required(sa.BigInteger, *sides),
    )
    _create_for_days(
        "floorsheet_brokers", _key("broker", sa.Integer), *_required(sa.BigInteger, *sides)
    )
    _create_for_days(
        "floorsheet_securities",
        _key("symbol", sa.Text),
        *_required(sa.Integer, "trades"),
        *_required(sa.BigInteger, "quantity", "amount"),
    )
    _create_for_days(
        "floorsheet_largest",
        _key("symbol", sa.Text),
        _key("contract", sa.BigInteger),
        *_required(sa.Integer, "buyer", "seller"),
        *_required(sa.BigInteger, "quantity", "amount"),
    )
    op.create_table(
        "floorsheet_pages",
        _key("day", sa.Date),
        _key("number", sa.Integer),
        *_required(sa.Integer, "total_pages", "total_trades"),
        *_required(sa.Text, "trades"),
    )
