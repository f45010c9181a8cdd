"""The built-in tools, imported only as they are asked for."""

import sys
from collections.abc import Iterator, MutableMapping
from importlib import import_module
from pathlib import Path

from config.settings import Settings
from tools import families
from tools.definition import Tool


def built_in_tools(settings: Settings) -> MutableMapping[str, Tool]:
    """Lazy only until the registry is imported, since a program may then have changed `TOOLS`."""
    tools = LazyTools(settings)
    return dict(tools) if "tools.registry" in sys.modules else tools


class LazyTools(MutableMapping[str, Tool]):
    """The same as `tools_for`, but a command that calls one tool does not wait for all the others.

    Listing them imports them all, which the running bot does as it starts.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._found: dict[str, Tool] = {}
        self._has_all = False

    def __getitem__(self, name: str) -> Tool:
        if name not in self._found and not self._has_all:
            tool = _defined_as(name)
            if tool is None or not tool.available(self._settings):
                return self._all()[name]
            self._found[name] = tool
        return self._found[name]

    def __setitem__(self, name: str, tool: Tool) -> None:
        self._all()[name] = tool

    def __delitem__(self, name: str) -> None:
        del self._all()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def _all(self) -> dict[str, Tool]:
        if not self._has_all:
            from tools.registry import tools_for

            self._found, self._has_all = tools_for(self._settings), True
        return self._found


def _defined_as(name: str) -> Tool | None:
    """Imports only the modules whose source has a function of this name."""
    root = Path(families.__file__).parent
    for path in root.rglob("*.py"):
        if not path.stem.isidentifier():  # such as an editor's lock file, which cannot be read
            continue
        if f"\nasync def {name}(" in path.read_text(encoding="utf-8"):
            module = ".".join((families.__name__, *path.relative_to(root).with_suffix("").parts))
            if isinstance(tool := getattr(import_module(module), name, None), Tool):
                return tool
    return None
