"""Workers' leases, their claims on the queues, and the limits and budgets that they share."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("inbox", sa.Column("claimed_by", sa.BigInteger()))
    op.add_column("inbox", sa.Column("stop", sa.Text()))
    op.add_column("outbox", sa.Column("claimed_by", sa.BigInteger()))
    op.add_column("spend", sa.Column("held", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("spend", sa.Column("held_until", sa.BigInteger()))
    op.create_table(
        "leases",
        sa.Column("member", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("process", sa.Text(), nullable=False),
        sa.Column("leads", sa.Boolean(), nullable=False),
        sa.Column("ends_at", sa.Double(), nullable=False),
    )
    op.create_table(
        "send_gaps",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("ends_at", sa.Double(), nullable=False),
    )
