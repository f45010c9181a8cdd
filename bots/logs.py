"""The process's log, on standard error. Every line, a library's too, is searched for tokens."""

import logging
import sys
from collections.abc import Sequence
from types import TracebackType

import structlog

from bots.platforms import served
from config.redaction import redact
from config.settings import Settings
from store.address import passwords_in

# Even at debug level these stay quiet, because they would print users' messages.
_CHATTY = ("aiosqlite", "alembic", "anthropic", "httpcore", "httpx")
_RENDERERS: dict[str, structlog.typing.Processor] = {
    "text": structlog.dev.ConsoleRenderer(
        colors=False, exception_formatter=structlog.dev.plain_traceback
    ),
    "json": structlog.processors.JSONRenderer(ensure_ascii=False),
}


def start_logging(settings: Settings, *, quiet: bool) -> None:
    """`quiet` is for the commands whose output a person is reading."""
    render = _RENDERERS[settings.log_format]
    secrets = (*settings.secrets, *passwords_in(settings.database))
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
                structlog.processors.format_exc_info,
                lambda _logger, _method, event: _redacted(event, secrets),
                render,
            ],
        )
    )
    level = "error" if quiet and settings.log_level != "debug" else settings.log_level
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    chatty = (*_CHATTY, *(name for platform in served() for name in platform.chatty_loggers))
    handler.addFilter(lambda r: r.levelno >= logging.WARNING or not r.name.startswith(chatty))
    logging.captureWarnings(True)
    sys.excepthook = _log_crash


def _redacted(
    event: structlog.typing.EventDict, secrets: Sequence[str]
) -> structlog.typing.EventDict:
    """Before rendering, which would escape a secret's quotes and so disguise it."""
    return {
        key: value if isinstance(value, int | float | None) else redact(str(value), secrets)
        for key, value in event.items()
    }


def _log_crash(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Python's own report would pass by the search for tokens."""
    logging.getLogger(__name__).critical("crashed", exc_info=(kind, error, trace))
