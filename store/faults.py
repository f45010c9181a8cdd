"""Failures of the database itself, which only the operator can mend, said in one plain line."""

import sqlite3
import time
from enum import Enum

import structlog
from prometheus_client import Counter
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import OperationalError

from store.backend import cause_of
from store.cluster import LeaseLost
from store.run_lock import LockLost

log = structlog.get_logger()

_REPEAT_SECONDS = 60
_faults = Counter("mitra_database_faults", "Statements that the database failed.", ["fault"])


class Fault(Enum):
    """What is wrong, and what the operator should do."""

    READ_ONLY = "The database is read-only. Make it writable; messages wait until then."
    FULL = "The database's disk is full. Free some space; messages wait until then."
    DISK = "The database's disk is failing. Check it, then run `nepse-mitra doctor`."
    DAMAGED = "The database is damaged. Stop the bot, and `nepse-mitra restore` a backup."


_BY_SQLITE_CODE = {
    sqlite3.SQLITE_READONLY: Fault.READ_ONLY,
    sqlite3.SQLITE_FULL: Fault.FULL,
    sqlite3.SQLITE_IOERR: Fault.DISK,
    sqlite3.SQLITE_CORRUPT: Fault.DAMAGED,
    sqlite3.SQLITE_NOTADB: Fault.DAMAGED,
}
_BY_POSTGRES_STATE = {
    "25006": Fault.READ_ONLY,
    "53100": Fault.FULL,
    "58030": Fault.DISK,
    "XX001": Fault.DAMAGED,
    "XX002": Fault.DAMAGED,
}


def fault_of(error: BaseException) -> Fault | None:
    """None if the error is not one of these, as with a mistake in the code."""
    cause = getattr(error, "orig", error)
    if code := getattr(cause, "sqlite_errorcode", None):
        return _BY_SQLITE_CODE.get(code & 0xFF)  # the higher bits only add detail
    return _BY_POSTGRES_STATE.get(getattr(cause, "sqlstate", ""))


def log_failure(event: str, error: Exception, **details: object) -> None:
    """Logs a traceback, unless it would only bury the cause, or what FaultReporter has said."""
    if fault_of(error):
        return
    if _is_cut_off(error):
        log.error(event, cause=cause_of(error), **details)
    else:
        log.error(event, exc_info=error, **details)


def _is_cut_off(error: Exception) -> bool:
    """Whether the process has lost its lease, its lock or its connection, or cannot connect."""
    if isinstance(error, OperationalError):  # a failure to connect has no statement
        return error.connection_invalidated or error.statement is None
    return isinstance(error, LeaseLost | LockLost)


class FaultReporter:
    """Listens to a database's errors, and logs each fault at most once a minute."""

    def __init__(self, database_name: str) -> None:
        self._name = database_name
        self._quiet_until: dict[Fault, float] = {}

    def hear(self, context: ExceptionContext) -> None:
        error = context.original_exception
        if (fault := fault_of(error)) is None:
            return
        _faults.labels(fault.name.lower()).inc()
        if fault is Fault.READ_ONLY:  # a connection that was opened read-only stays so
            context.is_disconnect = True
        if (now := time.monotonic()) >= self._quiet_until.get(fault, now):
            self._quiet_until[fault] = now + _REPEAT_SECONDS
            log.error(fault.value, database=self._name, cause=cause_of(error))
