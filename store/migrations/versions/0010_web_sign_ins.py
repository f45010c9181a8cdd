"""Signing in to the web chat, and web push. No existing table is changed."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "user_names",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
    )
    op.create_table(
        "sign_in_links",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("token_hash", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
    )
    op.create_index("sign_in_links_by_token_hash", "sign_in_links", ["token_hash"], unique=True)
    op.create_table(
        "sign_in_codes",
        sa.Column("attempt_hash", sa.LargeBinary(), primary_key=True),
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("code_hash", sa.LargeBinary(), nullable=False),
        sa.Column("guesses", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "sign_ins",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.LargeBinary(), nullable=False),
        sa.Column("device", sa.Text(), nullable=False),
        sa.Column("signed_in_at", sa.BigInteger(), nullable=False),
        sa.Column("last_seen_at", sa.BigInteger(), nullable=False),
        sa.Column("push_endpoint", sa.Text()),
        sa.Column("push_public_key", sa.LargeBinary()),
        sa.Column("push_auth", sa.LargeBinary()),
        sa.Column("push_shows_details", sa.Boolean()),
        sa.Column("push_waiting", sa.Integer()),
        sa.Column("push_failures", sa.Integer()),
        sa.Column("push_due_at", sa.BigInteger()),
    )
    op.create_index("sign_ins_by_token_hash", "sign_ins", ["token_hash"], unique=True)
    for column in ("user_id", "last_seen_at", "push_due_at"):
        op.create_index(f"sign_ins_by_{column}", "sign_ins", [column])
    op.create_table(
        "push_keys",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("private_key", sa.LargeBinary(), nullable=False),
    )
