"""Keeps every name of an earlier release importable from its old path.

Each layer imports this package, so that the old paths work whichever is imported first. Nothing
else in the program uses what is here.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED_MODULES = {
    "agent.answer": "compatibility.answer",
    "agent.figures": "compatibility.figures",
    "agent.figures.check": "compatibility.figures.check",
    "agent.figures.evidence": "compatibility.figures.evidence",
    "agent.figures.reading": "compatibility.figures.reading",
    "store.sqlite_driver": "compatibility.sqlite_driver",
}


class _OldPaths(MetaPathFinder, Loader):
    """Answers an import of an old path with the module that is at the new one."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED_MODULES else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED_MODULES[module.__name__])


sys.meta_path.insert(0, _OldPaths())
