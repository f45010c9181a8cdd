"""The process's log, on standard error. Every line, a library's too, is searched for tokens."""

import logging
import sys

import structlog

from config.redaction import redact
from config.settings import Settings

# Even at debug level these stay quiet, because they would print users' messages.
_CHATTY = ("aiosqlite", "alembic", "anthropic", "httpcore", "httpx", "slack", "telegram")


def start_logging(settings: Settings, *, quiet: bool) -> None:
    """`quiet` is for the commands whose output a person is reading."""
    render = structlog.dev.ConsoleRenderer(
        colors=False, exception_formatter=structlog.dev.plain_traceback
    )
    stamp: list[structlog.typing.Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    structlog.configure(
        processors=[*stamp, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamp,
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                lambda *event: redact(render(*event), settings.secrets),
            ],
        )
    )
    level = "error" if quiet and settings.log_level != "debug" else settings.log_level
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    handler.addFilter(lambda r: r.levelno >= logging.WARNING or not r.name.startswith(_CHATTY))
