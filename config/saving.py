"""Where each setting comes from, and how `setup` saves some."""

import json
import os
import re
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

from pydantic_settings import DotEnvSettingsSource, EnvSettingsSource

from config.problems import OperatorError
from config.settings import SETTINGS_FILE, Settings


def variable_of(name: str) -> str:
    return (name if Settings.model_fields[name].validation_alias else f"mitra_{name}").upper()


def variables_given() -> dict[str, str]:
    """Each variable that has a value, and where. Both places win over the saved settings."""
    sources = {
        ".env": DotEnvSettingsSource(Settings),
        "the environment": EnvSettingsSource(Settings),
    }
    return {
        variable.upper(): place
        for place, source in sources.items()
        for variable, value in source.env_vars.items()
        if value
    }


def save_settings(home: Path, values: Mapping[str, str]) -> Path:
    """Changes only these lines, all at once, and leaves the file readable by its owner alone."""
    path = (home / SETTINGS_FILE).resolve()
    try:
        old = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        new = _with(values, old)
        if _parsed(new) != tomllib.loads(old) | dict(values):
            raise OperatorError(f"Cannot change {', '.join(values)} in {path}. Edit it by hand.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _replace(path, new)
    except OSError as error:
        raise OperatorError(f"Cannot write {path}: {error}") from error
    return path


def _with(values: Mapping[str, str], text: str) -> str:
    """New lines go first, since after a table's heading they would belong to that table."""
    added = ""
    for name, value in values.items():
        line = f"{name} = {json.dumps(value)}"
        if old := re.search(rf"""^[ \t]*["']?{name}["']?[ \t]*=.*""", text, re.MULTILINE):
            text = text[: old.start()] + line + text[old.end() :]
        else:
            added += f"{line}\n"
    return added + text


def _parsed(text: str) -> dict[str, object] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None


def _replace(path: Path, text: str) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")  # mode 600
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
