"""Records how much of a budget is only held, so that another process can wait for it."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("spend", sa.Column("held", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("spend", sa.Column("held_until", sa.BigInteger))
