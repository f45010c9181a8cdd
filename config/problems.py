"""Faults that the operator must mend, worded so that they can."""

from pydantic import ValidationError


class OperatorError(Exception):
    """A fault that the operator must mend. It is shown as one line, with no traceback."""


def describe(error: ValidationError) -> str:
    """Names each bad field and why, but never its value, which may be a secret."""
    problems = (
        (".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, "))
        for problem in error.errors()[:5]
    )
    return "; ".join(f"{field}: {why}" if field else why for field, why in problems)
