"""Each outside tool's description and schema, as the operator accepted them."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import structlog
from sqlalchemy import Row, select, update

from store.database import Database
from store.scopes import subject
from store.tables import outside_tools
from store.upsert import upsert
from tools.results import Json
from tools.runtime import approvals

log = structlog.get_logger()


@dataclass(frozen=True)
class Definition:
    """All of a server's own words about a tool that reach the model."""

    description: str
    input_schema: Json

    @property
    def fingerprint(self) -> str:
        canonical = json.dumps([self.description, self.input_schema], sort_keys=True)
        return hashlib.sha256(canonical.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Pin:
    """An outside tool's definition as the operator accepted it, and whether it is disabled."""

    definition: Definition
    disabled: bool = False
    """The server was seen to say something else. Changing back does not undo that."""

    def allows(self, definition: Definition) -> bool:
        return not self.disabled and definition.fingerprint == self.definition.fingerprint

    def stored(self) -> Json:
        return vars(self.definition) | {"disabled": self.disabled}


def _pin(row: Row[*tuple[Any, ...]]) -> Pin:
    stored = row.definition
    return Pin(Definition(stored["description"], stored["input_schema"]), stored["disabled"])


async def read(database: Database) -> dict[str, Pin]:
    return {row.name: _pin(row) for row in await database.rows(select(outside_tools))}


async def accept(database: Database, name: str, definition: Definition, now: datetime) -> None:
    row = {"name": name, "definition": Pin(definition).stored(), "accepted_at": now}
    async with database.write() as tx:
        await upsert(tx, outside_tools, [row])
        await approvals.cut_short(tx, name, now)  # those were asked of the tool as it used to be


async def compare(database: Database, name: str, current: Definition) -> Pin | None:
    """The tool's pin, which is disabled first if the server now says something else."""
    named = outside_tools.c.name == name
    for row in await database.rows(select(outside_tools).where(named)):
        pin = _pin(row)
        if pin.disabled or pin.allows(current):
            return pin
        log.warning("an outside tool has changed, and is disabled until accepted", tool=name)
        pin = Pin(pin.definition, disabled=True)
        not_accepted_since = outside_tools.c.accepted_at == row.accepted_at
        async with database.write(subject("outside tools")) as tx:
            await tx.execute(
                update(outside_tools)
                .where(named, not_accepted_since)
                .values(definition=pin.stored())
            )
        return pin
    return None
