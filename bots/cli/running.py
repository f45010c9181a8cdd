"""What every command does around its own work: settings, logging, and errors as one line."""

import gc
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from config.settings import Settings


def execute(work: Callable[["Settings"], Coroutine[Any, Any, None]]) -> None:
    from sqlalchemy.exc import OperationalError

    from bots.logs import start_logging
    from config.problems import OperatorError
    from config.settings import load_settings
    from store.backend import cause_of

    try:
        settings = load_settings()
        start_logging(settings, quiet=True)
        _run(work(settings))
    except OperatorError as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from error
    except OperationalError as error:
        typer.echo(f"The database failed: {cause_of(error)}", err=True)
        raise typer.Exit(2) from error


@contextmanager
def importing() -> Iterator[None]:
    """Keeps the garbage collector from searching what is imported, now and at the exit."""
    gc.disable()
    try:
        _import_structlog_without_rich()
        yield
    finally:
        gc.freeze()
        gc.enable()


def _import_structlog_without_rich() -> None:
    """Keeps structlog from importing rich's tracebacks, which our plain log never uses."""
    if "rich" in sys.modules:
        return
    sys.modules["rich"] = None  # type: ignore[assignment]  # Python's mark of a missing module
    try:
        import_module("structlog")
    finally:
        del sys.modules["rich"]


def let_ctrl_c_interrupt() -> None:
    """Call it before asking a question: asyncio's own handler would wait for the answer."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def _run(work: Coroutine[Any, Any, None]) -> None:
    if sys.platform == "win32":
        from asyncio import run
    else:
        from uvloop import run
    run(work)
