"""Enforces that a task holds at most one of a database's connections.

There are only a few. Tasks that each hold one and wait for another can wait for ever, and a writer
that waits for a reader's connection keeps every other writer waiting too.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class SecondConnection(RuntimeError):
    """A mistake in the code: it should use the connection that it has, or let go of it first."""


@dataclass
class _Hold:
    database: object
    purpose: str
    is_open: bool = True


_holds: ContextVar[tuple[_Hold, ...]] = ContextVar("connections", default=())


@contextmanager
def only_connection(database: object, purpose: str) -> Iterator[None]:
    """Raises SecondConnection if this task already holds one of that database's connections.

    A task that is started during a hold shares it until it ends, since the holder may await it.
    """
    holds = [hold for hold in _holds.get() if hold.is_open]
    for hold in holds:
        if hold.database is database:
            raise SecondConnection(
                f"A {purpose} was begun inside a {hold.purpose}, and could wait for itself. "
                "Use the connection that is already open, or close it first."
            )
    hold = _Hold(database, purpose)
    _holds.set((*holds, hold))
    try:
        yield
    finally:
        hold.is_open = False
