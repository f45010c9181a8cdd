"""Brings a database up to this version's tables, with Alembic."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from config.problems import OperatorError

if TYPE_CHECKING:
    from alembic.config import Config

HEAD = "0011"


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def migrate(connection: Connection) -> None:
    revision = revision_of(connection)
    if revision == HEAD:
        return
    if revision is not None:
        refuse_newer(revision, "The database")
    from alembic import command  # slow to import, and seldom needed

    command.upgrade(alembic_config(connection), HEAD)


def refuse_newer(revision: str, name: str) -> None:
    if revision > HEAD:
        raise OperatorError(
            f"{name} has format {revision}, and this version reads up to {HEAD}. "
            "Upgrade nepse-mitra."
        )


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
