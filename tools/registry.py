"""Finds every tool that is defined under `tools/families/`, so that none has to be listed."""

from importlib import import_module
from pkgutil import walk_packages
from types import ModuleType

from config.settings import Settings
from tools import families
from tools.definition import Tool


def tools_in(package: ModuleType) -> dict[str, Tool]:
    """By module, then as written. The order is part of the cached prompt, so it must not vary."""
    found: dict[str, Tool] = {}
    modules = sorted(each.name for each in walk_packages(package.__path__, f"{package.__name__}."))
    for module in modules:
        for tool in vars(import_module(module)).values():
            if isinstance(tool, Tool) and tool.function.__module__ == module:
                first = found.setdefault(tool.name, tool)
                if first is not tool:
                    places = f"{first.function.__module__} and {module}"
                    raise TypeError(f"Two tools are called {tool.name}, in {places}. Rename one.")
    return found


TOOLS: dict[str, Tool] = tools_in(families)


def tools_for(configured: Settings) -> dict[str, Tool]:
    """Those that can work with these settings."""
    return {name: tool for name, tool in TOOLS.items() if tool.available(configured)}
