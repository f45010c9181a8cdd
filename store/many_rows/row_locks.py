"""Changing rows of many users in one statement, without waiting for any of those users."""

from sqlalchemy import ColumnElement, Table, and_, select, tuple_


def unlocked(dialect: str, table: Table, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """The rows that meet the conditions, except any that another open write has changed.

    An UPDATE or DELETE of those never waits, so it cannot deadlock and needs no user's scope.
    Use it only where a row that is skipped is being deleted, or will be tried again.
    """
    if dialect == "sqlite":
        return and_(*conditions)
    free = select(*table.primary_key).where(*conditions).with_for_update(skip_locked=True)
    return tuple_(*table.primary_key).in_(free.correlate(None))
