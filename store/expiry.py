"""How a table declares when its rows are old enough to delete."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Date, Table

from config.clock import nepal_day


@dataclass(frozen=True)
class Expiry:
    """A row expires some time after the moment or the day in one of its columns.

    A row with a null in that column never expires.
    """

    column: str
    after: timedelta | None = None
    """None for the operator's retention period."""
    unless_set: str | None = None
    """A row is kept for as long as it has a value in this column."""

    def condition(self, table: Table, now: datetime, retention: timedelta) -> ColumnElement[bool]:
        """True of the table's rows that have expired."""
        cutoff = now - (retention if self.after is None else self.after)
        column = table.c[self.column]
        old = column < (nepal_day(cutoff) if isinstance(column.type, Date) else cutoff)
        return old & table.c[self.unless_set].is_(None) if self.unless_set else old
