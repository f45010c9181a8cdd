"""What a check can find, and how it is shown."""

import asyncio
import logging
import textwrap
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from config.problems import OperatorError
from config.redaction import redact

PATIENCE_SECONDS = 90

_WIDTH = 100
_MARGIN = " " * 8


@dataclass(frozen=True)
class Finding:
    """The result of one of `doctor`'s checks, and how to mend what it found."""

    level: Literal["ok", "note", "warn", "FAIL"]
    text: str
    mend: str = ""
    refused: bool = False
    """The service was reached and said that the token is wrong."""
    needs: str = ""
    """Another setting that the token cannot work without, and that is missing or wrong."""

    def shown(self, secrets: Iterable[str]) -> str:
        """Without secrets or control characters, since it may quote another's server."""
        paragraphs = {f"  {self.level:6}": self.text, _MARGIN: self.mend and f"Mend: {self.mend}"}
        return "\n".join(
            textwrap.fill(
                "".join(c if c.isprintable() else " " for c in redact(text, secrets)),
                _WIDTH,
                initial_indent=label,
                subsequent_indent=_MARGIN,
                break_long_words=False,
                break_on_hyphens=False,
                max_lines=6,
            )
            for label, text in paragraphs.items()
            if text
        )


Findings: TypeAlias = AsyncIterator[Finding]


def ok(text: str) -> Finding:
    return Finding("ok", text)


def note(text: str) -> Finding:
    return Finding("note", text)


def warning(text: str, mend: str) -> Finding:
    return Finding("warn", text, mend)


def failure(text: str, mend: str, *, refused: bool = False) -> Finding:
    return Finding("FAIL", text, mend, refused)


def silence_the_libraries(log_level: str) -> None:
    """They log, with a traceback, the same faults that the findings put into words."""
    if log_level != "debug":
        logging.disable(logging.ERROR)


async def _next_within(check: Findings, seconds: float) -> Finding | None:
    async with asyncio.timeout(seconds):
        return await anext(check, None)


async def contained(check: Findings, seconds: float = PATIENCE_SECONDS) -> Findings:
    """A check that hangs or breaks is one more finding, and does not stop those after it."""
    try:
        while finding := await _next_within(check, seconds):
            yield finding
    except TimeoutError:
        yield failure(
            f"No answer came in {seconds:g} seconds.",
            "Check this machine's network and any proxy, and try again.",
        )
    except OperatorError as error:
        yield failure(str(error), "Correct what it names, and try again.")
    except Exception as error:
        yield failure(
            f"The check broke: {type(error).__name__}: {error}",
            "Check the address in this service's setting. If it is right, report this as a bug.",
        )
