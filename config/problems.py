"""Faults that the operator must mend, worded so that they can."""

from pydantic import ValidationError


class OperatorError(Exception):
    """Shown as one line, without a traceback."""


def describe(error: ValidationError) -> str:
    """Names each bad field and why, but never its value, which may be a secret."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}".removeprefix(": ")
        for problem in error.errors()[:5]
    )
