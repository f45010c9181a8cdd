"""Financial reports, promoters' shares, disclosures' files and the months of the index archive."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("profiles", sa.Column("promoter_percent", sa.BigInteger()))
    op.create_table(
        "company_reports",
        sa.Column("symbol", sa.Text(), primary_key=True),
        sa.Column("year", sa.Integer(), primary_key=True),
        sa.Column("quarter", sa.Integer(), primary_key=True),
        sa.Column("eps", sa.BigInteger()),
        sa.Column("book_value", sa.BigInteger()),
        sa.Column("profit", sa.BigInteger()),
        sa.Column("paid_up_capital", sa.BigInteger()),
        sa.Column("filed_on", sa.Date()),
        sa.Column("source", sa.Text(), nullable=False),
    )
    op.create_table(
        "disclosure_files",
        sa.Column("disclosure_id", sa.Text(), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("path", sa.Text(), nullable=False),
    )
    op.create_table(
        "index_months",
        sa.Column("month", sa.Text(), primary_key=True),
        sa.Column("loaded", sa.Boolean(), nullable=False),
    )
