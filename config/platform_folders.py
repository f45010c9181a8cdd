"""Finds the platforms. Each is a folder of `bots/` that has a `platform.py`.

This is the one place where a lower layer reaches into `bots/`. It knows no platform by name.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType


def platform_modules(name: str) -> list[ModuleType]:
    """Imports the module of this name from each platform's folder that has one."""
    roots = map(Path, import_module("bots").__path__)
    folders = sorted(file.parent for root in roots for file in root.glob("*/platform.py"))
    return [
        import_module(f"bots.{folder.name}.{name}")
        for folder in folders
        if (folder / f"{name}.py").exists()
    ]
