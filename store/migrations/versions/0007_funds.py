"""Funds' NAVs and names, and users' SIPs. No existing table is changed."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "closed_end_navs",
        sa.Column("symbol", sa.Text(), primary_key=True),
        sa.Column("day", sa.Date(), primary_key=True),
        sa.Column("nav", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "open_ended_funds",
        sa.Column("symbol", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
    )
    op.create_table(
        "sips",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("account", sa.Text(), primary_key=True),
        sa.Column("symbol", sa.Text(), primary_key=True),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("day_of_month", sa.Integer(), nullable=False),
        sa.Column("calendar", sa.Text(), nullable=False),
        sa.Column("next_due", sa.Date(), nullable=False),
        sa.Column("last_due", sa.Date()),
    )
    op.create_index("sips_by_next_due", "sips", ["next_due"])
