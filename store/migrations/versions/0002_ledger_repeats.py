"""A ledger's row can belong to several files, and a ledger has a version.

No row is changed. Copies that are already stored are folded by the next import of their kind.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("ledger", sa.Column("repeated_in", sa.Text(), nullable=False, server_default=""))
    op.create_index("ledger_by_user_id_change", "ledger", ["user_id", "change"])
    op.create_index("ledger_by_symbol_user_id", "ledger", ["symbol", "user_id"])
    op.create_index("ledger_by_day", "ledger", ["day"])
    op.create_table(
        "ledger_versions",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("version", sa.Text(), nullable=False),
    )
    op.execute("INSERT INTO ledger_versions SELECT DISTINCT user_id, 'upgraded' FROM ledger")
