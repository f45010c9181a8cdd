"""Named accounts, their IPO applications, and the terms of issues. No existing table is changed."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
    )
    op.create_table(
        "ipo_applications",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("issue", sa.Text(), primary_key=True),
        sa.Column("account", sa.Text(), primary_key=True),
        sa.Column("company", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("units", sa.BigInteger(), nullable=False),
        sa.Column("price", sa.BigInteger(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("symbol", sa.Text()),
    )
    op.create_index("ipo_applications_by_stage", "ipo_applications", ["stage"])
    op.create_table(
        "issue_terms",
        sa.Column("symbol", sa.Text(), primary_key=True),
        sa.Column("kind", sa.Text(), primary_key=True),
        sa.Column("open_to", sa.Text(), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("company", sa.Text(), nullable=False),
        sa.Column("units", sa.BigInteger()),
        sa.Column("price", sa.BigInteger()),
        sa.Column("opens_on", sa.Date()),
        sa.Column("closes_on", sa.Date()),
        sa.Column("listed_on", sa.Date()),
        sa.Column("manager", sa.Text()),
    )
