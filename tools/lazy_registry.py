"""The built-in tools, imported only when they are needed."""

import sys
from collections.abc import Iterator, MutableMapping
from importlib import import_module

from config.settings import Settings
from tools.definition import Tool

MODULES_OF_QUICK_TOOLS = {
    "get_stock_price": "tools.families.market.quotes",
    "get_index_value": "tools.families.market.quotes",
    "get_market_summary": "tools.families.market.summary",
}


def built_in_tools(settings: Settings) -> MutableMapping[str, Tool]:
    """Lazy only until the registry is imported, since a program may then have changed `TOOLS`."""
    tools = LazyTools(settings)
    return dict(tools) if "tools.registry" in sys.modules else tools


class LazyTools(MutableMapping[str, Tool]):
    """The same as `tools_for`, but a quick answer imports only the tool that it calls.

    Any other use imports them all, which the running bot does as it starts.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tools: dict[str, Tool] | None = None

    def __getitem__(self, name: str) -> Tool:
        if self._tools is None and name in MODULES_OF_QUICK_TOOLS:
            tool: Tool = getattr(import_module(MODULES_OF_QUICK_TOOLS[name]), name)
            return tool
        return self._all()[name]

    def __setitem__(self, name: str, tool: Tool) -> None:
        self._all()[name] = tool

    def __delitem__(self, name: str) -> None:
        del self._all()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def _all(self) -> dict[str, Tool]:
        if self._tools is None:
            from tools.registry import tools_for

            self._tools = tools_for(self._settings)
        return self._tools
