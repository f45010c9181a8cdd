"""A trailing stop's peak, and the link from an alert on one holding to the alert on all."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("alerts", sa.Column("peak", sa.BigInteger()))
    op.add_column("alerts", sa.Column("parent_id", sa.BigInteger()))
    op.create_index("alerts_by_peak", "alerts", ["symbol", "gauge", "peak"])
