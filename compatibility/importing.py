"""Serves the tables through Python's import system, so that no file stays at an old path.

An old path imports as a stand-in for the new module, and the program never imports one. A module
that stayed is given its old names as it loads. Those are looked up only when someone asks for them.
"""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from compatibility.aliases import MovedMember, RenamedMember, taking_old_keywords
from compatibility.tables import MOVED_MODULES, MOVED_NAMES, RENAMED_ARGUMENTS


def path_today(old: str) -> str:
    """Where a released `module:name` is now."""
    module, name = old.split(":")
    new = MOVED_NAMES.get(old, name)
    return new if ":" in new else f"{MOVED_MODULES.get(module, module)}:{new}"


def load(path: str) -> Any:
    module, name = path.split(":")
    return getattr(import_module(module), name)


def _moved_name(module: str, name: str) -> Any:
    if f"{module}:{name}" not in MOVED_NAMES:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return load(path_today(f"{module}:{name}"))


class _OldModule(ModuleType):
    """Stands at an old path. Its names are read from, and written to, the module at the new one."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [name for name in dir(self) if not name.startswith("_")]
        if f"{self.__name__}.{name}" in MOVED_MODULES:  # so that Python imports it by its old path
            raise AttributeError(f"module {self.__name__!r} has not imported {name!r}")
        return load(path_today(f"{self.__name__}:{name}"))

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__") or name in vars(self) or isinstance(value, _OldModule):
            super().__setattr__(name, value)
        else:
            module, name = path_today(f"{self.__name__}:{name}").split(":")
            setattr(import_module(module), name, value)

    def __delattr__(self, name: str) -> None:
        if name in vars(self):
            super().__delattr__(name)
        else:
            module, name = path_today(f"{self.__name__}:{name}").split(":")
            delattr(import_module(module), name)

    def __dir__(self) -> list[str]:
        paths = (path.split(":") for path in MOVED_NAMES)
        moved = [name for module, name in paths if module == self.__name__ and "." not in name]
        today = dir(import_module(MOVED_MODULES[self.__name__]))
        return [*moved, *(name for name in today if f"{self.__name__}.{name}" not in MOVED_MODULES)]


def _serve_moved_names(module: ModuleType) -> None:
    vars(module)["__getattr__"] = partial(_moved_name, module.__name__)


def _add_member(owner: str, member: str, new: str, module: ModuleType) -> None:
    alias = MovedMember(partial(load, new)) if ":" in new else RenamedMember(new)
    setattr(getattr(module, owner), member, alias)


def _take_old_keywords(name: str, member: str, renamed: dict[str, str], module: ModuleType) -> None:
    found = getattr(module, name)
    if isinstance(found, type):
        member = member or "__init__"
        setattr(found, member, taking_old_keywords(getattr(found, member), renamed))
    else:
        vars(module)[name] = taking_old_keywords(found, renamed)


def _changes_by_module() -> dict[str, list[Callable[[ModuleType], None]]]:
    """A member is added wherever its class is now, since an instance can be had with no import."""
    changes: dict[str, list[Callable[[ModuleType], None]]] = {}
    for old, new in MOVED_NAMES.items():
        module, name, member = _parts(old)
        if member:
            home, owner = path_today(f"{module}:{name}").split(":")
            changes.setdefault(home, []).append(partial(_add_member, owner, member, new))
        elif module not in MOVED_MODULES:
            changes.setdefault(module, []).append(_serve_moved_names)
    for old, renamed in RENAMED_ARGUMENTS.items():
        module, name, member = _parts(old)
        if member or module not in MOVED_MODULES:
            module, name = path_today(f"{module}:{name}").split(":")
            member = MOVED_NAMES.get(old, member) if member else ""
        changes.setdefault(module, []).append(partial(_take_old_keywords, name, member, renamed))
    return changes


def _parts(path: str) -> tuple[str, str, str]:
    module, dotted = path.split(":")
    name, _, member = dotted.partition(".")
    return module, name, member


_CHANGES = _changes_by_module()


class _ChangingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        for change in _CHANGES[module.__name__]:
            change(module)


class _OldPathLoader:
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return ModuleType(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        module.__doc__ = import_module(MOVED_MODULES[module.__name__]).__doc__
        module.__class__ = _OldModule
        for change in _CHANGES.get(module.__name__, ()):
            change(module)


class Finder:
    """Answers for the modules that the tables name, and leaves all others to Python."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MOVED_MODULES:
            is_package = any(old.startswith(f"{name}.") for old in MOVED_MODULES)
            loader: Any = _OldPathLoader()  # importlib.abc.Loader is slow to import
            return ModuleSpec(name, loader, is_package=is_package)
        if name in _CHANGES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _ChangingLoader(name, spec.origin)
            return spec
        return None
