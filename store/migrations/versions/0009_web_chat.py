"""The web chat's messages and uploads, and users' direct chats on a second platform."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "web_chats",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "web_messages",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("number", sa.BigInteger(), primary_key=True),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("is_notice", sa.Boolean(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("file", sa.LargeBinary()),
    )
    op.create_index("web_messages_by_at", "web_messages", ["at"])
    op.create_index("web_messages_by_user_id_sequence", "web_messages", ["user_id", "sequence"])
    op.create_index(
        "web_messages_by_user_id_author_key",
        "web_messages",
        ["user_id", "author", "key"],
        unique=True,
    )
    op.create_table(
        "web_uploads",
        sa.Column("reference", sa.Text(), primary_key=True),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    op.create_index("web_uploads_by_user_id", "web_uploads", ["user_id"])
    op.create_table(
        "linked_chats",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("platform", sa.Text(), primary_key=True),
        sa.Column("chat", sa.Text(), nullable=False),
    )
