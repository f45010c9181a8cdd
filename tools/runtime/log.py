"""A row for every tool call: who asked, with what, what came back, and how long it took."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import ColumnElement, case, func, insert, select

from config.redaction import redact
from store.database import Database, Transaction
from store.tables import tool_calls

_SAVE = insert(tool_calls)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True)
class Call:
    """One tool call, as it is written to the log."""

    at: datetime
    origin: str
    tool: str
    arguments: str
    output: str
    outcome: str
    duration_ms: int


@dataclass(frozen=True)
class Logged(Call):
    """A call that was read back from the log, with its user and its cost."""

    user_id: str | None
    microdollars: int


@dataclass(frozen=True)
class Total:
    """One tool's calls in the log, added up."""

    tool: str
    calls: int
    failed: int
    mean_ms: int
    microdollars: int


@dataclass(frozen=True)
class Filter:
    """Which of the log's calls to read."""

    user: str | None = None
    tool: str | None = None
    outcome: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    except_tool: str | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        column = tool_calls.c
        equal = {column.user_id: self.user, column.tool: self.tool, column.outcome: self.outcome}
        return [
            *(field == value for field, value in equal.items() if value),
            *([column.at >= self.since] if self.since else []),
            *([column.at < self.until] if self.until else []),
            *([column.tool != self.except_tool] if self.except_tool else []),
        ]


def start_of(value: object, size: int, secrets: Collection[str]) -> str:
    """The first characters of its JSON, with secrets hidden. The rest is never worked out."""
    pieces, length = [], 0
    for piece in _ENCODER.iterencode(value):  # a string comes whole, so no secret is cut in two
        pieces.append(piece)
        if (length := length + len(piece)) >= size:
            break
    return redact("".join(pieces), secrets)[:size]


async def save(tx: Transaction, user: str | None, calls: Sequence[Call], microdollars: int) -> None:
    """What the model cost in the turn is shared evenly among the turn's calls."""
    if calls:
        share = {"user_id": user, "microdollars": microdollars // len(calls)}
        await tx.execute(_SAVE, [vars(call) | share for call in calls])


async def latest(database: Database, wanted: Filter, count: int) -> list[Logged]:
    """Oldest first."""
    query = select(*(tool_calls.c[field.name] for field in fields(Logged)))
    query = query.where(*wanted.conditions()).order_by(tool_calls.c.id.desc()).limit(count)
    return [Logged(*row) for row in reversed(await database.rows(query))]


async def totals(database: Database, wanted: Filter) -> list[Total]:
    column = tool_calls.c
    query = (
        select(
            column.tool,
            func.count(),
            func.sum(case((column.outcome == "error", 1), else_=0)),
            func.avg(column.duration_ms),
            func.sum(column.microdollars),
        )
        .where(*wanted.conditions())
        .group_by(column.tool)
        .order_by(func.count().desc(), column.tool)
    )
    return [Total(tool, *map(round, sums)) for tool, *sums in await database.rows(query)]
